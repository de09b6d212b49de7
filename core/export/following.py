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

HOLD_SECONDS, FADE_SECONDS = 0.35, 0.15
GREY_SIDE = 640
# Where a box is followed, as shares of it: the head and chest, since legs swing.
POINTS = np.array([(x, y) for x in (0.35, 0.5, 0.65) for y in (0.12, 0.28, 0.44)], np.float32)


class Follower:
    """Takes frames in order. `waiting` holds the subjects of the latest ones, which a later sighting may add to."""

    def __init__(self, fps: float, clip_width: int) -> None:
        self.waiting: deque[list[Subject]] = deque()
        self._clip_width = clip_width
        # A slow clip still bridges one missed frame.
        self._held = max(1, math.ceil(HOLD_SECONDS * fps))
        self._reach = self._held + math.floor(FADE_SECONDS * fps)
        self._greys: deque[Grey] = deque(maxlen=self._reach + 1)
        self._carried: list[tuple[Subject, int]] = []

    def push(self, picture: Picture, sighted: Sequence[Subject]) -> list[list[Subject]]:
        """Returns the subjects of the earlier frame, if any, that no sighting can now reach."""
        scale = min(1.0, GREY_SIDE / max(picture.shape[:2]))
        size = max(1, round(picture.shape[1] * scale)), max(1, round(picture.shape[0] * scale))
        grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)
        self._greys.appendleft(np.asarray(grey, np.uint8))
        if alive := [(subject, age + 1) for subject, age in self._carried if age < self._reach]:
            subjects, ages = zip(*alive, strict=True)
            alive = list(zip(self._follow(subjects, self._greys[1], self._greys[0]), ages, strict=True))
        self._carried = [*alive, *((subject, 0) for subject in sighted)]
        self.waiting.append([self._faded(subject, age) for subject, age in self._carried])
        for age in range(1, len(self._greys) if sighted else 0):
            sighted = self._follow(sighted, self._greys[age - 1], self._greys[age])
            self.waiting[-1 - age] += [self._faded(subject, age) for subject in sighted]
        return [self.waiting.popleft()] if len(self.waiting) > self._reach else []

    def _faded(self, subject: Subject, age: int) -> Subject:
        return replace(subject, strength=min(1.0, (self._reach + 1 - age) / (self._reach + 1 - self._held)))

    def _follow(self, subjects: Sequence[Subject], before: Grey, after: Grey) -> list[Subject]:
        """Each box moves as most of its points do, and stays put where none can be followed."""
        scale = before.shape[1] / self._clip_width
        boxes = np.array([subject.box for subject in subjects], np.float32)[:, None] * scale
        points = (boxes[..., :2] + POINTS * (boxes[..., 2:] - boxes[..., :2])).reshape(-1, 2)
        ends, found, _ = cv2.calcOpticalFlowPyrLK(before, after, points, points.copy(), winSize=(13, 13), maxLevel=3)
        steps = np.where(found.reshape(-1, 1), ends.reshape(-1, 2) - points, 0).reshape(len(subjects), -1, 2)
        shifts = (np.median(steps, axis=1) / scale).tolist()
        return [moved(subject, right, down) for subject, (right, down) in zip(subjects, shifts, strict=True)]
