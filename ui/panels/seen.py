"""The exact frames and legend that the vision model got."""

from roadscribe.ui.markup import html
from roadscribe.ui.state import Look
from roadscribe.ui.wiring import Wiring


def build(wiring: Wiring) -> None:
    wiring.display("seen", render, lambda s: (s.looks, s.scene is not None and not s.clip, s.playing is not None))


def render(looks: tuple[Look, ...], without_clip: bool, playable: bool) -> str:
    return html("seen", looks=looks, without_clip=without_clip, playable=playable)
