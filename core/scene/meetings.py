"""What road users do to each other, which any camera can see."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from roadscribe.core.scene.actors import VEHICLES, Presence, area, intersection
from roadscribe.core.scene.course import FOCAL_LENGTH, Course, Series
from roadscribe.core.scene.happenings import Event, Side

# Beyond the first, box noise is too large to show a halt. Beyond the second, it is as large as the gaps.
SURE_METRES, FURTHEST_METRES = 18, 30
BEFORE_SECONDS, AFTER_SECONDS = 0.8, 0.7
# Metres a second at which two close in, right up to touching. Drivers who mean to stop are slower by then.
CONVERGING, COLLIDING = 1.5, 3.0
SIDE_ON, SIDE_ON_RIDER = 2.0, 0.8  # Width over height.


def meetings(courses: Sequence[Course]) -> Iterator[Event]:
    """Two road users come together on one ground line, and then do not carry on past each other."""
    in_view: list[Course] = []
    presence = Presence(course.actor for course in courses)
    for course in sorted(courses, key=lambda course: course.time[0]):
        if len(course.time) < 5 or course.distance.min() > FURTHEST_METRES:
            continue
        in_view = [other for other in in_view if other.time[-1] > course.time[0]]
        for other in in_view:
            event = _meeting(other, course) if {course.actor.kind, other.actor.kind} & VEHICLES else None
            if event and not _is_hidden(event, presence):
                yield event
        in_view.append(course)


def _is_hidden(event: Event, presence: Presence) -> bool:
    """Behind someone nearer, even parked cars' boxes slide about and break off."""
    for time in (event.start, event.peak, event.end):
        boxes = {actor.id: box for actor, box in presence.at(time)}
        pair = [boxes.pop(actor.id) for actor in (event.actor, event.other) if actor and actor.id in boxes]
        for box, front in product(pair, boxes.values()):
            if front[3] > box[3] + 0.3 * (box[3] - box[1]) and intersection(box, front) > 0.25 * area(box):
                return True
    return False


def _meeting(a: Course, b: Course) -> Event | None:
    first, last = max(a.time[0], b.time[0]), min(a.time[-1], b.time[-1])
    times = np.union1d(*(one.time[one.during(first + BEFORE_SECONDS, last)] for one in (a, b)))
    if not len(times):
        return None
    before, now, after = (_Pair(a, b, times + shift) for shift in (-BEFORE_SECONDS, 0, AFTER_SECONDS))
    way = np.sign(before.apart)
    touch = (now.gap < 0.1) & (now.gap > -1.5) & now.level
    followed = times + AFTER_SECONDS < last + 1e-6
    sideways = (before.gap - now.gap) / BEFORE_SECONDS
    onward = np.abs(now.apart - after.apart) / AFTER_SECONDS
    stay = touch & followed & (after.gap < 0.7) & (now.distance < SURE_METRES)
    abreast = stay & (before.gap > 0.5) & before.level & (sideways > CONVERGING) & (onward < 0.35 * sideways)
    # At right angles, one closes the gap sideways and the other in depth.
    deep, deep_after = (np.abs(x.depth - y.depth) * now.distance for x, y in ((before, now), (now, after)))
    closing = np.hypot(sideways, deep / BEFORE_SECONDS)
    angled = touch & (_heads_across(a, times) != _heads_across(b, times)) & (before.step > now.step)
    angled &= (before.gap > 0) & (sideways > CONVERGING / 3)
    halted = angled & stay & (closing > CONVERGING) & (np.hypot(onward, deep_after / AFTER_SECONDS) < 0.35 * closing)
    # Passing behind another breaks one track. A crash often breaks both.
    lost = angled & (times + AFTER_SECONDS > max(a.time[-1], b.time[-1])) & (sideways > CONVERGING)
    lost &= not (a.at_edge[-1] or b.at_edge[-1])
    toppled = touch & (before.gap > 0.5) & (sideways > CONVERGING) & (a.topples(times) + b.topples(times) == 1)
    speed = np.select([halted, abreast | toppled, lost], [closing, sideways, CONVERGING], 0).round(6)
    if not speed.any():
        return None
    index = int(np.argmax(speed))
    return _event(a, b, float(times[index]), float(speed[index]), a_is_left=bool(way[index] < 0))


def _event(a: Course, b: Course, peak: float, speed: float, *, a_is_left: bool) -> Event:
    def claim(one: Course) -> tuple[bool, float]:
        """The story is about the one with no vehicle around them, or else the one who moved across."""
        moved = np.diff(np.interp([peak - BEFORE_SECONDS, peak], one.time, one.drift))
        return one.actor.kind not in VEHICLES, abs(float(moved[0]))

    key, other = (a, b) if claim(a) > claim(b) else (b, a)
    side: Side = "left" if a_is_left == (key is a) else "right"
    hit = speed > COLLIDING
    return Event(
        kind="possible_collision" if hit else "converge",
        actor=key.actor,
        side=side,
        start=max(0.0, peak - BEFORE_SECONDS),
        peak=peak,
        end=min(peak + AFTER_SECONDS, float(max(a.time[-1], b.time[-1]))),
        severity="incident" if hit else "notable",
        confidence=min(0.55, speed / (speed + COLLIDING)),
        other=other.actor,
        possible_collision=hit,
    )


class _Pair:
    """Where two courses are at the same times, in metres."""

    def __init__(self, a: Course, b: Course, times: Series) -> None:
        (left, right, bottom, scale), (left_b, right_b, bottom_b, scale_b) = (
            [np.interp(times, one.time, values) for values in (one.left, one.right, one.bottom, one.scale)]
            for one in (a, b)
        )
        metre = np.sqrt(scale * scale_b)
        self.distance = FOCAL_LENGTH / metre
        self.apart = (left + right - left_b - right_b) / 2 / metre
        self.gap = np.maximum(left - right_b, left_b - right) / metre
        self.depth = np.log(scale / scale_b)
        self.step = np.abs(bottom - bottom_b) / metre  # Between their ground lines.
        self.level = (self.step < 0.45) & (np.abs(self.depth) < 0.45) & (self.distance < FURTHEST_METRES)


def _heads_across(course: Course, times: Series) -> NDArray[np.bool_]:
    """Seen side-on, or moving briskly along one ground line."""
    across = np.abs(course.rate((course.left + course.right) / 2 - course.turned))
    along_line = (across / course.scale > CONVERGING) & (across > 8 * np.abs(course.rate(course.bottom)))
    side_on = course.aspect > (SIDE_ON if course.actor.kind in VEHICLES else SIDE_ON_RIDER)
    return np.interp(times, course.time, side_on | along_line) > 0.5
