"""The camera's own movement between two frames, from sparse optical flow on small grey copies."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from roadscribe.core.backends.seams import Picture
from roadscribe.core.scene.actors import Box
from roadscribe.core.scene.motion import Step, view_width

Grey = NDArray[np.uint8]
Points = NDArray[np.float32]

VIEW_PIXELS = 320
# The bottom of a dashcam's picture is bonnet and time stamp, which travel with the camera.
SCENERY_SHARE = 0.72
CELLS = 140
MIN_CORNER_STRENGTH = 1e-5
MIN_POINTS = 12
MAX_ROUND_TRIP_PIXELS = 0.7
STILL_PIXELS = 0.12


def small_grey(picture: Picture) -> Grey:
    height, width = picture.shape[:2]
    scale = VIEW_PIXELS / view_width(width, height)
    size = max(16, round(width * scale)), max(16, round(height * scale))
    grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)
    return np.asarray(grey, dtype=np.uint8)


def measure_step(before: Grey, after: Grey, time: float, seconds: float, road_users: Sequence[Box] = ()) -> Step | None:
    """None where too little can be followed: darkness, a wiper. `road_users` are in shares of the picture."""
    start, end = _follow(before, after, road_users)
    if len(start) < MIN_POINTS:
        return None
    flow = end - start
    # Distances between points do not change as the camera turns, only as it travels.
    first, second = np.triu_indices(len(start), 1)
    span, new_span = start[first] - start[second], end[first] - end[second]
    length = np.hypot(*span.T)
    apart = length > VIEW_PIXELS / 8
    if apart.sum() < MIN_POINTS:
        return None
    span, new_span, length = span[apart], new_span[apart], length[apart]
    growth = np.log(np.hypot(*new_span.T).clip(1) / length)
    turn = (span[:, 0] * new_span[:, 1] - span[:, 1] * new_span[:, 0]) / length**2
    zoom = float(np.median(growth))
    centre = np.array(before.shape[::-1]) / 2
    pan, tilt = np.median(flow - zoom * (start - centre), axis=0) / VIEW_PIXELS
    return Step(
        time=time,
        seconds=seconds,
        pan=float(pan),
        tilt=float(tilt),
        roll=float(np.median(turn)),
        # Far scenery hardly grows, so the median understates travel. Noise cancels between the two quartiles.
        zoom=float(np.percentile(growth, [25, 75]).mean()),
        still_share=float(np.mean(np.hypot(*flow.T) < STILL_PIXELS)),
    )


def _follow(before: Grey, after: Grey, road_users: Sequence[Box]) -> tuple[Points, Points]:
    start = _corners(before[: round(len(before) * SCENERY_SHARE)])
    x, y = (start / before.shape[::-1]).T
    scenery = np.ones(len(start), dtype=bool)
    for x1, y1, x2, y2 in road_users:
        # The boxes may be half a second old.
        scenery &= (np.abs(x - (x1 + x2) / 2) > 0.75 * (x2 - x1)) | (np.abs(y - (y1 + y2) / 2) > 0.6 * (y2 - y1))
    start = start[scenery]
    if not len(start):
        return start, start
    end, found = _lucas_kanade(before, after, start)
    back, found_back = _lucas_kanade(after, before, end)
    good = found & found_back & (np.hypot(*(back - start).T) < MAX_ROUND_TRIP_PIXELS)
    return start[good], end[good]


def _corners(grey: Grey) -> Points:
    """The best corner of each cell. The best of the whole picture would all lie on one passing car."""
    cell = max(4, round((grey.size / CELLS) ** 0.5))
    rows, columns = grey.shape[0] // cell, grey.shape[1] // cell
    if not rows * columns:
        return np.empty((0, 2), np.float32)
    strength = cv2.resize(cv2.cornerMinEigenVal(grey, 5), (columns * cell, rows * cell))
    cells = strength.reshape(rows, cell, columns, cell).swapaxes(1, 2).reshape(rows, columns, -1)
    row, column = np.nonzero(cells.max(axis=2) > MIN_CORNER_STRENGTH)
    down, across = np.divmod(cells.argmax(axis=2)[row, column], cell)
    points = np.column_stack([column * cell + across, row * cell + down])
    return np.asarray(points * np.divide(grey.shape, strength.shape)[::-1], dtype=np.float32)


def _lucas_kanade(before: Grey, after: Grey, points: Points) -> tuple[Points, NDArray[np.bool_]]:
    moved, found, _ = cv2.calcOpticalFlowPyrLK(before, after, points, points.copy(), winSize=(13, 13), maxLevel=3)
    return np.asarray(moved, np.float32).reshape(-1, 2), found.ravel().astype(bool)
