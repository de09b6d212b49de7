"""What our own vehicle does: a hard stop, a swerve, or a blow."""

from collections.abc import Iterator

import numpy as np

from roadscribe.core.scene.happenings import Event, Severity
from roadscribe.core.scene.motion import EMERGENCY_STOP, HARD_STOP, JOLT, Motion

UNDER_WAY = 0.15
# View widths that the scenery swings one way and then back, each within a second.
SWERVE = 0.07
BLOW = 2.5 * JOLT


def hard_stops(motion: Motion) -> Iterator[Event]:
    under_way = False
    for step in motion.steps:
        under_way = under_way or (step.zoom / step.seconds > UNDER_WAY)
        if not (under_way and motion.standing(step.time, step.time + 0.7)):
            continue
        under_way, stop = False, step.time
        pace = motion.pace_before(stop)
        if pace > HARD_STOP:
            jolt = motion.jolt(stop - 1.5, stop)[1] > JOLT
            severity: Severity = "incident" if pace > EMERGENCY_STOP or jolt else "notable"
            start, peak, confidence = max(0.0, stop - 2), max(0.0, stop - 0.9), min(0.45, pace)
            yield Event("brakes", None, None, start, peak, stop, severity, confidence, jolt=jolt, then_stops=True)


def blows(motion: Motion) -> Iterator[Event]:
    """Being struck from behind or the side shows no actor: only a violent jolt, after which we stand."""
    for start in np.arange(0, motion.steps[-1].time if motion.steps else 0, 0.5).tolist():
        peak, size = motion.jolt(start, start + 0.5)
        if size > BLOW and any(motion.standing(peak + wait, peak + wait + 1) for wait in (0.5, 1.5, 2.5)):
            span = max(0.0, peak - 0.5), peak, peak + 0.5
            yield Event("possible_collision", None, None, *span, "incident", 0.4, jolt=True, possible_collision=True)


def swerves(motion: Motion) -> Iterator[Event]:
    """A corner turns one way. A swerve turns sharply, and at once turns back."""
    for step in motion.steps:
        time = step.time
        out, back = motion.shift(time - 1, time)[0], motion.shift(time, time + 1)[0]
        swing = min(abs(out), abs(back))
        if out * back < 0 and swing > SWERVE and (motion.pace(time - 1, time + 1) or 0) > UNDER_WAY:
            end = motion.between(time - 1, time + 1)[-1].time
            yield Event("swerves", None, None, max(0.0, time - 1), time, end, "notable", min(0.4, 2 * swing))
