"""All that one visitor's page shows. Every change makes a new State, so the page never sees half of one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from roadscribe.core import public as core
from roadscribe.ui.records import Exchange, Guess, Mend, Photo, Pile, Post, Posting, Track, track_of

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
    # The scene of the trim before, whose edits this one's takes over.
    earlier: core.Scene | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Overlay:
    """What decides an overlay's picture."""

    groundings: tuple[str, ...]
    names: tuple[str | None, ...]
    tracks: tuple[Track, ...]


@dataclass(frozen=True)
class Order:
    """What decides a caption."""

    facts: tuple[str, ...]
    details: tuple[str | None, ...]
    tone: core.Tone
    seed: int
    writer: str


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
    writer: str = "auto"

    pile: Pile | None = None
    photos: tuple[Photo, ...] = ()
    photo_problems: tuple[str, ...] = ()

    footage: Footage | None = None
    # Only ever opened from the visitor's own footage. None beside a scene means captions only.
    clip: core.Clip | None = None
    poster: Path | None = None
    scene: core.Scene | None = None
    overlays: Mapping[Overlay, Path] = field(default_factory=dict)
    playing: Overlay | None = None
    looks: tuple[Look, ...] = ()
    descriptions: Path | None = None
    guess: Guess = field(default_factory=Guess)

    thumbnails: Mapping[Track, Path] = field(default_factory=dict)
    # The photos that this scene's faces have been compared with.
    matched: tuple[Photo, ...] = ()
    # Pairs of an actor's id and a name that the visitor turned down.
    refused: frozenset[tuple[str, str]] = frozenset()
    # The id of the actor whose merge and split controls are open.
    mending: str | None = None
    mended: Mend | None = None
    # Newest first.
    exchanges: tuple[Exchange, ...] = ()

    written: Written | None = None
    # Those of the caption being written, or else of the last one.
    drafts: tuple[core.Draft, ...] = ()
    event_captions: Mapping[int, Written] = field(default_factory=dict)

    posting: Posting = field(default_factory=Posting)
    post: Post | None = None
    downloads: tuple[Path, ...] = ()

    deleted: bool = False
    problem: str | None = None
    # The worker's job names, and the progress of the one that runs.
    jobs: frozenset[str] = frozenset()
    progress: core.Progress | None = None

    @property
    def order(self) -> Order | None:
        if not self.scene:
            return None
        details = (self.scene.place, self.scene.date, *(actor.name for actor in self.scene.actors if actor.name))
        return Order(tuple(fact.text for fact in self.scene.facts), details, self.tone, self.seed, self.writer)

    @property
    def caption(self) -> core.Caption | None:
        """None while the last one is out of date."""
        return self.written.caption if self.written and self.written.order == self.order else None

    @property
    def voice(self) -> tuple[core.Tone, str]:
        return self.tone, self.writer

    @property
    def recipe(self) -> object:
        """What decides a clip to post."""
        overlay = self.wanted_overlay
        return self.posting, self.posting.caption and self.order, overlay and (overlay.names, overlay.tracks)

    @property
    def gallery(self) -> dict[str, list[Photo]]:
        return {one.name: [photo for photo in self.photos if photo.name == one.name] for one in self.photos}

    @property
    def unmatched(self) -> bool:
        return bool(self.scene and self.clip) and self.matched != self.photos

    @property
    def undoable(self) -> Mend | None:
        """The last merge or split, until another edit follows it."""
        return self.mended if self.mended and self.mended.after is self.scene else None

    @property
    def wanted_overlay(self) -> Overlay | None:
        if not self.scene or not self.clip:
            return None
        groundings = SIDE_BY_SIDE if self.side_by_side else (self.grounding,)
        actors = self.scene.actors
        return Overlay(groundings, tuple(actor.name for actor in actors), tuple(map(track_of, actors)))

    @property
    def unfinished(self) -> bool:
        """Whether anything that the controls ask for is still missing."""
        if (self.pile and not self.pile.finished) or self.unmatched or not all(one.checked for one in self.photos):
            return True
        if not self.scene:
            return self.footage is not None
        looked = not self.clip or bool(self.looks and self.looks[0].grounding == self.grounding)
        return not (looked and self.playing == self.wanted_overlay and self.caption)

    def without_scene(self, footage: Footage | None) -> "State":
        """The controls, the batch and the photos stay as they are for the next clip."""
        controls = self.tone, self.seed, self.grounding, self.side_by_side, self.writer
        return State(*controls, self.pile, self.photos, self.photo_problems, footage)
