"""What goes to a model server, and the choice of writer where there is a large one."""

from functools import cache, partial

from roadscribe.core import public as core
from roadscribe.ui.markup import html
from roadscribe.ui.visitor import Visitor
from roadscribe.ui.wiring import Fields, Wiring

WRITERS = ("small", "large")


def build_notice(wiring: Wiring, settings: core.Settings) -> None:
    """A server's notice is on the page from its first byte, before anything can be uploaded."""
    offer = core.backends() if settings.server_url else None
    wiring.display("notice", partial(render_notice, offer), lambda _: ())


def build_writers(wiring: Wiring, settings: core.Settings) -> None:
    ask_once, preparation = cache(core.backends), wiring.preparation

    def offer() -> core.Backends | None:
        # Finding a GPU imports torch, which the page's start must not wait for.
        return ask_once() if settings.server_url or not (preparation.progress or preparation.problem) else None

    render = partial(render_writers, quota=settings.zero_gpu)
    wiring.display("writers", render, lambda state: (offer(), state.writer))
    wiring.action("writer", _choose)


def render_notice(offer: core.Backends | None) -> str:
    return html("notice", offer=offer) if offer and offer.notice else ""


def render_writers(offer: core.Backends | None, writer: str, quota: bool = False) -> str:
    if not offer or not offer.large_writer:
        return ""
    chosen = offer.default_writer if writer == "auto" else writer
    return html("writers", offer=offer, writers=WRITERS, chosen=chosen, quota=quota)


def _choose(visitor: Visitor, fields: Fields) -> None:
    if fields["value"] not in WRITERS:
        raise core.ToneError("The writer must be small or large.")
    visitor.set_writer(fields["value"])
