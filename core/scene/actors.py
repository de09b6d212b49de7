"""Road users, and where each one is over time."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Literal

Box = tuple[float, float, float, float]
Kind = Literal["pedestrian", "cyclist", "motorcyclist", "car", "truck", "bus", "train", "animal"]

PEOPLE: frozenset[Kind] = frozenset({"pedestrian", "cyclist", "motorcyclist"})
VEHICLES: frozenset[Kind] = frozenset({"car", "truck", "bus", "train"})

# A box is held this long past a track's ends, since the detector does not see every frame.
HOLD_SECONDS = 0.15
# A longer gap between two sightings means out of view.
MAX_GAP_SECONDS = 1.5


@dataclass(frozen=True, slots=True)
class Sighting:
    time: float
    box: Box
    confidence: float


@dataclass(frozen=True)
class Actor:
    """Boxes are (x1, y1, x2, y2) in the clip's upright pixels. A rider's box includes the bike."""

    id: str
    kind: Kind
    track: tuple[Sighting, ...]
    faces: tuple[Sighting, ...] = ()
    colour: str | None = None
    # A closer word than the kind, such as "dog" or "van".
    subtype: str | None = None
    name: str | None = None
    suggestions: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Actor({self.id}, {self.kind}, name={self.name!r}, {self.start:.1f}-{self.end:.1f} s)"

    @property
    def start(self) -> float:
        return self.track[0].time

    @property
    def end(self) -> float:
        return self.track[-1].time

    def box_at(self, seconds: float) -> Box | None:
        """The actor's box, or None when out of view."""
        return _interpolate(self.track, seconds)

    def face_at(self, seconds: float) -> Box | None:
        """The face's box, or None when no face is in view."""
        return _interpolate(self.faces, seconds)


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _interpolate(sightings: tuple[Sighting, ...], seconds: float) -> Box | None:
    index = bisect_left(sightings, seconds, key=lambda sighting: sighting.time)
    around = sightings[max(index - 1, 0) : index + 1]
    if len(around) == 2 and (gap := around[1].time - around[0].time) <= MAX_GAP_SECONDS:
        share = (seconds - around[0].time) / gap
        x1, y1, x2, y2 = (a + (b - a) * share for a, b in zip(around[0].box, around[1].box, strict=True))
        return x1, y1, x2, y2
    return next((sighting.box for sighting in around if abs(sighting.time - seconds) <= HOLD_SECONDS), None)
