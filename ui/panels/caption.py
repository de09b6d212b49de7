"""The caption as a post, with its notes and alternatives."""

from roadscribe.core import public as core
from roadscribe.ui.markup import html
from roadscribe.ui.state import State
from roadscribe.ui.wiring import Wiring


def build(wiring: Wiring) -> None:
    wiring.display("caption", render, select)
    wiring.action("another-take", lambda visitor, _: visitor.another_take())


def select(state: State) -> tuple[core.Caption | None, str]:
    caption = state.written.caption if state.written else None
    if state.jobs & {"open", "analyze", "write"}:
        return caption, "writing"
    if state.caption:
        return caption, "ready"
    return caption, "stopped" if state.scene else "empty"


def render(caption: core.Caption | None, phase: str) -> str:
    return html("caption", caption=caption, phase=phase)
