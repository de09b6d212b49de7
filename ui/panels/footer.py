"""How long a visitor's data is kept, the button that deletes it, and the page's own source."""

from functools import partial
from pathlib import Path

from roadscribe.core import public as core
from roadscribe.ui.jobs import exports
from roadscribe.ui.markup import html
from roadscribe.ui.state import State
from roadscribe.ui.wiring import Wiring


def build(wiring: Wiring, settings: core.Settings) -> None:
    wiring.display("footer", partial(render, settings), select)
    wiring.action("source", lambda visitor, _: exports.pack(visitor, "source", exports.source_code))


def select(state: State) -> tuple[bool, tuple[Path, ...]]:
    return state.deleted and not (state.pile or state.photos), state.downloads


def render(settings: core.Settings, deleted: bool, downloads: tuple[Path, ...]) -> str:
    return html("footer", settings=settings, deleted=deleted, downloads=downloads)
