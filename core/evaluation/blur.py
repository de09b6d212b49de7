"""Scores privacy blur against MOTChallenge ground truth, by how much of a test pattern it wipes out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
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
from roadscribe.core.scene.actors import VEHICLES, Actor, Box, Presence
from roadscribe.core.scene.events import find_events
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.probe import open_clip

MIN_HEIGHT = 80
HEAD = (0.25, 0.0, 0.75, 1 / 6)
# A head's pixel is covered once it has lost this much contrast. Any other pixel counts as blurred from this much.
COVERED, TOUCHED = 0.95, 0.05
# Labelled boxes are loose, so a head's corners are often air.
NEARLY = 0.9


@dataclass
class Tally:
    # For each person, the share of their head that is covered in each frame.
    heads: list[list[float]] = field(default_factory=list)
    # The blurred and all pixels outside people, and the same outside vehicles too.
    pixels: NDArray[np.float64] = field(default_factory=lambda: np.zeros((2, 2)))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.heads + other.heads, self.pixels + other.pixels)

    def figures(self) -> dict[str, str]:
        shares = np.array([one for track in self.heads for one in track])
        spells = ([hidden for hidden, _ in groupby(one >= NEARLY for one in track)] for track in self.heads)
        outside_people, outside_both = self.pixels[:, 0] / self.pixels[:, 1].clip(1)
        return {
            "heads covered to the last pixel": _count(shares == 1),
            f"heads covered to {NEARLY:.0%}": _count(shares >= NEARLY),
            "heads under half covered": _count(shares < 0.5),
            f"dips below {NEARLY:.0%} within a track": str(sum(spell[1:-1].count(False) for spell in spells)),
            "blurred outside people and vehicles": f"{outside_both:.1%}",
            "blurred outside people": f"{outside_people:.1%}",
        }


def evaluate_blur(folder: Path, detector: Detector, finder: FaceFinder) -> Work[dict[str, dict[str, str]]]:
    """Figures for each NAME.mp4 that has a NAME.txt, and for "all" together."""
    tallies = {}
    for video in labelled_videos(folder):
        truth, clip = read_truth(video.with_suffix(".txt")), open_clip(video)
        tracks = yield from track_actors(clip, detector)
        fps = min(clip.fps, MAX_FPS)
        search = Search(clip, tracks.actors, (), detector, finder, find_events(tracks, clip))
        covers = yield from search.covers(fps, 0, clip.duration)
        tallies[video.stem] = yield from score(covers, fps, truth, clip, tracks.actors)
    return {name: tally.figures() for name, tally in {**tallies, "all": sum(tallies.values(), Tally())}.items()}


def score(
    covers: Sequence[Cover], fps: float, truth: NDArray[np.float64], clip: Clip, actors: Sequence[Actor]
) -> Work[Tally]:
    """The truth has no vehicles, so those are our own tracks'."""
    vehicles, pixels = Presence(actor for actor in actors if actor.kind in VEHICLES), np.zeros((2, 2))
    board = np.indices((clip.height, clip.width, 3))[:2].sum(axis=0).astype(np.uint8) % 2 * np.uint8(255)
    heads: dict[float, list[float]] = defaultdict(list)
    for number, cover in enumerate(covers):
        lost = 1 - np.abs(hide(board, cover, 1.0)[..., 0] / 127.5 - 1)
        outside = np.ones(lost.shape, bool)
        for _, person, x, y, width, height, counts in truth[truth[:, 0] == int(number * clip.fps / fps + 1e-3) + 1]:
            box = x - 1, y - 1, x - 1 + width, y - 1 + height  # MOT counts pixels from 1.
            outside[_rows_and_columns(box)] = False
            if counts and height > MIN_HEIGHT and (head := lost[_rows_and_columns(part(box, HEAD))]).size:
                heads[person].append(float(np.mean(head >= COVERED)))
        pixels[0] += np.count_nonzero(lost[outside] > TOUCHED), outside.sum()
        for _, box in vehicles.at(number / fps):
            outside[_rows_and_columns(box)] = False
        pixels[1] += np.count_nonzero(lost[outside] > TOUCHED), outside.sum()
        yield Progress("Scoring the blur", number / len(covers))
    return Tally(list(heads.values()), pixels)


def _count(holds: NDArray[np.bool_]) -> str:
    return f"{holds.mean():.1%} ({holds.sum()}/{len(holds)})" if len(holds) else "no cases"


def _rows_and_columns(box: Box) -> tuple[slice, slice]:
    x1, y1, x2, y2 = np.round(box).astype(int).clip(0)
    return slice(y1, y2), slice(x1, x2)
