"""All that one visitor's page shows. Every change makes a new State, so the page never sees half of one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from roadscribe.core import public as core

FIRST_PRESET = "safety advisory"
SIDE_BY_SIDE = ("fvb", "pvb")


@dataclass(frozen=True)
class Footage:
    """The visitor's video. `path` is None while an example is being fetched."""

    title: str
    path: Path | None = None
    credit: str | None = None
    example: str | None = None
    trim: tuple[float, float | None] = (0.0, None)


@dataclass(frozen=True)
class Overlay:
    """What decides an overlay's picture."""

    groundings: tuple[str, ...]
    names: tuple[str | None, ...]


@dataclass(frozen=True)
class Order:
    """What decides a caption."""

    facts: tuple[str, ...]
    details: tuple[str | None, ...]
    tone: core.Tone
    seed: int


@dataclass(frozen=True)
class Written:
    order: Order
    caption: core.Caption


@dataclass(frozen=True)
class Look:
    """One look of the vision model: its frames by time, and their legend."""

    grounding: str
    frames: tuple[tuple[float, Path], ...]
    legend: str


@dataclass(frozen=True)
class State:
    tone: core.Tone = core.PRESETS[FIRST_PRESET]
    seed: int = 0
    grounding: str = "auto"
    side_by_side: bool = False

    footage: Footage | None = None
    # Only ever opened from the visitor's own footage. None beside a scene means captions only.
    clip: core.Clip | None = None
    poster: Path | None = None
    scene: core.Scene | None = None
    overlays: Mapping[Overlay, Path] = field(default_factory=dict)
    playing: Overlay | None = None
    looks: tuple[Look, ...] = ()

    written: Written | None = None
    # Those of the caption being written, or else of the last one.
    drafts: tuple[core.Draft, ...] = ()
    event_captions: Mapping[int, Written] = field(default_factory=dict)

    problem: str | None = None
    # The worker's job names, and the progress of the one that runs.
    jobs: frozenset[str] = frozenset()
    progress: core.Progress | None = None

    @property
    def order(self) -> Order | None:
        if not self.scene:
            return None
        details = (self.scene.place, self.scene.date, *(actor.name for actor in self.scene.actors if actor.name))
        return Order(tuple(fact.text for fact in self.scene.facts), details, self.tone, self.seed)

    @property
    def wanted_overlay(self) -> Overlay | None:
        if not self.scene or not self.clip:
            return None
        groundings = SIDE_BY_SIDE if self.side_by_side else (self.grounding,)
        return Overlay(groundings, tuple(actor.name for actor in self.scene.actors))

    @property
    def unfinished(self) -> bool:
        """Whether anything that the controls ask for is still missing."""
        if not self.scene:
            return self.footage is not None
        looked = not self.clip or bool(self.looks and self.looks[0].grounding == self.grounding)
        return not (
            looked and self.playing == self.wanted_overlay and self.written and self.written.order == self.order
        )

    def without_scene(self, footage: Footage | None) -> "State":
        """The controls stay as they are for the next clip."""
        return State(self.tone, self.seed, self.grounding, self.side_by_side, footage)
