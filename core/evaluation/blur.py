"""Scores privacy blur against MOTChallenge ground truth, by how much of a test pattern it wipes out."""

from collections import Counter, defaultdict
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from roadscribe.core.backends.seams import Detector, FaceFinder
from roadscribe.core.evaluation.tracking import labelled_videos, read_truth
from roadscribe.core.export.privacy import Cover, Search, hide
from roadscribe.core.export.sensitive import part
from roadscribe.core.grounding.overlay import MAX_FPS
from roadscribe.core.perception.tracking import track_actors
from roadscribe.core.progress import Progress, Work
from roadscribe.core.scene.actors import Box
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.probe import open_clip

MIN_HEIGHT = 80
HEAD = (0.25, 0.0, 0.75, 1 / 6)
# A head is covered when every pixel of it has lost this much contrast. Any other pixel is blurred from this much.
COVERED, TOUCHED = 0.95, 0.05


def evaluate_blur(folder: Path, detector: Detector, finder: FaceFinder) -> Work[dict[str, dict[str, str]]]:
    """Figures for each NAME.mp4 that has a NAME.txt."""
    figures = {}
    for video in labelled_videos(folder):
        truth, clip = read_truth(video.with_suffix(".txt")), open_clip(video)
        tracks = yield from track_actors(clip, detector)
        fps = min(clip.fps, MAX_FPS)
        covers = yield from Search(clip, tracks.actors, (), detector, finder).covers(fps, 0, clip.duration)
        figures[video.stem] = yield from score(covers, fps, truth, clip)
    return figures


def score(covers: list[Cover], fps: float, truth: NDArray[np.float64], clip: Clip) -> Work[dict[str, str]]:
    """The truth has no vehicles, so blurred plates count as blur outside people."""
    board = np.indices((clip.height, clip.width, 3))[:2].sum(axis=0).astype(np.uint8) % 2 * np.uint8(255)
    heads: dict[float, list[bool]] = defaultdict(list)
    pixels: Counter[str] = Counter()
    for number, cover in enumerate(covers):
        lost = 1 - np.abs(hide(board, cover, 1.0)[..., 0] / 127.5 - 1)
        outside = np.ones(lost.shape, bool)
        for _, person, x, y, width, height, counts in truth[truth[:, 0] == int(number * clip.fps / fps + 1e-3) + 1]:
            box = x - 1, y - 1, x - 1 + width, y - 1 + height  # MOT counts pixels from 1.
            _within(outside, box)[:] = False
            if counts and height > MIN_HEIGHT and (head := _within(lost, part(box, HEAD))).size:
                heads[person].append(bool(head.min() >= COVERED))
        pixels.update(outside=int(outside.sum()), blurred=int((lost[outside] > TOUCHED).sum()))
        yield Progress("Scoring the blur", number / len(covers))
    covered = [one for track in heads.values() for one in track]
    spells = ([one for one, _ in groupby(track)] for track in heads.values())
    return {
        "heads covered": f"{sum(covered) / len(covered):.1%} ({sum(covered)}/{len(covered)})" if covered else "none",
        "gaps in a head's blur": str(sum(spell[1:-1].count(False) for spell in spells)),
        "blurred outside people": f"{pixels['blurred'] / max(1, pixels['outside']):.1%}",
    }


def _within(picture: NDArray[np.generic], box: Box) -> NDArray[np.generic]:
    x1, y1, x2, y2 = np.round(box).astype(int).clip(0)
    return picture[y1:y2, x1:x2]
