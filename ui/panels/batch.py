"""The results for several clips, most severe first."""

from functools import partial
from pathlib import Path

from roadscribe.core import public as core
from roadscribe.ui import work
from roadscribe.ui.jobs import batches, exports
from roadscribe.ui.markup import html
from roadscribe.ui.records import Pile
from roadscribe.ui.state import State
from roadscribe.ui.visitor import Visitor
from roadscribe.ui.wiring import Fields, Wiring


def build(wiring: Wiring) -> None:
    wiring.display("batch", render, select)
    wiring.action("open-row", lambda visitor, fields: visitor.open_row(fields["file"]))
    wiring.action("review", lambda visitor, _: batches.review(visitor))
    wiring.action("clear-batch", lambda visitor, _: batches.clear(visitor))
    wiring.action("download-results", _download)


def select(state: State) -> tuple[Pile | None, bool, bool, Path | None]:
    stale = state.pile is not None and state.pile.voice != state.voice
    return state.pile, "batch" in state.jobs, stale, state.footage.path if state.footage else None


def render(pile: Pile | None, busy: bool, stale: bool, opened: Path | None) -> str:
    return html("batch", pile=pile, busy=busy, stale=stale, opened=opened) if pile else ""


def _download(visitor: Visitor, _: Fields) -> None:
    pile = visitor.state.pile
    if not pile or not pile.batch:
        raise core.ExportError("There are no results to download yet.")
    exports.pack(visitor, "results", partial(work.zipped, pile.batch))
