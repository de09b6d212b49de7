"""Everyone and everything that was tracked: names, merging and splitting, and the reference photos."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import gradio as gr

from roadscribe.core import public as core
from roadscribe.ui.jobs import naming
from roadscribe.ui.markup import html
from roadscribe.ui.panels.source import seconds_in
from roadscribe.ui.records import Photo, Track, listed
from roadscribe.ui.state import State
from roadscribe.ui.visitor import Visitor
from roadscribe.ui.wiring import Fields, Values, Wiring, static

MAX_CANDIDATES = 18


@dataclass(frozen=True)
class Cast:
    scene: core.Scene | None
    thumbnails: Mapping[Track, Path]
    refused: frozenset[tuple[str, str]]
    mending: str | None
    # The merge or split that can be undone.
    mended: str | None
    playable: bool


@dataclass(frozen=True)
class Gallery:
    photos: Mapping[str, list[Photo]]
    problems: tuple[str, ...]
    # None until the photos have been compared with a clip.
    actors: tuple[core.Actor, ...] | None
    refused: frozenset[tuple[str, str]]
    busy: bool


def build(wiring: Wiring) -> None:
    with gr.Row(elem_id="cast"):
        wiring.display("people", render, lambda state: (cast_of(state),))
        with gr.Column(elem_id="photos"):
            static(html("photos"))
            with gr.Row(elem_id="photo-form"):
                longest = core.MAX_NAME_CHARACTERS
                name = gr.Textbox("", label="Who is in them", placeholder="e.g. Ada", max_lines=1, max_length=longest)
                # Not gr.Image, which would have Pillow parse a stranger's bytes in this process.
                picker = gr.UploadButton("Add photos", size="sm", file_count="multiple", elem_id="add-photos")
            wiring.display("gallery", render_gallery, lambda state: (gallery_of(state),))

    def added(visitor: Visitor, paths: list[Path], values: Values) -> Values:
        naming.add_photos(visitor, values[name] or "", paths)
        return {name: ""}

    wiring.typed(name)
    wiring.on_uploads(picker, added, [name], [name])
    wiring.action("remove-photos", lambda visitor, fields: naming.remove_photos(visitor, fields["name"]))
    wiring.action("rename", lambda visitor, fields: naming.rename(visitor, fields["actor"], fields["value"]))
    wiring.action("refuse", _refuse)
    wiring.action("mend", lambda visitor, fields: visitor.update(mending=fields["actor"] or None))
    wiring.action("merge", lambda visitor, fields: naming.merge(visitor, fields["actor"], fields["other"]))
    wiring.action("split", _split)
    wiring.action("undo-mend", lambda visitor, _: naming.undo_mend(visitor))


def cast_of(state: State) -> Cast:
    mended = state.undoable.summary if state.undoable else None
    return Cast(state.scene, state.thumbnails, state.refused, state.mending, mended, state.playing is not None)


def gallery_of(state: State) -> Gallery:
    actors = state.scene.actors if state.scene and state.clip and not state.unmatched else None
    return Gallery(state.gallery, state.photo_problems, actors, state.refused, bool(state.jobs & {"photos", "faces"}))


def render(cast: Cast) -> str:
    actors = listed(cast.scene) if cast.scene else []
    mending = next((actor for actor in actors if actor.id == cast.mending), None)
    candidates = list(islice(mergeable(cast.scene, mending), MAX_CANDIDATES)) if cast.scene and mending else []
    return html("people", cast=cast, actors=actors, candidates=candidates, longest=core.MAX_NAME_CHARACTERS)


def render_gallery(gallery: Gallery) -> str:
    return html("gallery", gallery=gallery)


def mergeable(scene: core.Scene, actor: core.Actor) -> Iterator[core.Actor]:
    """Those who could be the same road user, nearest in time first."""
    for other in sorted(listed(scene), key=lambda one: max(one.start - actor.end, actor.start - one.end)):
        with suppress(core.SceneError):
            scene.merge(actor.id, other.id)
            yield other


def _refuse(visitor: Visitor, fields: Fields) -> None:
    actor = visitor.scene.actor(fields["actor"])
    for name in actor.suggestions:
        naming.refuse(visitor, actor.id, name)


def _split(visitor: Visitor, fields: Fields) -> None:
    naming.split(visitor, fields["actor"], seconds_in(fields["at"]) or 0.0)
