"""Everyone and everything that was tracked, each with a name box."""

from roadscribe.core import public as core
from roadscribe.ui.markup import html
from roadscribe.ui.visitor import Visitor
from roadscribe.ui.wiring import Fields, Wiring

# Half an hour of traffic has thousands.
MAX_LISTED = 200


def build(wiring: Wiring) -> None:
    wiring.display("people", render, lambda state: (state.scene, state.playing is not None))
    wiring.action("rename", _rename)


def listed(scene: core.Scene) -> list[core.Actor]:
    """People first. If some must go, those with a name or a part in an event stay, then the longest in view."""
    involved = {actor.id for event in scene.events for actor in (event.actor, event.other) if actor}
    ranked = sorted(scene.actors, key=lambda a: (not a.name and a.id not in involved, a.start - a.end))
    return sorted(ranked[:MAX_LISTED], key=lambda actor: ("PAV".index(actor.id[0]), int(actor.id[1:])))


def render(scene: core.Scene | None, playable: bool) -> str:
    return html("people", scene=scene, actors=listed(scene) if scene else [], playable=playable)


def _rename(visitor: Visitor, fields: Fields) -> None:
    visitor.edit(lambda scene: scene.rename(fields["actor"], fields["value"]))
