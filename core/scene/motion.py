"""How the camera moves over a clip: whether we travel, turn, stop or are jolted."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from statistics import median

import numpy as np

from roadscribe.core.scene.happenings import Camera

# Growth of the scenery per second, above which we are travelling and below which we stand.
TRAVELLING = 0.015
STANDING = 0.01
# A smaller change of the picture's speed, in view widths per second, is lost in measurement noise.
SHAKE_FLOOR = 0.012
# A shake this many times the usual one is a jolt.
JOLT = 4.0
# Net growth of the scenery that shows a vehicle: a little will do among traffic.
CREEP, JOURNEY = 0.03, 0.4
HARD_STOP, EMERGENCY_STOP = 0.22, 0.3  # See Motion.pace_before.
# A hand wanders by more than this many view widths per second.
HAND_DRIFT = 0.004
LEVEL_TURN = 15  # Pan over tilt.


def view_width(width: float, height: float) -> float:
    """The width of the 16:9 picture that this one could be cut from: a unit of angle for any shape of clip."""
    return max(width, height * 16 / 9)


@dataclass(frozen=True, slots=True)
class Step:
    """How the scenery moved in the `seconds` before `time`: in view widths (right, down), radians and log scale."""

    time: float
    seconds: float
    pan: float
    tilt: float
    roll: float
    zoom: float
    still_share: float


@dataclass(frozen=True)
class Motion:
    steps: tuple[Step, ...] = ()

    def between(self, start: float, end: float) -> tuple[Step, ...]:
        """The steps that end after `start` and no later than `end`."""
        first, last = (bisect_right(self.steps, time + 1e-6, key=_time) for time in (start, end))
        return self.steps[first:last]

    def pace(self, start: float, end: float) -> float | None:
        """How fast the scenery grows, negative when it recedes. None where the flow could not be measured."""
        steps = self.between(start, end)
        return median(step.zoom / step.seconds for step in steps) if steps else None

    def travelling_at(self, seconds: float) -> bool:
        """False for a dashcam that waits at a light."""
        return abs(self.pace(seconds - 0.5, seconds + 0.5) or 0) > TRAVELLING

    def travel(self) -> list[float]:
        """The scenery's growth in each step during which all of it was on the move."""
        return [step.zoom for step in self.steps if step.still_share < 0.4 and self.travelling_at(step.time)]

    def standing(self, start: float, end: float) -> bool:
        """True only when measured: the end of the clip is no stop."""
        steps = self.between(start, end)
        if sum(step.seconds for step in steps) < 0.6 * (end - start):
            return False
        return abs(self.pace(start, end) or 0) < STANDING and median(step.still_share for step in steps) > 0.4

    def stop_after(self, seconds: float, within: float) -> float | None:
        """When we come to a stand, if we were under way shortly before `seconds`."""
        if max(self.pace(seconds - back - 0.7, seconds - back) or 0 for back in (0.0, 0.7)) < TRAVELLING:
            return None
        steps = self.between(seconds - 0.4, seconds + within)
        return next((step.time for step in steps if self.standing(step.time, step.time + 0.7)), None)

    def pace_before(self, stop: float) -> float:
        """Between two seconds and one before a stop. Gentle braking has shed nearly all of it by then."""
        return self.pace(stop - 2, stop - 1) or 0.0

    def alarm(self, seconds: float) -> float:
        """From 0 to 1: how strongly our vehicle reacts just after, by a jolt or a hard stop."""
        stop = self.stop_after(seconds, within=2.5)
        stopping = np.interp(self.pace_before(stop), [0.8 * HARD_STOP, EMERGENCY_STOP], [0, 1]) if stop else 0.0
        shaken = np.interp(self.jolt(seconds - 0.3, seconds + 1)[1], [JOLT / 2, 1.5 * JOLT], [0, 1])
        # Roads have bumps, so a jolt says most when we stop after it.
        return float(min(1, stopping + shaken * (0.5 if stop is None else 1)))

    def shift(self, start: float, end: float) -> tuple[float, float]:
        """How far the camera's turning moved the scenery right and down, in view widths."""
        steps = self.between(start, end)
        return sum(step.pan for step in steps), sum(step.tilt for step in steps)

    def jolt(self, start: float, end: float) -> tuple[float, float]:
        """The time of the sharpest shake, and its size as a multiple of the ride's usual shake before it."""
        shakes = self._shakes(start, end)
        if not shakes:
            return start, 0.0
        usual = [size for size, _ in self._shakes(start - 4, start)]
        if len(usual) < 4:
            usual = [size for size, _ in self._shakes(start - 4, end + 4)]
        size, time = max(shakes)
        return time, size / (float(np.percentile(usual, 75)) + SHAKE_FLOOR)

    def _shakes(self, start: float, end: float) -> list[tuple[float, float]]:
        first = max(1, bisect_left(self.steps, start, key=_time))
        shakes = []
        for index in range(first, bisect_right(self.steps, end, key=_time)):
            a, b = self.steps[index - 1], self.steps[index]
            if b.time - b.seconds - a.time < 1e-3:  # Not across a cut or a blind spell.
                change = [y / b.seconds - x / a.seconds for x, y in ((a.tilt, b.tilt), (a.roll / 3, b.roll / 3))]
                shakes.append((math.hypot(*change), a.time))
        return shakes


def camera_of(motion: Motion, *, shows_bonnet: bool, shows_traffic: bool) -> Camera:
    """A vehicle's camera counts as moving even while it waits."""
    if shows_bonnet:
        return "moving"
    if not motion.steps:
        return "fixed"
    # A vehicle keeps going one way. A hand, a zoom lens or something large passing by goes both ways.
    travel = motion.travel()
    net = abs(sum(travel))
    one_way = net > 0.5 * sum(map(abs, travel))
    # Turning upsets the measure of growth, but no hand pans as level as a vehicle does.
    pan = median(abs(step.pan) / step.seconds for step in motion.steps)
    tilt = median(abs(step.tilt) / step.seconds for step in motion.steps)
    if net > (CREEP if shows_traffic else JOURNEY) and (one_way or (shows_traffic and pan > LEVEL_TURN * tilt > 0)):
        return "moving"
    drift = median(math.hypot(step.pan, step.tilt) / step.seconds for step in motion.steps)
    return "handheld" if drift > HAND_DRIFT else "fixed"


def _time(step: Step) -> float:
    return step.time
