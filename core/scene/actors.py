"""Road users, and where each one is over time."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from roadscribe.core.errors import SceneError

Box = tuple[float, float, float, float]
Kind = Literal["pedestrian", "cyclist", "motorcyclist", "car", "truck", "bus", "train", "animal"]

PEOPLE: frozenset[Kind] = frozenset({"pedestrian", "cyclist", "motorcyclist"})
VEHICLES: frozenset[Kind] = frozenset({"car", "truck", "bus", "train"})

# A box is held this long past a track's ends, since the detector does not see every frame.
HOLD_SECONDS = 0.15
# A longer gap between two sightings means out of view.
MAX_GAP_SECONDS = 1.5
MAX_FACE_GAP_SECONDS = 0.7
MAX_NAME_CHARACTERS = 60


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
    damaged: bool = False
    name: str | None = None
    suggestions: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[PVA][0-9]+", self.id) or not self.track:
            raise SceneError(f"An actor needs an id such as P1 and at least one sighting; {self.id!r} is not one.")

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
        return _interpolate(self.track, seconds, MAX_GAP_SECONDS)

    def face_at(self, seconds: float) -> Box | None:
        """The face's box, or None when no face is in view."""
        return _interpolate(self.faces, seconds, MAX_FACE_GAP_SECONDS)


class Presence:
    """Who is in view at a time, without asking each of a long clip's thousands of actors."""

    def __init__(self, actors: Iterable[Actor]) -> None:
        self._by_second: dict[int, list[Actor]] = defaultdict(list)
        for actor in actors:
            near = {int(one.time) + step for one in actor.track for step in (-1, 0, 1)}
            for second in near:
                self._by_second[second].append(actor)

    def at(self, seconds: float) -> list[tuple[Actor, Box]]:
        return [(actor, box) for actor in self._by_second.get(int(seconds), ()) if (box := actor.box_at(seconds))]


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not any(map(str.isalnum, name)) or len(name) > MAX_NAME_CHARACTERS:
        raise SceneError(f"A name takes a letter or digit, and at most {MAX_NAME_CHARACTERS} characters.")
    return name


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _interpolate(sightings: tuple[Sighting, ...], seconds: float, max_gap: float) -> Box | None:
    index = bisect_left(sightings, seconds, key=lambda sighting: sighting.time)
    around = sightings[max(index - 1, 0) : index + 1]
    if len(around) == 2 and (gap := around[1].time - around[0].time) <= max_gap:
        share = (seconds - around[0].time) / gap
        x1, y1, x2, y2 = (a + (b - a) * share for a, b in zip(around[0].box, around[1].box, strict=True))
        return x1, y1, x2, y2
    return next((sighting.box for sighting in around if abs(sighting.time - seconds) <= HOLD_SECONDS), None)
