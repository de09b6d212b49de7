"""The fact sheet: correct, drop and add facts, and save or load the scene."""

from collections.abc import Callable
from pathlib import Path

import gradio as gr

from roadscribe.core import public as core
from roadscribe.ui.jobs.editing import edit
from roadscribe.ui.jobs.exports import named_after
from roadscribe.ui.markup import html
from roadscribe.ui.visitor import Visitor
from roadscribe.ui.wiring import Fields, Values, Wiring
from roadscribe.ui.work import portable

EDITS: dict[str, Callable[[core.Scene, Fields], core.Scene]] = {
    "correct": lambda scene, fields: scene.correct(fields["key"], fields["value"]),
    "drop": lambda scene, fields: scene.drop(fields["key"]),
    "restore": lambda scene, _: scene.restore(),
    "note": lambda scene, fields: scene.add(fields["note"]),
    "place": lambda scene, fields: scene.with_details(place=fields["value"]),
    "date": lambda scene, fields: scene.with_details(date=fields["value"]),
    "role": lambda scene, fields: scene.with_details(role=fields["value"]),
}


def build(wiring: Wiring, grounding: gr.Radio) -> None:
    wiring.display("facts", render, lambda state: (state.scene, state.playing is not None))
    with gr.Row(elem_id="scene-files"):
        save = gr.Button("Download scene (JSON)", size="sm")
        load = gr.UploadButton("Load a scene", size="sm", file_types=[".json"])

    def loaded(visitor: Visitor, path: Path) -> Values:
        try:
            visitor.load_scene(path)
        finally:
            visitor.files.forget(path)
        return {grounding: visitor.state.grounding}

    for name in EDITS:
        wiring.action(name, _edit)
    wiring.on_upload(load, loaded, [grounding])
    wiring.on_download(save, _save)


def render(scene: core.Scene | None, playable: bool) -> str:
    return html("facts", scene=scene, playable=playable, roles=core.ROLES)


def _edit(visitor: Visitor, fields: Fields) -> None:
    edit(visitor, lambda scene: EDITS[fields["act"]](scene, fields))


def _save(visitor: Visitor) -> Path:
    return portable(visitor.scene).save(visitor.files.new(named_after(visitor.scene, ".scene.json")))
