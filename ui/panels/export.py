"""The clip to post with its choices, and the documents."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from roadscribe.core import public as core
from roadscribe.ui.jobs import exports
from roadscribe.ui.markup import html
from roadscribe.ui.records import Post, Posting, Track, listed, track_of
from roadscribe.ui.state import State
from roadscribe.ui.visitor import Visitor
from roadscribe.ui.wiring import Fields, Wiring

CHOICES = {
    "format": {"mp4": "MP4", "gif": "GIF"},
    "span": {"event": "Key moment", "whole": "Whole clip"},
    "boxes": {"none": "None", "auto": "Auto", "fvb": "FVB", "pvb": "PVB", "beside": "FVB beside PVB"},
}
SWITCHES = ("caption", "sound", "blur")


@dataclass(frozen=True)
class Bench:
    scene: core.Scene | None
    has_clip: bool
    thumbnails: Mapping[Track, Path]
    posting: Posting
    post: Post | None
    stale: bool
    jobs: frozenset[str]


def build(wiring: Wiring) -> None:
    wiring.display("export", render, lambda state: (bench_of(state),))
    wiring.action("posting", _choose)
    wiring.action("keep", _keep)
    wiring.action("make-clip", lambda visitor, _: exports.make_clip(visitor))
    wiring.action("document", lambda visitor, fields: exports.make_document(visitor, fields["kind"]))


def bench_of(state: State) -> Bench:
    stale = state.post is not None and state.post.recipe != state.recipe
    return Bench(state.scene, bool(state.clip), state.thumbnails, state.posting, state.post, stale, state.jobs)


def render(bench: Bench) -> str:
    people = [actor for actor in listed(bench.scene) if actor.id[0] == "P"] if bench.scene else []
    span = core.export_span(bench.scene, bench.posting.span) if bench.scene else None
    return html("export", bench=bench, choices=CHOICES, people=people, span=span)


def _choose(visitor: Visitor, fields: Fields) -> None:
    name, value = fields["name"], fields["value"]
    if name not in SWITCHES and value not in CHOICES.get(name, ()):
        raise core.ExportError("That is not one of the choices for a clip.")
    chosen: dict[str, object] = {name: value != "off" if name in SWITCHES else value}
    visitor.update(posting=replace(visitor.state.posting, **chosen))  # type: ignore[arg-type]


def _keep(visitor: Visitor, fields: Fields) -> None:
    """By track, so that the choice never passes to whoever is merged in."""
    posting, track = visitor.state.posting, {track_of(visitor.scene.actor(fields["actor"]))}
    kept = posting.kept | track if fields["value"] == "on" else posting.kept - track
    visitor.update(posting=replace(posting, kept=kept))
