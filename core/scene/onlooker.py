"""What road users do to each other, which any camera can see."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from roadscribe.core.scene.actors import VEHICLES
from roadscribe.core.scene.course import FOCAL_LENGTH, Course, Series
from roadscribe.core.scene.happenings import Event, Side

FURTHEST_METRES = 18  # Beyond it, box noise is as large as the gaps.
BEFORE_SECONDS, AFTER_SECONDS = 0.8, 0.7
# Metres a second at which two close in, right up to touching. Drivers who mean to stop are slower by then.
CONVERGING, COLLIDING = 1.5, 3.0
CELL = 0.03  # Of the road map, in view widths.


def meetings(courses: Sequence[Course]) -> Iterator[Event]:
    """Two road users come together at one depth, and then do not carry on past each other."""
    in_view: list[Course] = []
    for course in sorted(courses, key=lambda course: course.time[0]):
        if len(course.time) < 5 or course.distance.min() > FURTHEST_METRES:
            continue
        in_view = [other for other in in_view if other.time[-1] > course.time[0]]
        for other in in_view:
            if {course.actor.kind, other.actor.kind} & VEHICLES and (event := _meeting(other, course)):
                yield event
        in_view.append(course)


def _meeting(a: Course, b: Course) -> Event | None:
    times = b.time[b.during(max(a.time[0], b.time[0]) + BEFORE_SECONDS, min(a.time[-1], b.time[-1]) - AFTER_SECONDS)]
    if not len(times):
        return None
    before, now, after = (_Pair(a, b, times + shift) for shift in (-BEFORE_SECONDS, 0, AFTER_SECONDS))
    way = np.sign(before.apart)
    closing = (before.gap - now.gap) / BEFORE_SECONDS
    onward = way * (now.apart - after.apart) / AFTER_SECONDS
    met = (before.gap > 0.5) & (now.gap < 0.1) & (now.gap > -1.5) & (after.gap < 0.7) & now.level
    met &= (closing > CONVERGING) & (np.abs(onward) < 0.35 * closing) & before.level
    if not met.any():
        return None
    index = int(np.argmax(np.where(met, closing, 0)))
    peak, speed = float(times[index]), float(closing[index])
    moved = [abs(np.diff(np.interp([peak - BEFORE_SECONDS, peak], one.time, one.drift))[0]) for one in (a, b)]
    mover, other = (a, b) if moved[0] > moved[1] else (b, a)
    side: Side = "left" if (way[index] < 0) == (mover is a) else "right"
    hit = speed > COLLIDING
    return Event(
        kind="possible_collision" if hit else "converge",
        actor=mover.actor,
        side=side,
        start=peak - BEFORE_SECONDS,
        peak=peak,
        end=peak + AFTER_SECONDS,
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
        self.apart = (left + right - left_b - right_b) / 2 / metre
        self.gap = np.maximum(left - right_b, left_b - right) / metre
        self.level = (np.abs(bottom - bottom_b) / metre < 0.45) & (np.abs(np.log(scale / scale_b)) < 0.45)
        self.level &= FOCAL_LENGTH / metre < FURTHEST_METRES


def on_the_road(courses: Sequence[Course]) -> Iterator[Event]:
    """For a camera that stays put, the road is wherever vehicles are seen to drive."""
    road = _road_map(courses)
    for course in courses:
        if course.actor.kind not in ("pedestrian", "animal"):
            continue
        middle = (course.left + course.right) / 2 - course.turned
        cells = [(round(x / CELL), round(y / CELL)) for x, y in zip(middle, course.bottom, strict=True)]
        on = [index for index, cell in enumerate(cells) if cell in road]
        if len(on) < 3 or course.time[on[-1]] - course.time[on[0]] < 0.8:
            continue
        start, peak, end = (float(course.time[index]) for index in (on[0], on[len(on) // 2], on[-1]))
        walked = course.drift[on[-1]] - course.drift[on[0]]
        traffic_runs_away = np.median([np.median(road[cells[index]]) for index in on]) > 0.4
        if abs(walked) > 2 and traffic_runs_away:
            yield Event("crosses", course.actor, "left" if walked > 0 else "right", start, peak, end, "routine", 0.25)
        else:
            animal = course.actor.kind == "animal"
            yield Event("on_road", course.actor, None, start, peak, end, "notable" if animal else "routine", 0.2)


def _road_map(courses: Sequence[Course]) -> dict[tuple[int, int], list[float]]:
    """The cells that moving vehicles' wheels have covered, with how steeply they moved up or down the picture."""
    road: dict[tuple[int, int], list[float]] = defaultdict(list)
    for course in courses:
        if course.actor.kind not in VEHICLES or course.actor.kind == "train":
            continue
        left, right = course.left - course.turned, course.right - course.turned
        across, down = course.rate((left + right) / 2), course.rate(course.bottom)
        for index in np.flatnonzero(np.hypot(across, 3 * down) / course.scale > 1.5):
            steepness = abs(down[index]) / np.hypot(across[index], down[index])
            for column in range(round(left[index] / CELL), round(right[index] / CELL) + 1):
                road[column, round(course.bottom[index] / CELL)].append(steepness)
    return road
