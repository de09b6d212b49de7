"""The events in time order. Each seeks the player, and can have a caption of its own."""

from collections.abc import Mapping

from roadscribe.core import public as core
from roadscribe.ui.jobs.captions import caption_events
from roadscribe.ui.markup import html
from roadscribe.ui.state import Order, Written
from roadscribe.ui.visitor import Visitor
from roadscribe.ui.wiring import Fields, Wiring


def build(wiring: Wiring) -> None:
    wiring.display("timeline", render, lambda s: (s.scene, s.event_captions, s.order, s.jobs, s.playing is not None))
    wiring.action("caption-event", lambda visitor, fields: caption_events(visitor, [int(fields["number"])]))
    wiring.action("caption-events", _caption_all)


def render(
    scene: core.Scene | None, captions: Mapping[int, Written], order: Order | None, jobs: frozenset[str], playable: bool
) -> str:
    events = _in_time_order(scene) if scene else []
    return html("timeline", scene=scene, events=events, captions=captions, order=order, jobs=jobs, playable=playable)


def _in_time_order(scene: core.Scene) -> list[tuple[int, core.Event]]:
    return sorted(enumerate(scene.events), key=lambda numbered: numbered[1].peak)


def _caption_all(visitor: Visitor, _: Fields) -> None:
    caption_events(visitor, [number for number, _ in _in_time_order(visitor.scene)])
