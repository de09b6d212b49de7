"""What a State holds of the first look, people, questions, exports and batches."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from roadscribe.core import public as core

# Half an hour of traffic has thousands.
MAX_LISTED = 200

# An actor's id, start, end and sightings: the same under a new name, and another after a merge or a split.
Track = tuple[str, float, float, int]


def track_of(actor: core.Actor) -> Track:
    return actor.id, actor.start, actor.end, len(actor.track)


def listed(scene: core.Scene) -> list[core.Actor]:
    """People first. If some must go, those with a name or a part in an event stay, then the longest in view."""
    involved = {actor.id for event in scene.events for actor in (event.actor, event.other) if actor}
    ranked = sorted(scene.actors, key=lambda a: (not (a.name or a.suggestions or a.id in involved), a.start - a.end))
    return sorted(ranked[:MAX_LISTED], key=lambda actor: ("PAV".index(actor.id[0]), int(actor.id[1:])))


@dataclass(frozen=True)
class Guess:
    """The first look: each shot's steps so far."""

    seed: int = 0
    shots: Mapping[int, tuple[core.Glimpse, ...]] = field(default_factory=dict)
    problem: str | None = None


@dataclass(frozen=True)
class Photo:
    name: str
    path: Path
    # Whether it is known to show one face.
    checked: bool = False


@dataclass(frozen=True)
class Mend:
    summary: str
    before: core.Scene
    after: core.Scene


@dataclass(frozen=True)
class Still:
    """The frame in which an answer points someone out. The box is in the clip's pixels."""

    path: Path
    time: float
    box: tuple[float, float, float, float]


@dataclass(frozen=True)
class Exchange:
    question: str
    so_far: str = ""
    answer: core.Answer | None = None
    still: Still | None = None
    problem: str | None = None


@dataclass(frozen=True)
class Posting:
    """The choices for a clip to post. A new clip starts from these again, so blur is never left off unawares."""

    format: str = "mp4"
    span: Literal["event", "whole"] = "event"
    boxes: str = "none"
    caption: bool = True
    sound: bool = True
    blur: bool = True
    kept: frozenset[Track] = frozenset()


@dataclass(frozen=True)
class Post:
    path: Path
    size: int
    posting: Posting
    recipe: object


@dataclass(frozen=True)
class Pile:
    """The clips of a batch, and its results so far."""

    clips: tuple[Path, ...]
    out: Path
    voice: tuple[core.Tone, str] | None = None
    batch: core.Batch | None = None
    finished: bool = False

    @property
    def rows(self) -> tuple[core.Row, ...]:
        return self.batch.rows if self.batch else ()
