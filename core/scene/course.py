"""A road user's course relative to the camera, in rough metres.

Distances come from the usual size of each kind and an assumed lens. They rank moments, and are never stated.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from roadscribe.core.scene.actors import Actor, Kind
from roadscribe.core.scene.motion import Motion, view_width
from roadscribe.core.video.clip import Clip

Series = NDArray[np.float64]

FOCAL_LENGTH = 0.5  # In view widths: a lens of 90 degrees.
# Usual height and greatest width in metres. The width takes over when the bonnet hides the lower part.
SIZES: dict[Kind, tuple[float, float]] = {
    "pedestrian": (1.65, 1.2),
    "cyclist": (1.65, 1.7),
    "motorcyclist": (1.65, 1.8),
    "car": (1.5, 4.5),
    "truck": (2.3, 7.0),
    "bus": (3.0, 11.0),
    "train": (3.5, 30.0),
    "animal": (0.9, 1.6),
}
RATE_SECONDS = 0.7


@dataclass(frozen=True)
class Course:
    """One value a sighting. `left`, `right` and `bottom` are in view widths from the picture's centre."""

    actor: Actor
    time: Series
    left: Series
    right: Series
    bottom: Series
    aspect: Series
    scale: Series  # View widths to the metre, at the actor's distance.
    turned: Series  # How far our own turning has moved the scenery since the first sighting.
    at_edge: NDArray[np.bool_]

    @property
    def distance(self) -> Series:
        return FOCAL_LENGTH / self.scale

    @property
    def offset(self) -> Series:
        """Metres from our centre line to the actor's middle, positive to the right."""
        return (self.left + self.right) / 2 / self.scale

    @property
    def gap(self) -> Series:
        """Metres from our centre line to the actor's nearer edge, or 0 across it."""
        return np.maximum(np.maximum(self.left, -self.right), 0) / self.scale

    @property
    def drift(self) -> Series:
        """Metres moved to the right since the first sighting, without the part that our turning caused."""
        apparent = np.diff(self.turned) * 2 / (self.scale[1:] + self.scale[:-1])
        return np.concatenate([[0.0], np.cumsum(np.diff(self.offset) - apparent)])

    def during(self, start: float, end: float) -> slice:
        return slice(int(np.searchsorted(self.time, start - 1e-6)), int(np.searchsorted(self.time, end + 1e-6)))

    def topples(self, times: Series | float) -> Series:
        """From 0 to 1: a rider's box turns from upright to wide just after, as in a fall or a sharp turn."""
        before, after = (np.interp(times + shift, self.time, np.log(self.aspect)) for shift in (-0.3, 0.6))
        whole = np.interp(times - 0.3, self.time, self.at_edge) == 0
        return ramp((after - before) * whole * (self.actor.kind in ("cyclist", "motorcyclist")), 0.3, 0.7)

    def rate(self, values: Series) -> Series:
        """Change per second over the moments before each sighting, and 0 at the first."""
        earlier = np.maximum(self.time - RATE_SECONDS, self.time[0])
        seconds = np.maximum(self.time - earlier, RATE_SECONDS / 2)  # Two boxes close in time are mostly noise.
        return np.asarray((values - np.interp(earlier, self.time, values)) / seconds)


def course_of(actor: Actor, motion: Motion, clip: Clip) -> Course:
    view = view_width(clip.width, clip.height)
    time = np.array([sighting.time for sighting in actor.track])
    boxes = np.array([sighting.box for sighting in actor.track])
    left, top, right, bottom = ((boxes - np.tile([clip.width, clip.height], 2) / 2) / view).T
    height, width = SIZES[actor.kind]
    scale = np.maximum((bottom - top) / height, (right - left) / width)
    turned = np.cumsum([0.0, *(motion.shift(a, b)[0] for a, b in pairwise(time))])
    at_edge = (boxes[:, 0] < 0.01 * clip.width) | (boxes[:, 2] > 0.99 * clip.width)
    return Course(actor, time, left, right, bottom, (right - left) / (bottom - top), scale, turned, at_edge)


def ramp(values: Series | float, zero: float, one: float) -> Series:
    """0 at `zero`, 1 at `one`, straight between and flat beyond."""
    return np.asarray(np.clip((values - zero) / (one - zero), 0, 1), dtype=np.float64)
