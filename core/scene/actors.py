"""Road users, and where each one is over time."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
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
# The answers to a "who" question that are not names.
UNIDENTIFIED, NOBODY = "UNIDENTIFIED", "NOBODY"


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
    # The shade of a person's top at a few times, from the pixels; empty where it was unclear.
    clothes: tuple[tuple[float, str], ...] = ()
    # "sitting" or "upright", where the vision model was sure.
    posture: str | None = None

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

    @property
    def shade(self) -> str | None:
        """The vision model's colour, or else the shade that most samples agree on."""
        votes = Counter(shade for _, shade in self.clothes)
        return self.colour or next((shade for shade, count in votes.items() if count > votes.total() / 2), "") or None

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
    if name in (UNIDENTIFIED, NOBODY):
        raise SceneError(f"{name} is an answer to questions, so it cannot be a name.")
    return name


def by_person(actors: Iterable[Actor]) -> list[list[Actor]]:
    """Tracks with the same name are one person, seen again."""
    groups: dict[tuple[bool, str], list[Actor]] = defaultdict(list)
    for actor in actors:
        groups[bool(actor.name), actor.name or actor.id].append(actor)
    return list(groups.values())


def spread[T](items: Sequence[T], count: int) -> Sequence[T]:
    """At most `count` of the items, evenly spaced."""
    return items if len(items) <= count else [items[(2 * n + 1) * len(items) // (2 * count)] for n in range(count)]


def overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    shared = intersection(a, b)
    return shared / (area(a) + area(b) - shared)


def intersection(a: Box, b: Box) -> float:
    return max(0.0, min(a[2], b[2]) - max(a[0], b[0])) * max(0.0, min(a[3], b[3]) - max(a[1], b[1]))


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def middle(box: Box) -> float:
    return (box[0] + box[2]) / 2


def covered(box: Box, by: Box) -> float:
    """The share of a box that lies inside another."""
    width, height = min(box[2], by[2]) - max(box[0], by[0]), min(box[3], by[3]) - max(box[1], by[1])
    return width * height / area(box) if min(width, height) > 0 else 0.0


def _interpolate(sightings: tuple[Sighting, ...], seconds: float, max_gap: float) -> Box | None:
    index = bisect_left(sightings, seconds, key=lambda sighting: sighting.time)
    around = sightings[max(index - 1, 0) : index + 1]
    if len(around) == 2 and (gap := around[1].time - around[0].time) <= max_gap:
        share = (seconds - around[0].time) / gap
        x1, y1, x2, y2 = (a + (b - a) * share for a, b in zip(around[0].box, around[1].box, strict=True))
        return x1, y1, x2, y2
    return next((sighting.box for sighting in around if abs(sighting.time - seconds) <= HOLD_SECONDS), None)
