"""Scores people's tracks against MOTChallenge ground truth, with the `trackers` package's metrics."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from trackers.eval import evaluate_mot_sequences
from trackers.eval.results import SequenceResult

from roadscribe.core.backends.seams import Detector
from roadscribe.core.errors import ClipError
from roadscribe.core.perception.tracking import track_actors
from roadscribe.core.progress import Work
from roadscribe.core.scene.actors import PEOPLE, Actor
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.probe import open_clip

PEDESTRIAN_CLASS, DISTRACTOR_CLASS = 1, 8


def evaluate_tracking(folder: Path, detector: Detector) -> Work[dict[str, dict[str, float]]]:
    """HOTA, MOTA, IDF1 and more for each NAME.mp4 that has a NAME.txt, and for "all" together."""
    videos = labelled_videos(folder)
    with tempfile.TemporaryDirectory() as scratch:
        truth, found = Path(scratch, "truth"), Path(scratch, "found")
        truth.mkdir()
        found.mkdir()
        for video in videos:
            labels = video.with_suffix(".txt")
            _copy_truth(labels, truth / labels.name)
            clip = open_clip(video)
            tracks = yield from track_actors(clip, detector)
            (found / labels.name).write_text("".join(_rows(tracks.actors, clip)))
        result = evaluate_mot_sequences(truth, found, metrics=["CLEAR", "HOTA", "Identity"])
    return {name: _figures(scores) for name, scores in {**result.sequences, "all": result.aggregate}.items()}


def labelled_videos(folder: Path) -> list[Path]:
    videos = [video for video in sorted(folder.glob("*.mp4")) if video.with_suffix(".txt").is_file()]
    if not videos:
        raise ClipError(f"{folder} holds no NAME.mp4 with ground truth in NAME.txt.")
    return videos


def read_truth(source: Path) -> NDArray[np.float64]:
    """Rows of frame, id, left, top, width, height and whether the row counts."""
    try:
        return np.loadtxt(source, delimiter=",", usecols=range(7), ndmin=2, encoding="utf-8-sig")
    except ValueError:
        raise ClipError(f"{source.name} is not MOT ground truth: each row needs seven numbers.") from None


def _copy_truth(source: Path, target: Path) -> None:
    """MOT15 has world coordinates where the metrics expect a class, and flags the rows to ignore with 0."""
    rows = read_truth(source)
    classes = np.where(rows[:, 6] == 0, DISTRACTOR_CLASS, PEDESTRIAN_CLASS)
    np.savetxt(target, np.column_stack([rows, classes]), fmt="%g", delimiter=",")


def _rows(actors: Sequence[Actor], clip: Clip) -> Iterator[str]:
    """The boxes that the overlay would draw, on every frame."""
    people = [actor for actor in actors if actor.kind in PEOPLE]
    if not people:
        yield "1,-1,0,0,0,0,0,1\n"  # The reader refuses an empty file, and skips the id -1.
    for frame in range(round(clip.duration * clip.fps)):
        for number, actor in enumerate(people, 1):
            if box := actor.box_at(frame / clip.fps):
                yield f"{frame + 1},{number},{box[0]},{box[1]},{box[2] - box[0]},{box[3] - box[1]},1,1\n"


def _figures(scores: SequenceResult) -> dict[str, float]:
    assert scores.HOTA and scores.CLEAR and scores.Identity
    return {
        "hota": float(scores.HOTA.HOTA),
        "mota": float(scores.CLEAR.MOTA),
        "idf1": float(scores.Identity.IDF1),
        "recall": float(scores.CLEAR.CLR_Re),
        "precision": float(scores.CLEAR.CLR_Pr),
        "id_switches": int(scores.CLEAR.IDSW),
    }
