"""Carries each sighting back and forth along the picture's own motion, so that a missed detection opens no gap."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from roadscribe.core.backends.seams import Picture
from roadscribe.core.export.sensitive import Subject, moved
from roadscribe.core.perception.flow import Grey
from roadscribe.core.scene.actors import overlap

HOLD_SECONDS, FADE_SECONDS = 0.3, 0.09
# Someone who lies still is looked for less often, and missed more often.
FALLEN_HOLD_SECONDS = 1.1
GREY_SIDE = 640
SAME = 0.25  # Intersection over union.
# Where a box is followed, as shares of it: the head and chest, since legs swing.
POINTS = np.array([(x, y) for x in (0.35, 0.5, 0.65) for y in (0.12, 0.28, 0.44)], np.float32)

Aged = tuple[Subject, int]  # With the frames since it was sighted.


class Follower:
    """Takes frames in order. `waiting` holds the subjects of the latest ones, which a later sighting may add to."""

    def __init__(self, fps: float, clip_width: int) -> None:
        self.waiting: deque[list[Subject]] = deque()
        self._clip_width = clip_width
        # Rounded up, so that a slow clip still bridges one missed frame.
        self._held, self._held_fallen = (math.ceil(seconds * fps) for seconds in (HOLD_SECONDS, FALLEN_HOLD_SECONDS))
        self._fading = math.floor(FADE_SECONDS * fps)
        self._reach = self._held_fallen + self._fading
        self._greys: deque[Grey] = deque(maxlen=self._reach + 1)
        self._sighted: deque[Sequence[Subject]] = deque(maxlen=self._reach + 1)
        self._carried: list[Aged] = []

    def push(self, picture: Picture, sighted: Sequence[Subject]) -> list[list[Subject]]:
        """Returns the subjects of the earlier frame, if any, that no sighting can now reach."""
        scale = min(1.0, GREY_SIDE / max(picture.shape[:2]))
        size = max(1, round(picture.shape[1] * scale)), max(1, round(picture.shape[0] * scale))
        grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)
        self._greys.appendleft(np.asarray(grey, np.uint8))
        carried = self._step(self._carried, self._greys[1], self._greys[0], sighted) if self._carried else []
        self._carried = [*carried, *((subject, 0) for subject in sighted)]
        self._sighted.appendleft(sighted)
        self.waiting.append([self._faded(*one) for one in self._carried])
        back = [(subject, 0) for subject in sighted]
        for ago in range(1, len(self._greys)):
            if back := back and self._step(back, self._greys[ago - 1], self._greys[ago], self._sighted[ago]):
                self.waiting[-1 - ago] += [self._faded(*one) for one in back]
        return [self.waiting.popleft()] if len(self.waiting) > self._reach else []

    def _step(self, carried: Sequence[Aged], before: Grey, after: Grey, sighted: Sequence[Subject]) -> list[Aged]:
        """One frame on. A subject that is sighted there is dropped, as the new box is better than the old."""
        stepped = []
        for subject, (_, age) in zip(self._follow([one for one, _ in carried], before, after), carried, strict=True):
            again = any(one.kind == subject.kind and overlap(one.box, subject.box) > SAME for one in sighted)
            if age < self._reach_of(subject) and not again:
                stepped.append((subject, age + 1))
        return stepped

    def _faded(self, subject: Subject, age: int) -> Subject:
        return replace(subject, strength=min(1.0, (self._reach_of(subject) + 1 - age) / (self._fading + 1)))

    def _reach_of(self, subject: Subject) -> int:
        return self._reach if subject.kind == "fallen" else self._held + self._fading

    def _follow(self, subjects: Sequence[Subject], before: Grey, after: Grey) -> list[Subject]:
        """Each box moves as most of its points do, and stays put where none can be followed."""
        scale = before.shape[1] / self._clip_width
        boxes = np.array([subject.box for subject in subjects], np.float32)[:, None] * scale
        points = (boxes[..., :2] + POINTS * (boxes[..., 2:] - boxes[..., :2])).reshape(-1, 2)
        ends, found, _ = cv2.calcOpticalFlowPyrLK(before, after, points, points.copy(), winSize=(13, 13), maxLevel=3)
        steps = np.where(found.reshape(-1, 1), ends.reshape(-1, 2) - points, 0).reshape(len(subjects), -1, 2)
        shifts = (np.median(steps, axis=1) / scale).tolist()
        return [moved(subject, right, down) for subject, (right, down) in zip(subjects, shifts, strict=True)]
