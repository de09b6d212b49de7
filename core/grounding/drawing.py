"""Drawing boxes, in one stable colour an actor."""

from collections.abc import Sequence

import numpy as np
import supervision as sv

from roadscribe.core.backends.seams import Picture
from roadscribe.core.grounding.strategies import Mark
from roadscribe.core.scene.actors import Actor

# All light enough for black lettering.
COLOURS = {
    "yellow": "#FFD60A",
    "cyan": "#32D7FF",
    "pink": "#FF7AC6",
    "green": "#4CE05A",
    "orange": "#FF9F0A",
    "purple": "#C08CFF",
    "red": "#FF6259",
    "blue": "#6C9CFF",
}
# supervision writes its colours as BGR, and our pictures are RGB.
_PALETTE = sv.ColorPalette([sv.Color(*sv.Color.from_hex(code).as_bgr()) for code in COLOURS.values()])
_FIRST_COLOUR = {"P": 0, "V": 3, "A": 6}


def colour_of(actor: Actor) -> str:
    """A key of COLOURS."""
    return list(COLOURS)[_colour_number(actor)]


def draw(picture: Picture, marks: Sequence[Mark], scale: float, *, names: bool = False) -> Picture:
    """A copy of the picture with the marks on it. `scale` takes the clip's pixels to the picture's."""
    if not marks:
        return picture
    size = max(picture.shape[:2]) / 1000
    detections = sv.Detections(
        np.array([mark.box for mark in marks]) * scale, class_id=np.array([_colour_number(m.actor) for m in marks])
    )
    labels = [(names and mark.actor.name) or mark.actor.id for mark in marks]
    boxes = sv.BoxAnnotator(_PALETTE, thickness=max(2, round(2.5 * size)))
    lettering = sv.LabelAnnotator(
        _PALETTE, text_color=sv.Color.BLACK, text_scale=max(0.4, 0.6 * size), text_padding=max(2, round(4 * size))
    )
    boxed = boxes.annotate(picture.copy(), detections)
    # A label sits above its box, so it moves down where the box touches the top edge.
    detections.xyxy[:, 1] = np.maximum(detections.xyxy[:, 1], max(16, 24 * size))
    return lettering.annotate(boxed, detections, labels)


def _colour_number(actor: Actor) -> int:
    return (_FIRST_COLOUR[actor.id[0]] + int(actor.id[1:]) - 1) % len(COLOURS)
