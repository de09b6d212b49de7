"""Lays the panels out."""

import gradio as gr

from roadscribe.core import public as core
from roadscribe.ui.panels import (
    ask,
    backends,
    batch,
    caption,
    drafts,
    export,
    facts,
    first_look,
    footer,
    measures,
    people,
    player,
    seen,
    source,
    status,
    timeline,
    voice,
)
from roadscribe.ui.preparation import Preparation
from roadscribe.ui.visitors import Visitors
from roadscribe.ui.wiring import Wiring


def build_page(visitors: Visitors, preparation: Preparation, settings: core.Settings) -> gr.Blocks:
    page = gr.Blocks(title="Roadscribe", fill_width=True, analytics_enabled=False)
    with page:
        wiring = Wiring(visitors, preparation)
        status.build(wiring)
        backends.build_notice(wiring, settings)
        batch.build(wiring)
        with gr.Row(elem_id="desk"):
            with gr.Column(elem_id="clip-side"):
                with gr.Column(elem_classes="card"):
                    grounding = player.build(wiring)
                first_look.build(wiring)
                timeline.build(wiring)
            with gr.Column(elem_id="source", elem_classes="card"):
                source.build(wiring, settings)
            with gr.Column(elem_id="voice", elem_classes="card"):
                voice.build(wiring)
                backends.build_writers(wiring, settings)
            with gr.Column(elem_id="words-side"):
                caption.build(wiring)
                drafts.build(wiring)
                measures.build(wiring)
            with gr.Tabs(elem_id="tabs", elem_classes="card"):
                with gr.Tab("Facts"):
                    facts.build(wiring, grounding)
                with gr.Tab("People"):
                    people.build(wiring)
                with gr.Tab("Ask"):
                    ask.build(wiring)
                with gr.Tab("Export"):
                    export.build(wiring)
                with gr.Tab("What the model saw"):
                    seen.build(wiring)
        footer.build(wiring, settings)
        wiring.connect(page)
    return page
