"""A picker with an intensity slider for each choice."""

from collections.abc import Mapping, Sequence
from typing import Any

import gradio as gr

from roadscribe.core import public as core
from roadscribe.ui.wiring import Values

FIRST_INTENSITY = 0.7
STEP = 0.05


class Mixer:
    """A choice keeps its slider for as long as it is chosen, so no value can pass to a neighbour."""

    def __init__(self, label: str, choices: Sequence[tuple[str, str]], first: Mapping[str, float]) -> None:
        seats = _seated(first)
        self.picker = gr.Dropdown(
            list(choices),
            value=list(first),
            multiselect=True,
            max_choices=core.MAX_CHOICES,
            label=label,
            elem_id=label.lower().replace(" ", "-"),
            elem_classes="picker",
        )
        self.sliders = [
            gr.Slider(0, 1, step=STEP, buttons=[], elem_classes="level", **_slider(name, first)) for name in seats
        ]
        # The name on each slider, or None.
        self.seats = gr.State(seats)
        self.blocks = [self.picker, self.seats, *self.sliders]

    def read(self, values: Values) -> tuple[dict[str, float], Values]:
        """The intensities asked for, and the updates that give new choices their sliders."""
        picked, before = values[self.picker] or [], values[self.seats]
        known = {name: values[slider] for name, slider in zip(before, self.sliders, strict=True)}
        asked = {name: known.get(name, FIRST_INTENSITY) for name in picked}
        newcomers = (name for name in picked if name not in before)
        seats = [name if name in picked else next(newcomers, None) for name in before]
        moved = zip(self.sliders, before, seats, strict=True)
        updates: Values = {slider: gr.update(**_slider(new, asked)) for slider, old, new in moved if old != new}
        return asked, {**updates, self.seats: seats} if updates else {}

    def show(self, intensities: Mapping[str, float]) -> Values:
        seats = _seated(intensities)
        seated = zip(self.sliders, seats, strict=True)
        updates: Values = {slider: gr.update(**_slider(name, intensities)) for slider, name in seated}
        return {**updates, self.picker: list(intensities), self.seats: seats}


def _seated(intensities: Mapping[str, float]) -> list[str | None]:
    return [*intensities, *[None] * (core.MAX_CHOICES - len(intensities))]


def _slider(name: str | None, intensities: Mapping[str, float]) -> dict[str, Any]:
    if name is None:
        return {"visible": False, "value": FIRST_INTENSITY}
    return {"visible": True, "value": intensities[name], "label": name.capitalize()}
