"""Who is on the road, seen from a camera that stays put."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from roadscribe.core.scene.actors import VEHICLES
from roadscribe.core.scene.course import RATE_SECONDS, Course
from roadscribe.core.scene.happenings import Event

DRIVING = 1.5  # Metres a second.
CELL = 0.03  # Of the road map, in view widths.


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


def most_abrupt(courses: Sequence[Course]) -> Event | None:
    """In a clip in which nothing stands out, the motor vehicle that loses the most speed at once."""
    losses = []
    for course in courses:
        if course.actor.kind not in (*VEHICLES, "motorcyclist") or course.actor.kind == "train":
            continue
        middle = (course.left + course.right) / 2 - course.turned
        speed = np.hypot(course.rate(middle), 3 * course.rate(course.bottom)) / course.scale
        later = course.time + RATE_SECONDS
        driving = (speed > DRIVING) & (later <= course.time[-1]) & (course.distance < 25)
        # A parked vehicle's box jitters, but gets nowhere.
        way = np.hypot(middle[-1] - middle[0], 3 * (course.bottom[-1] - course.bottom[0])) / np.median(course.scale)
        if driving.any() and way > 4:
            loss = np.where(driving, speed - np.interp(later, course.time, speed), -np.inf).round(6)
            losses.append((loss.max(), float(course.time[np.argmax(loss)]), course.actor))
    if not losses:
        return None
    _, peak, actor = max(losses, key=lambda entry: entry[0])
    return Event("on_road", actor, None, max(actor.start, peak - 1), peak, peak + RATE_SECONDS, "routine", 0.05)


def _road_map(courses: Sequence[Course]) -> dict[tuple[int, int], list[float]]:
    """The cells that moving vehicles' wheels have covered, with how steeply they moved up or down the picture."""
    road: dict[tuple[int, int], list[float]] = defaultdict(list)
    for course in courses:
        if course.actor.kind not in VEHICLES or course.actor.kind == "train":
            continue
        left, right = course.left - course.turned, course.right - course.turned
        across, down = course.rate((left + right) / 2), course.rate(course.bottom)
        for index in np.flatnonzero(np.hypot(across, 3 * down) / course.scale > DRIVING):
            steepness = abs(down[index]) / np.hypot(across[index], down[index])
            for column in range(round(left[index] / CELL), round(right[index] / CELL) + 1):
                road[column, round(course.bottom[index] / CELL)].append(steepness)
    return road
