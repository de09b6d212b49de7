"""People lying on the road after a collision. The detector rarely knows them until they are enlarged and stood up."""

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import cycle

import numpy as np
import supervision as sv

from roadscribe.core.backends.seams import Detector
from roadscribe.core.export.sensitive import Subject
from roadscribe.core.perception.ahead import detect_ahead
from roadscribe.core.scene.actors import PEOPLE, Box, overlap
from roadscribe.core.scene.happenings import Event
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import Frame

LOOK_EVERY_SECONDS = 0.5
# The search is costly, so it ends this long after a possible fall, or once nobody has been found for a while.
AFTERMATH_SECONDS, PATIENCE_SECONDS = 60.0, 6.0
# Square tiles cover a share of the picture's height, from its bottom. The shares take turns, or someone who lies still
# would be missed in the same way at every look.
BANDS = (0.62, 0.5, 0.56)
STRIDE, MAX_TILES = 0.7, 8  # In tiles.
# Turned tiles show many false people, so an unsure one there counts only where someone lay a moment ago.
SURE, UNSURE = 0.7, 0.25
SAME = 0.3  # Intersection over union.
# A body's length, in picture heights, and how far down the picture it starts. The rest is hedges and bonnets.
MIN_LENGTH, MAX_LENGTH, HORIZON = 0.06, 0.55, 0.45


class FallenSearch:
    def __init__(self, clip: Clip, detector: Detector, events: Sequence[Event], start: float) -> None:
        self._clip, self._detector = clip, detector
        self._falls = [event.peak for event in events if _may_be_a_fall(event)]
        self._looked, self._found = -math.inf, start
        self._bands = cycle(BANDS)
        self._lain: list[tuple[float, Box]] = []

    def look(self, frame: Frame, found: sv.Detections | None, kept: Sequence[Box], *, last: bool) -> list[Subject]:
        """Takes every frame in order, with any detections in it. Spares the people in the `kept` boxes."""
        falls = [time for time in self._falls if 0 <= frame.time - time <= AFTERMATH_SECONDS]
        if not falls or frame.time - max(self._found, *falls) > PATIENCE_SECONDS:
            return []
        self._lain = [(time, box) for time, box in self._lain if frame.time - time <= PATIENCE_SECONDS]
        boxes = [box for box, _ in _people(found)]
        if last or frame.time - self._looked >= LOOK_EVERY_SECONDS:
            self._looked = frame.time
            stood = list(self._stood_up(frame))
            self._lain += [(frame.time, box) for box, confidence in stood if confidence >= SURE]
            boxes += [box for box, _ in stood if any(overlap(box, known) > SAME for _, known in self._lain)]
        scaled = (tuple(np.multiply(box, self._clip.width / frame.picture.shape[1]).tolist()) for box in boxes)
        lying = [box for box in scaled if self._lies(box) and all(overlap(box, own) < SAME for own in kept)]
        self._found = frame.time if lying else self._found
        return [Subject("fallen", box) for box in lying]

    def _stood_up(self, frame: Frame) -> Iterator[tuple[Box, float]]:
        height, width, _ = frame.picture.shape
        side = max(1, min(round(next(self._bands) * height), width))
        count = min(MAX_TILES, 1 + math.ceil((width - side) / (STRIDE * side)))
        tiles = [(round(left), turns) for left in np.linspace(0, width - side, count) for turns in (1, -1)]

        def turned() -> Generator[Frame, None, None]:
            for left, turns in tiles:
                yield Frame(frame.time, np.rot90(frame.picture[-side:, left : left + side], turns).copy())

        with closing(detect_ahead(turned(), self._detector, lambda *_: True)) as looks:
            for (left, turns), (_, found) in zip(tiles, looks, strict=True):
                for (x1, y1, x2, y2), confidence in _people(found):
                    # Turned on its side, a strip of road right across the tile passes for someone standing.
                    if y2 - y1 < 0.95 * side:
                        box = (side - y2, x1, side - y1, x2) if turns == 1 else (y1, side - x2, y2, side - x1)
                        yield tuple(np.add(box, (left, height - side) * 2).tolist()), confidence

    def _lies(self, box: Box) -> bool:
        x1, y1, x2, y2 = np.divide(box, self._clip.height)
        return bool(y1 > HORIZON and max(y2 - y1, MIN_LENGTH) < x2 - x1 < MAX_LENGTH)


def _may_be_a_fall(event: Event) -> bool:
    with_a_person = any(actor and actor.kind in PEOPLE for actor in (event.actor, event.other))
    return event.severity == "incident" or (event.severity == "notable" and with_a_person)


def _people(found: sv.Detections | None) -> list[tuple[Box, float]]:
    if not found or found.confidence is None:
        return []
    wanted = (found.data["class_name"] == "person") & (found.confidence >= UNSURE)
    return list(zip(map(tuple, found.xyxy[wanted]), found.confidence[wanted], strict=True))
