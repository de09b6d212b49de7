"""The top bar: what is running, Stop, and what went wrong."""

from roadscribe.core import public as core
from roadscribe.ui.markup import html
from roadscribe.ui.state import State
from roadscribe.ui.wiring import Wiring


def build(wiring: Wiring) -> None:
    def select(state: State) -> tuple[core.Progress | None, core.Progress | None, bool, str | None, str | None]:
        # A caption proves that the models did load in the end.
        failure = None if state.written else wiring.preparation.problem
        return state.progress, wiring.preparation.progress, state.unfinished, state.problem, failure

    wiring.display("status", render, select)
    wiring.action("stop", lambda visitor, _: visitor.stop())
    wiring.action("carry-on", lambda visitor, _: visitor.carry_on())
    wiring.action("dismiss", lambda visitor, _: visitor.update(problem=None))


def render(
    working: core.Progress | None,
    loading: core.Progress | None,
    unfinished: bool,
    problem: str | None,
    failure: str | None,
) -> str:
    return html("status", working=working, loading=loading, unfinished=unfinished, problem=problem, failure=failure)
