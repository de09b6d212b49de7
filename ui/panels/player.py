"""The overlay player and its grounding toggle."""

from dataclasses import dataclass
from pathlib import Path

import gradio as gr

from roadscribe.core import public as core
from roadscribe.ui.markup import html
from roadscribe.ui.state import Footage, State
from roadscribe.ui.visitor import Visitor
from roadscribe.ui.wiring import Values, Wiring
from roadscribe.ui.work import BUILT_IN

# The stylesheet keeps all but the first three under "More".
GROUNDINGS = {
    "auto": ("Auto", "Boxes a face where it is large enough, otherwise the whole person. Vehicles are boxed too."),
    "fvb": ("FVB", "Face visual boxes: faces and vehicles are boxed."),
    "pvb": ("PVB", "Person visual boxes: whole people and vehicles are boxed."),
    "ftc": ("FTC", "Face text coordinates: nothing is drawn, and the model is told where each face is."),
    "fvb+ftc": ("FVB+FTC", "Faces are boxed, and the model is told their coordinates too."),
    "pvb+ptc": ("PVB+PTC", "Whole people are boxed, and the model is told their coordinates too."),
    "none": ("None", "The model gets the bare frames."),
}


@dataclass(frozen=True)
class Screen:
    footage: Footage | None
    clip: core.Clip | None
    poster: Path | None
    video: Path | None
    descriptions: Path | None
    groundings: tuple[str, ...]
    # The clip that a loaded scene lacks.
    missing: str | None
    waiting: str | None


def build(wiring: Wiring) -> gr.Radio:
    wiring.display("player", render, lambda state: (screen_of(state),))
    with gr.Row(elem_id="grounding-row"):
        choices = [(label, name) for name, (label, _) in GROUNDINGS.items()]
        grounding = gr.Radio(choices, value="auto", label="Grounding", container=False, elem_id="grounding")
        gr.Checkbox(label="More", container=False, interactive=True, elem_id="more")
        beside = gr.Checkbox(label="FVB beside PVB", container=False, elem_id="beside", elem_classes="switch")
    wiring.display("grounding-note", render_note, lambda state: (state.grounding, state.side_by_side, state.scene))

    def show(visitor: Visitor, values: Values) -> Values | None:
        # Choosing a grounding is asking to see it.
        if values[grounding] != visitor.state.grounding and values[beside]:
            visitor.show(values[grounding], side_by_side=False)
            return {beside: False}
        visitor.show(values[grounding], values[beside])
        return None

    wiring.on([grounding.input, beside.input], show, [grounding, beside], [beside])
    return grounding


def screen_of(state: State) -> Screen:
    waiting = None
    if state.jobs & {"open", "analyze"}:
        waiting = "Watching the clip…"
    elif "draw" in state.jobs:
        waiting = "Drawing the boxes…"
    video, groundings = (state.overlays[state.playing], state.playing.groundings) if state.playing else (None, ())
    missing = state.scene.clip.path.name if state.scene and not state.clip else None
    return Screen(state.footage, state.clip, state.poster, video, state.descriptions, groundings, missing, waiting)


def render(screen: Screen) -> str:
    return html("player", screen=screen, built_in=BUILT_IN)


def render_note(grounding: str, side_by_side: bool, scene: core.Scene | None) -> str:
    on_faces = side_by_side or grounding.startswith("f")
    faceless = scene is not None and on_faces and not any(actor.faces for actor in scene.actors)
    meaning = "Face boxes on the left, person boxes on the right." if side_by_side else GROUNDINGS[grounding][1]
    searched = scene is not None and scene.models.get("faces") != "none"
    return html("grounding_note", meaning=meaning, faceless=faceless, searched=searched, side_by_side=side_by_side)
