"""One frame's raw detections as road users: no duplicates, and each rider joined to the bike."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
import supervision as sv
from numpy.typing import NDArray

from roadscribe.core.backends.seams import Picture
from roadscribe.core.perception.outfits import Outfit, outfit_in
from roadscribe.core.scene.actors import Box, area, intersection, overlap

BIKES = frozenset({"bicycle", "motorcycle"})
MOTORS = frozenset({"car", "truck", "bus", "train"})
ANIMALS = frozenset({"dog", "cat", "horse", "sheep", "cow", "elephant", "bear"})
FAMILIES = (frozenset({"person"}), BIKES, MOTORS, ANIMALS)

MIN_CONFIDENCE = 0.3
DUPLICATE_OVERLAP = 0.6
COLOUR_BINS = 4
# An outfit is read from a box this tall in the detector's picture, and at most this wide for its height.
OUTFIT_PIXELS, UPRIGHT, COMPANY_CONFIDENCE = 32, 0.7, 0.9


@dataclass(frozen=True, slots=True)
class Seen:
    """`label` is a COCO name. A rider is a "person" with a `bike`, and their box holds both."""

    time: float
    box: Box
    confidence: float
    label: str
    colours: NDArray[np.float16]
    bike: str | None = None
    bike_confidence: float = 0.0
    in_vehicle: bool = False
    # Only of someone upright, on foot and in company.
    outfit: Outfit | None = None

    def likeness(self, other: "Seen") -> float:
        """The Bhattacharyya coefficient of the two colour histograms: 1 when they are the same."""
        return float(self.colours.astype(np.float32) @ other.colours.astype(np.float32))


def road_users(detections: sv.Detections, picture: Picture, time: float, size: tuple[int, int]) -> list[Seen]:
    """Boxes come back in the pixels of a frame of this `size` (width, height)."""
    if detections.confidence is None or not len(detections):
        return []
    scale = np.tile(np.divide(size, picture.shape[1::-1]), 2)
    seen = []
    for box, confidence, label in zip(
        detections.xyxy, detections.confidence, detections.data["class_name"], strict=True
    ):
        if (
            (confidence >= MIN_CONFIDENCE or label in BIKES)
            and min(box[2:] - box[:2]) >= 2
            and any(label in kin for kin in FAMILIES)
        ):
            x1, y1, x2, y2 = map(float, box * scale)
            seen.append(Seen(time, (x1, y1, x2, y2), float(confidence), str(label), _colours(picture, box)))
    faint_bikes = [one for one in seen if one.confidence < MIN_CONFIDENCE]
    seen = [one for one in seen if one.confidence >= MIN_CONFIDENCE]
    people, bikes, motors, animals = (_distinct([one for one in seen if one.label in kin]) for kin in FAMILIES)
    frame_area = size[0] * size[1]
    cabins = [motor.box for motor in motors if motor.confidence > 0.7 and area(motor.box) < 0.4 * frame_area]
    people = [replace(one, in_vehicle=any(_sits_in(one.box, cabin) for cabin in cabins)) for one in people]
    people = [_with_hint(one, faint_bikes) for one in _mount(people, bikes)]
    # A crouching or fallen person often draws an animal's box too.
    animals = [animal for animal in animals if all(overlap(animal.box, one.box) < 0.5 for one in people)]
    return [*_with_outfits(people, picture, scale), *motors, *animals]


def _colours(picture: Picture, box: NDArray[np.float32]) -> NDArray[np.float16]:
    margin = (box[2:] - box[:2]) * 0.15
    (x1, y1), (x2, y2) = np.floor(box[:2] + margin).astype(int), np.ceil(box[2:] - margin).astype(int)
    counts = cv2.calcHist([picture[y1:y2, x1:x2]], [0, 1, 2], None, [COLOUR_BINS] * 3, [0, 256] * 3).ravel()
    return np.asarray(np.sqrt(counts / max(counts.sum(), 1)), dtype=np.float16)


def _with_outfits(people: list[Seen], picture: Picture, scale: NDArray[np.float64]) -> list[Seen]:
    """Someone alone can be taken for nobody else, and so keeps their track even when headlights change their look."""

    def walks(one: Seen) -> bool:
        width, height = one.box[2] - one.box[0], one.box[3] - one.box[1]
        on_foot = one.label == "person" and one.bike_confidence < MIN_CONFIDENCE
        return on_foot and height >= OUTFIT_PIXELS * scale[1] and width < UPRIGHT * height

    if sum(walks(one) and one.confidence > COMPANY_CONFIDENCE for one in people) < 2:
        return people
    return [
        replace(one, outfit=outfit_in(picture, (one.box / scale).tolist())) if walks(one) else one for one in people
    ]


def _distinct(seen: list[Seen]) -> list[Seen]:
    kept: list[Seen] = []
    for one in sorted(seen, key=lambda one: -one.confidence):
        if not any(_repeats(one, surer) for surer in kept):
            kept.append(one)
    return kept


def _repeats(one: Seen, surer: Seen) -> bool:
    if one.box[0] >= surer.box[2] or surer.box[0] >= one.box[2]:  # As most pairs are.
        return False
    smaller, larger = sorted((area(one.box), area(surer.box)))
    nested = (
        intersection(one.box, surer.box) > 0.85 * smaller
        and smaller > (0.2 if area(one.box) == smaller else 0.35) * larger
    )
    return overlap(one.box, surer.box) > DUPLICATE_OVERLAP or (nested and one.confidence < 0.85)


def _sits_in(person: Box, vehicle: Box) -> bool:
    above_wheels = person[3] < vehicle[3] - 0.3 * (vehicle[3] - vehicle[1])
    return above_wheels and intersection(person, vehicle) > 0.95 * area(person)


def _mount(people: list[Seen], bikes: list[Seen]) -> list[Seen]:
    """Everyone on one bike becomes one road user. Bikes with nobody on them stay, as the rider may just be missed."""
    riders: list[list[Seen]] = [[] for _ in bikes]
    result: list[Seen] = []
    for person in people:
        fits = [_fit(person.box, bike.box) * bike.confidence for bike in bikes]
        (riders[int(np.argmax(fits))] if any(fits) else result).append(person)
    for bike, aboard in zip(bikes, riders, strict=True):
        if not aboard:
            result.append(bike)
            continue
        x1, y1, x2, y2 = zip(*(one.box for one in (bike, *aboard)), strict=True)
        result.append(
            replace(
                aboard[0],
                box=(min(x1), min(y1), max(x2), max(y2)),
                confidence=max(aboard[0].confidence, bike.confidence),
                bike=bike.label,
                bike_confidence=bike.confidence,
                in_vehicle=False,
            )
        )
    ridden = [one.box for one in result if one.bike]
    spare = [
        one
        for one in result
        if not one.bike and any(intersection(one.box, box) > 0.85 * area(one.box) > 0.15 * area(box) for box in ridden)
    ]
    return _distinct([one for one in result if not any(one is part for part in spare)])


def _with_hint(one: Seen, faint_bikes: list[Seen]) -> Seen:
    """A bike too faint to draw still says something about who is on it."""
    under = [bike for bike in faint_bikes if _fit(one.box, bike.box)]
    if one.label != "person" or one.bike or not under:
        return one
    bike = max(under, key=lambda bike: bike.confidence)
    return replace(one, bike=bike.label, bike_confidence=bike.confidence)


def _fit(person: Box, bike: Box) -> float:
    """How well the person sits on the bike, or 0: over it, head above it, feet no lower than its wheels."""
    height, bike_height = person[3] - person[1], bike[3] - bike[1]
    across = (min(person[2], bike[2]) - max(person[0], bike[0])) / min(person[2] - person[0], bike[2] - bike[0])
    seated = person[1] < bike[1] + 0.2 * bike_height and bike[1] < person[3] < bike[3] + 0.2 * height
    return across if across > 0.5 and seated and 0.4 < height / bike_height < 3.5 else 0.0
