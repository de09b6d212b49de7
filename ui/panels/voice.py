"""The tone controls, and the three ways to set them all at once: a preset, a preset file and a pasted post."""

from dataclasses import replace
from pathlib import Path

import gradio as gr
from gradio.blocks import Block

from roadscribe.core import public as core
from roadscribe.ui.markup import html
from roadscribe.ui.panels.mixer import STEP, Mixer
from roadscribe.ui.state import FIRST_PRESET
from roadscribe.ui.visitor import Visitor
from roadscribe.ui.wiring import UNLISTED, Values, Wiring, static

SWITCHES = {"hashtags": "Hashtags", "emojis": "Emoji", "first_person": "First person"}
DETAILS = {"mentions": ("Mentions", "@roads"), "place": ("Place", "Leeds"), "date": ("Date", "3 May")}


class Controls:
    def __init__(self, first: core.Tone) -> None:
        traits = [(core.TRAITS[name], name) for name in dict.fromkeys([*core.COMMON_TRAITS, *core.TRAITS])]
        styles = [(name.capitalize(), name) for name in core.STYLES]
        with gr.Column(elem_classes="section"):
            self.personality = Mixer("Personality", traits, first.personality)
        with gr.Column(elem_classes="section"):
            self.style = Mixer("Writing style", styles, first.style)
        with gr.Column(elem_classes="section"):
            self.amounts = {
                "informativeness": _amount("Informativeness", first.informativeness, (0, 1), STEP),
                "words": _amount("Length in words", first.words, (core.MIN_WORDS, core.MAX_WORDS), 1),
            }
        with gr.Column(elem_classes="section"):
            with gr.Row(elem_id="switches"):
                self.switches = {
                    name: gr.Checkbox(getattr(first, name), label=label, container=False, elem_classes="switch")
                    for name, label in SWITCHES.items()
                }
            with gr.Row(elem_id="details"):
                self.details = {
                    name: gr.Textbox("", label=label, placeholder=f"e.g. {example}", max_lines=1, min_width=80)
                    for name, (label, example) in DETAILS.items()
                }
        self._plain: dict[str, Block] = {**self.amounts, **self.switches, **self.details}
        self.blocks = [*self.personality.blocks, *self.style.blocks, *self._plain.values()]

    def changed(self, visitor: Visitor, values: Values) -> Values:
        personality, personality_updates = self.personality.read(values)
        style, style_updates = self.style.read(values)
        try:
            plain = {name: values[block] for name, block in self._plain.items()}
            visitor.set_tone(core.Tone(personality, style, **plain))
        except core.ToneError as error:  # A new choice still gets its slider.
            visitor.update(problem=str(error))
        return personality_updates | style_updates

    def set(self, visitor: Visitor, tone: core.Tone) -> Values:
        """Ask for this voice. Handles, place and date belong to the clip, and stay unless the tone has its own."""
        now = visitor.state.tone
        tone = replace(tone, **{name: getattr(tone, name) or getattr(now, name) for name in DETAILS})
        visitor.set_tone(tone)
        shown: Values = {block: getattr(tone, name) for name, block in self._plain.items()}
        shown |= {self.details["place"]: tone.place or "", self.details["date"]: tone.date or ""}
        shown[self.details["mentions"]] = " ".join(tone.mentions)
        return shown | self.personality.show(tone.personality) | self.style.show(tone.style)


def build(wiring: Wiring) -> None:
    with gr.Row(elem_id="voice-head"):
        static(html("heading", title="Voice"))
        save = gr.Button("Save preset", size="sm", elem_classes="quiet")
        load = gr.UploadButton("Load preset", size="sm", file_types=[".json"], elem_classes="quiet")
    names = [(name.capitalize(), name) for name in core.PRESETS]
    presets = gr.Radio(names, value=FIRST_PRESET, label="Presets", container=False, elem_id="presets")
    controls = Controls(core.PRESETS[FIRST_PRESET])
    with gr.Accordion("Match this post", open=False, elem_id="match"):
        hint = "Paste a post whose voice you like."
        post = gr.Textbox("", label="Post to match", show_label=False, placeholder=hint, lines=3, max_lines=6)
        match = gr.Button("Set the controls from it", size="sm")
    wiring.typed(post, *controls.details.values())

    def with_preset(visitor: Visitor, updates: Values) -> Values:
        return {**updates, presets: preset_of(visitor.state.tone)}

    def changed(visitor: Visitor, values: Values) -> Values:
        return with_preset(visitor, controls.changed(visitor, values))

    def chosen(visitor: Visitor, values: Values) -> Values | None:
        return controls.set(visitor, core.PRESETS[values[presets]]) if values[presets] else None

    def matched(visitor: Visitor, values: Values) -> Values:
        return with_preset(visitor, controls.set(visitor, core.read_tone(values[post] or "").as_tone()))

    def loaded(visitor: Visitor, path: Path) -> Values:
        try:
            return with_preset(visitor, controls.set(visitor, core.load_preset(path)))
        finally:
            visitor.files.forget(path)

    # Not each slider's own `release`: it misses the keyboard, and sends a typed number before limiting it.
    triggers = [wiring.bridge.release]
    triggers += [control.input for control in (controls.personality.picker, controls.style.picker)]
    triggers += [switch.input for switch in controls.switches.values()]
    triggers += [trigger for box in controls.details.values() for trigger in (box.submit, box.blur)]
    everything = [*controls.blocks, presets]
    wiring.on(triggers, changed, controls.blocks, everything)
    for setter in (
        wiring.on([presets.input], chosen, [presets], controls.blocks),
        wiring.on([match.click], matched, [post], everything),
        wiring.on_upload(load, loaded, everything),
    ):
        # These can cross with a change of one control, so the controls are read once more and have the last word.
        setter.then(None, js="() => { roadscribe.release() }", **UNLISTED)
    wiring.on_download(save, lambda visitor: core.save_preset(visitor.state.tone, visitor.files.new("preset.json")))


def preset_of(tone: core.Tone) -> str | None:
    voice = replace(tone, mentions=(), place=None, date=None)
    return next((name for name, preset in core.PRESETS.items() if preset == voice), None)


def _amount(label: str, value: float, limits: tuple[int, int], step: float) -> gr.Slider:
    return gr.Slider(*limits, value=value, step=step, label=label, buttons=[], elem_classes=["level", "amount"])
