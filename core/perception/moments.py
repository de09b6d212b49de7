"""Which seconds of a long clip deserve a dense look."""

import math

import numpy as np
from scipy.ndimage import median_filter

from roadscribe.core.perception.false_boxes import spans_bottom
from roadscribe.core.perception.road_users import MOTORS, Seen
from roadscribe.core.scene.motion import Motion, view_width
from roadscribe.core.video.clip import Clip

# The dense pass gets this many seconds or this share of the clip, whichever is more.
DENSE_SECONDS = 12
DENSE_SHARE = 0.08
SECONDS_BEFORE, SECONDS_AFTER = 1.5, 1.0
MIN_INTEREST = 0.03


def dense_windows(looks: dict[float, list[Seen]], motion: Motion, clip: Clip) -> list[tuple[float, float]]:
    """Separate spans in order of time, around the moments when someone is suddenly near or the camera is jolted."""
    times = list(looks)
    nearness = np.array([[_nearness(seen, clip, motors) for motors in (False, True)] for seen in looks.values()])
    # Following a van for a minute is near, but not news.
    sudden = (nearness - median_filter(nearness, size=(13, 1), mode="mirror")).max(axis=1)
    jolts = np.array([motion.jolt(time - 0.35, time + 0.35)[1] for time in times])
    interest = sudden + 0.02 * (jolts - 2).clip(0, 8)
    budget = max(DENSE_SECONDS, DENSE_SHARE * clip.duration)
    halves: set[int] = set()
    for index in np.argsort(-interest, kind="stable"):
        if interest[index] < MIN_INTEREST or len(halves) / 2 >= budget:
            break
        start, end = max(0, times[index] - SECONDS_BEFORE), min(clip.duration, times[index] + SECONDS_AFTER)
        halves.update(range(math.floor(2 * start), math.ceil(2 * end)))
    starts, ends = (sorted(half for half in halves if half + step not in halves) for step in (-1, 1))
    return [(start / 2, min(clip.duration, (end + 1) / 2)) for start, end in zip(starts, ends, strict=True)]


def _nearness(seen: list[Seen], clip: Clip, motors: bool) -> float:
    view, nearest = view_width(clip.width, clip.height), 0.0
    for one in seen:
        if (one.label in MOTORS) == motors and one.confidence > 0.6 and not spans_bottom(one.box, clip):
            x1, y1, x2, y2 = one.box
            heights_aside = max(x1 - clip.width / 2, clip.width / 2 - x2, 0) / (y2 - y1)
            nearest = max(nearest, (y2 - y1) / view / (1 + heights_aside**2))
    return nearest * (1 if motors else 1.5)
