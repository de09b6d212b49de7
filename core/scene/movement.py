"""Where an actor is in the picture, and which way it goes."""

from dataclasses import dataclass
from math import log
from statistics import median

from roadscribe.core.scene.actors import Actor, area, middle
from roadscribe.core.video.clip import Clip

# Less than these is a sway, or a box's jitter.
MIN_ACROSS, MIN_GROWTH = 1.0, 0.25


@dataclass(frozen=True)
class Movement:
    # From first sight to last: the way to the right in the actor's own sizes, and the logarithm of its growth.
    across: float
    growth: float

    @property
    def words(self) -> str | None:
        if abs(self.across) > max(MIN_ACROSS, 4 * abs(self.growth)):
            return "from left to right" if self.across > 0 else "from right to left"
        if abs(self.growth) > MIN_GROWTH:
            return "toward the camera" if self.growth > 0 else "away from the camera"
        return None


def movement_of(actor: Actor, clip: Clip) -> Movement:
    boxes = [one.box for one in actor.track]
    # A box grows as its actor comes in over an edge, too.
    inside = [box for box in boxes if min(box[0], clip.width - box[2]) > 0.01 * clip.width] or boxes[:1]
    whole = [box for box in inside if box[3] < 0.99 * clip.height]
    # Height is the steadier measure, unless the feet are cut off.
    by_height = len(whole) > len(inside) / 2
    first, last = _ends([max(1.0, b[3] - b[1] if by_height else b[2] - b[0]) for b in (whole if by_height else inside)])
    start, end = _ends([middle(box) for box in boxes])
    size = max(1.0, median(area(box) for box in boxes) ** 0.5)
    return Movement((end - start) / size, log(last / first))


def place_of(actor: Actor, clip: Clip) -> str | None:
    """The part of the picture that the actor keeps to."""
    across = [middle(one.box) / clip.width for one in actor.track]
    if min(across) > 0.4 and max(across) < 0.6:
        return "in the middle"
    return "on the left" if max(across) < 0.5 else "on the right" if min(across) > 0.5 else None


def _ends(values: list[float]) -> tuple[float, float]:
    some = max(1, len(values) // 5)
    return median(values[:some]), median(values[-some:])
