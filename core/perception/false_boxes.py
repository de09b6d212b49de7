"""Boxes that are no road user: our own bonnet, and what the detector half-believes."""

from collections.abc import Sequence

import numpy as np

from roadscribe.core.perception.road_users import ANIMALS, BIKES, MOTORS, Seen
from roadscribe.core.scene.actors import Box, area
from roadscribe.core.scene.motion import Motion, view_width
from roadscribe.core.video.clip import Clip

SURE, SURE_WHEN_FAR = 0.92, 0.95
FAR_PERSON, FAR_VEHICLE = 0.06, 0.025  # Heights in view widths.


def spans_bottom(box: Box, clip: Clip) -> bool:
    """As the bonnet or dashboard does, or the whole windscreen."""
    width, height = (box[2] - box[0]) / clip.width, (box[3] - box[1]) / clip.height
    return box[3] > 0.9 * clip.height and (width > 0.88 or (width > 0.55 and height < 0.5))


def is_own_vehicle(one: Seen, clip: Clip) -> bool:
    return one.label in MOTORS and spans_bottom(one.box, clip)


def is_road_user(track: Sequence[Seen], motion: Motion, clip: Clip) -> bool:
    confidences = sorted((one.confidence for one in track), reverse=True)
    tallest = max(one.box[3] - one.box[1] for one in track) / view_width(clip.width, clip.height)
    if len(track) < 3:
        # A glimpse counts when it is sure and near: a fast crosser gives no more.
        near = tallest > 0.12 and not _is_whole_picture(track[0].box, clip)
        believed = confidences[0] > 0.95 and (len(track) == 2 or near or clip.duration < 0.5)
    else:
        believed = float(np.mean(confidences[:3])) > SURE
    # In a distant crowd the detector scatters boxes, fairly sure of each.
    if tallest < (FAR_VEHICLE if track[0].label in MOTORS else FAR_PERSON):
        believed = believed and len(track) >= 3 and float(np.median(confidences)) > SURE_WHEN_FAR
    labels = [one.label for one in track]
    if sum(label in ANIMALS for label in labels) > len(track) / 2:
        believed = believed and len(track) >= 3 and float(np.median(confidences)) > SURE
    parked_bike = sum(label in BIKES for label in labels) > 0.6 * len(track)
    passenger = sum(one.in_vehicle for one in track) > 0.6 * len(track)
    cabin = sum(_fills_the_view(one, clip) for one in track) > len(track) / 2
    return believed and not (parked_bike or passenger or cabin or _rides_with_us(track, motion, clip))


def is_telling_glimpse(track: Sequence[Seen], motion: Motion, clip: Clip) -> bool:
    """One sure look at a person is too little for a track, unless our own vehicle reacts at that moment."""
    best = max(track, key=lambda one: one.confidence)
    near = best.box[3] - best.box[1] > FAR_PERSON * view_width(clip.width, clip.height)
    sure = best.label == "person" and best.confidence > SURE_WHEN_FAR and not best.in_vehicle
    sure = sure and not _is_whole_picture(best.box, clip)
    return len(track) < 3 and near and sure and motion.alarm(best.time) > 0.5


def _is_whole_picture(box: Box, clip: Clip) -> bool:
    """What the detector draws when it cannot place what it sees."""
    return area(box) > 0.9 * clip.width * clip.height


def _fills_the_view(one: Seen, clip: Clip) -> bool:
    """As our own cabin does. A bus or train can really be that wide, and the detector is then certain of it."""
    certainly_long = one.label in ("bus", "train") and one.confidence > 0.99
    return one.label in MOTORS and one.box[2] - one.box[0] > 0.93 * clip.width and not certainly_long


def _rides_with_us(track: Sequence[Seen], motion: Motion, clip: Clip) -> bool:
    """An ornament, a logo or a corner of the bonnet: at the picture's rim, and unmoved by our travel."""
    boxes = np.array([one.box for one in track if motion.travelling_at(one.time)])
    if len(boxes) < 4:
        return False
    _, top, _, bottom = np.median(boxes, axis=0) / clip.height
    if not (bottom < 0.25 or (top > 0.55 and bottom > 0.85)):
        return False
    spread = np.median(np.abs(boxes - np.median(boxes, axis=0)), axis=0)
    return bool(np.median(spread) < 0.006 * view_width(clip.width, clip.height))
