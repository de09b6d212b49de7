"""The tone asked for against the tone measured in the caption, and the models that ran."""

from dataclasses import dataclass

from roadscribe.core import public as core
from roadscribe.ui.markup import html
from roadscribe.ui.wiring import Wiring


@dataclass(frozen=True)
class Measure:
    name: str
    asked: float
    measured: float
    top: float = 1


def build(wiring: Wiring) -> None:
    wiring.display("measures", render, lambda state: (state.written.caption if state.written else None,))


def measures_of(caption: core.Caption) -> list[Measure]:
    asked, read = caption.tone, caption.measured
    return [
        *(Measure(name, value, read.personality.get(name, 0)) for name, value in asked.personality.items()),
        *(Measure(name, value, read.style.get(name, 0)) for name, value in asked.style.items()),
        Measure("informativeness", asked.informativeness, read.informativeness),
        Measure("words", asked.words, read.words, core.MAX_WORDS),
    ]


def render(caption: core.Caption | None) -> str:
    return html("measures", measures=measures_of(caption), models=caption.models) if caption else ""
