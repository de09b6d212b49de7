"""Where the heads and plates are in one frame. Boxes are in the clip's pixels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import supervision as sv

from roadscribe.core.backends.detr import LONG_SIDE, SHORT_SIDE
from roadscribe.core.backends.seams import FaceFinder, Picture
from roadscribe.core.perception.faces import assign
from roadscribe.core.perception.false_boxes import spans_bottom
from roadscribe.core.perception.road_users import MOTORS
from roadscribe.core.scene.actors import PEOPLE, Actor, Box, area, intersection, overlap
from roadscribe.core.video.clip import Clip

Kind = Literal["person", "rider", "fallen", "face", "vehicle"]

PLATED = (MOTORS - {"train"}) | {"motorcycle"}
# Far below what starts a track, since a needless blur costs little and a missing one much.
MIN_PERSON_CONFIDENCE, MIN_VEHICLE_CONFIDENCE = 0.5, 0.5
# The larger a box, the more a false one spoils: one over this share of the picture must be sure.
LARGE_SHARE, SURE = 0.15, 0.85
# The part to hide, as shares of the box: left, top, right, bottom.
FACE_MARGINS = (-0.35, -0.45, 1.35, 1.2)
FALLEN_MARGINS = (-0.15, -0.2, 1.15, 1.2)  # The head may be at either end, and is often just outside the box.
PLATE_BAND = (0.0, 0.35, 1.0, 1.05)  # Seen from above, a plate is on the box's lower edge.
# A head is hidden this many box widths to each side; but a stride widens the box and not the head, so for someone
# upright it is this share of their height at most.
ASIDE, UPRIGHT_ASIDE = 0.5, 0.19
# Someone whose legs are out of the picture is larger than their box, and crosses the picture faster.
CUT_OFF_SQUATNESS, CUT_OFF_ASIDE = 0.35, 0.36
# A box's width over its height, and the share of that height that may be head.
SQUATNESS, HEAD_SHARES = (0.45, 0.7, 1.6), (0.2, 0.35, 1.0)
# The detector's box can start below the eyes of a distant person, by up to this many of the detector's own pixels.
# That falls by a share of the box's height, until only another share of it is needed.
BOX_ERROR, ERROR_FALL, ABOVE = 30, 0.1, 0.04
# A box can also start too high, at a hat or someone behind, so this many head heights are hidden.
BELOW = 1.3


@dataclass(frozen=True, slots=True)
class Subject:
    """Someone or something with a part to hide. `strength` falls from 1 as an old sighting fades."""

    kind: Kind
    box: Box
    strength: float = 1.0
    sure: bool = True

    def hidden(self, clip: Clip) -> Box:
        """The head with room for error, or the band in which a plate can be at any angle."""
        x1, y1, x2, y2 = self.box
        if self.kind == "vehicle":
            left, top, right, bottom = part(self.box, PLATE_BAND)
            # Where the picture cuts a vehicle off, its plate may lie at the very edge.
            return left, top, right, clip.height if y2 > 0.97 * clip.height else bottom
        if self.kind in ("face", "fallen"):
            return part(self.box, FACE_MARGINS if self.kind == "face" else FALLEN_MARGINS)
        width, height, middle = x2 - x1, y2 - y1, (x1 + x2) / 2
        reach = min(ASIDE * width, UPRIGHT_ASIDE * height) if width < SQUATNESS[1] * height else ASIDE * width
        cut_off = y2 > 0.97 * clip.height and width > CUT_OFF_SQUATNESS * height
        reach = max(reach, self.head_height / 2, CUT_OFF_ASIDE * height * cut_off)
        pixel = max(min(clip.width, clip.height) / SHORT_SIDE, max(clip.width, clip.height) / LONG_SIDE)
        above = min(max(BOX_ERROR * pixel - ERROR_FALL * height, ABOVE * height), height / 3)
        return middle - reach, y1 - above, middle + reach, y1 + min(height, BELOW * self.head_height)

    def radius(self, clip: Clip) -> float:
        """Enough blur to wipe out a face or letters, and little more, so that the event can still be followed."""
        width, height = self.box[2] - self.box[0], self.box[3] - self.box[1]
        if self.kind == "vehicle":  # One that our bonnet cuts off is taller than its box.
            return max(height, min(0.75 * width, 1.5 * height)) / 34
        if self.kind == "fallen":
            return max(width / 22, height / 8)
        _, top, _, bottom = self.hidden(clip)
        return min((bottom - top) / 9, height / (5 if self.kind == "face" else 14))

    @property
    def core(self) -> Box:
        """Where the face most likely is."""
        x1, y1, x2, _ = self.box
        if self.kind in ("face", "fallen"):
            return self.box
        return part((x1, y1, x2, y1 + self.head_height), (0.25, 0, 0.75, 0.8))

    @property
    def head_height(self) -> float:
        """The squatter the box, the more of it is head: a bust, or someone who has fallen."""
        width, height = self.box[2] - self.box[0], self.box[3] - self.box[1]
        squatness = 0.5 if self.kind == "rider" else width / max(height, 1)  # A rider's width is the bike's.
        return height * float(np.interp(squatness, SQUATNESS, HEAD_SHARES))


def part(box: Box, shares: Box) -> Box:
    x, y, width, height = box[0], box[1], box[2] - box[0], box[3] - box[1]
    return x + shares[0] * width, y + shares[1] * height, x + shares[2] * width, y + shares[3] * height


def tracked(actor: Actor, box: Box, time: float) -> Iterator[Subject]:
    if actor.kind in PEOPLE:
        yield Subject("person" if actor.kind == "pedestrian" else "rider", box)
        if face := actor.face_at(time):
            yield Subject("face", face)
    elif actor.kind in PLATED:
        yield Subject("vehicle", box)


def detected(found: sv.Detections, picture: Picture, clip: Clip, kept: Sequence[Box]) -> list[Subject]:
    """All that may be a person or a vehicle, save the people in the `kept` boxes. Passengers and glimpses count."""
    if found.confidence is None or not len(found):
        return []
    people, vehicles = [], []
    boxes = (found.xyxy * clip.width / picture.shape[1]).tolist()
    for (x1, y1, x2, y2), confidence, label in zip(boxes, found.confidence, found.data["class_name"], strict=True):
        box = x1, y1, x2, y2
        if min(x2 - x1, y2 - y1) < 2 or (area(box) > LARGE_SHARE * clip.width * clip.height and confidence < SURE):
            continue
        if label == "person" and confidence >= MIN_PERSON_CONFIDENCE:
            people.append(Subject("person", box, sure=bool(confidence >= SURE)))
        elif label in PLATED and confidence >= MIN_VEHICLE_CONFIDENCE and not _is_ours(box, label, confidence, clip):
            vehicles.append(Subject("vehicle", box))
    for box in kept:
        people = _without(box, people)
    return [*people, *vehicles]


def found_faces(
    picture: Picture, clip: Clip, finder: FaceFinder, kept: Sequence[Box], others: Sequence[Subject]
) -> list[Subject]:
    """All but the faces that fit the people in the `kept` boxes better than any of the `others`."""
    found = (finder.find(picture).xyxy * clip.width / picture.shape[1]).tolist()
    faces = [(x1, y1, x2, y2) for x1, y1, x2, y2 in found if x2 > x1 and y2 > y1]
    owners = assign(faces, [*kept, *(one.box for one in others if one.kind == "person")])
    return [Subject("face", face) for number, face in enumerate(faces) if owners.get(number, len(kept)) >= len(kept)]


def moved(subject: Subject, right: float, down: float) -> Subject:
    x1, y1, x2, y2 = subject.box
    return replace(subject, box=(x1 + right, y1 + down, x2 + right, y2 + down))


def _is_ours(box: Box, label: str, confidence: float, clip: Clip) -> bool:
    """Our bonnet or cabin. A vehicle right ahead can be as wide, but it is tall and the detector is certain of it."""
    if area(box) > 0.85 * clip.width * clip.height:
        return label == "car" or confidence < 0.99
    return spans_bottom(box, clip) and not (confidence > 0.97 and box[3] - box[1] > 0.3 * clip.height)


def _without(kept: Box, people: list[Subject]) -> list[Subject]:
    """Drops the one box that is this person, and its echoes. A second sure box is someone else."""
    # A rider's track holds the bike too, so their own box can be much smaller.
    level = (one for one in people if abs(one.box[1] - kept[1]) < 0.15 * (kept[3] - kept[1]))
    same = max(level, key=lambda one: overlap(one.box, kept), default=None)
    if not same or overlap(same.box, kept) < 0.3:
        return people
    return [one for one in people if overlap(one.box, same.box) < 0.85 and (one.sure or not _same_head(one, same))]


def _same_head(one: Subject, other: Subject) -> bool:
    return intersection(one.core, other.core) > 0.3 * min(area(one.core), area(other.core))
