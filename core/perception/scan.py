"""Two passes over a clip: a cheap one over all of it, then a dense one where something may be happening."""

import math
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass

import cv2
import numpy as np
import supervision as sv

from roadscribe.core.backends.seams import Detector
from roadscribe.core.perception.ahead import detect_ahead
from roadscribe.core.perception.flow import Grey, measure_step, small_grey
from roadscribe.core.perception.moments import DENSE_SECONDS, dense_windows
from roadscribe.core.perception.road_users import Seen, road_users
from roadscribe.core.progress import Progress, Work
from roadscribe.core.scene.actors import Box
from roadscribe.core.scene.motion import Motion, Step
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import Frame, read_frames
from roadscribe.core.video.shots import ShotSplitter

MAX_SIDE = 768
FLOW_FPS = 12
DENSE_FPS = 6
LONG_CLIP_SECONDS = 60
# The detector is spared while fewer than this many pixels of the small frame have changed by this many grey levels.
CHANGED_PIXELS, CHANGED_LEVELS = 12, 16
STAGE = "Finding road users"


@dataclass(frozen=True)
class Scan:
    """`looks` holds what was seen at each time that was looked at, in order of time."""

    looks: dict[float, list[Seen]]
    motion: Motion
    shots: tuple[tuple[float, float], ...]


def scan_clip(clip: Clip, detector: Detector) -> Work[Scan]:
    if clip.duration <= DENSE_SECONDS:
        return (yield from _sweep(clip, detector, DENSE_FPS, share=1.0))
    share = 0.75
    sweep = yield from _sweep(clip, detector, 2 if clip.duration <= LONG_CLIP_SECONDS else 1.5, share)
    looks = dict(sweep.looks)
    windows = dense_windows(looks, sweep.motion, clip)
    for index, (start, end) in enumerate(windows):
        frames = read_frames(clip, DENSE_FPS, max_side=MAX_SIDE, start=start, end=end)
        with closing(_Eye(clip, detector).watch(frames, lambda _, frame: frame.time not in looks)) as watched:
            for frame, _, seen in watched:
                if seen is not None:
                    looks[frame.time] = seen
                done = (index + max(0.0, frame.time - start) / (end - start)) / len(windows)
                yield Progress(STAGE, share + (1 - share) * done)
    return Scan(dict(sorted(looks.items())), sweep.motion, sweep.shots)


def _sweep(clip: Clip, detector: Detector, looks_a_second: float, share: float) -> Work[Scan]:
    eye, splitter = _Eye(clip, detector), ShotSplitter()
    looks: dict[float, list[Seen]] = {}
    steps: list[Step] = []
    starts = [0.0]
    before: tuple[float, Grey] | None = None
    stride, last = round(FLOW_FPS / looks_a_second), (math.ceil(clip.duration * DENSE_FPS - 1e-3) - 1) / DENSE_FPS
    frames = read_frames(clip, FLOW_FPS, max_side=MAX_SIDE)
    with closing(eye.watch(frames, lambda index, frame: index % stride == 0 or frame.time == last)) as watched:
        for index, (frame, grey, seen) in enumerate(watched):
            if index % (FLOW_FPS // DENSE_FPS) == 0 and splitter.push(frame):
                starts.append(frame.time)
                before = None
                if steps and steps[-1].time > frame.time - 1 / DENSE_FPS + 1e-3:
                    steps.pop()  # The cut may lie within this step.
            if before is None:
                before = frame.time, grey
            elif not _is_repeat(grey, before[1], seconds := frame.time - before[0]):
                if step := measure_step(before[1], grey, frame.time, seconds, eye.near_boxes):
                    steps.append(step)
                before = frame.time, grey
            if seen is not None:
                looks[frame.time] = seen
            yield Progress(STAGE, share * frame.time / clip.duration)
    return Scan(looks, Motion(tuple(steps)), tuple(zip(starts, [*starts[1:], clip.duration], strict=True)))


def _is_repeat(grey: Grey, before: Grey, seconds: float) -> bool:
    """A slow clip shows one picture several times, which would read as stopping and lurching on."""
    return seconds < 0.3 and float(cv2.absdiff(grey, before).mean()) < 0.15


class _Eye:
    """Runs the detector on the frames that are due, unless the picture is as it was the last time."""

    def __init__(self, clip: Clip, detector: Detector) -> None:
        self._size, self._detector = (clip.width, clip.height), detector
        self.near_boxes: list[Box] = []

    def watch(
        self, frames: Generator[Frame, None, None], due: Callable[[int, Frame], bool]
    ) -> Generator[tuple[Frame, Grey, list[Seen] | None], None, None]:
        greys: dict[float, Grey] = {}
        detected: Grey | None = None

        def changed(number: int, frame: Frame) -> bool:
            nonlocal detected
            grey = greys[frame.time] = small_grey(frame.picture)
            if wanted := due(number, frame) and (detected is None or _differ(grey, detected)):
                detected = grey
            return wanted

        latest = sv.Detections.empty()
        with closing(detect_ahead(frames, self._detector, changed)) as results:
            for number, (frame, found) in enumerate(results):
                latest = latest if found is None else found
                seen = road_users(latest, frame.picture, frame.time, self._size) if due(number, frame) else None
                yield frame, greys.pop(frame.time), seen
                if seen is not None:
                    self._note_near(seen)

    def _note_near(self, seen: list[Seen]) -> None:
        width, height = self._size
        sure = (one.box for one in seen if one.confidence > 0.8)
        shares = ((x1 / width, y1 / height, x2 / width, y2 / height) for x1, y1, x2, y2 in sure)
        self.near_boxes = [box for box in shares if box[3] - box[1] > 0.15 and box[2] - box[0] < 0.8]


def _differ(grey: Grey, other: Grey) -> bool:
    return bool(np.count_nonzero(cv2.absdiff(grey, other) > CHANGED_LEVELS) >= CHANGED_PIXELS)
