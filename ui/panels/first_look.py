"""The first look: a rough sentence for each shot, emerging from noise while the analysis runs."""

from roadscribe.core import public as core
from roadscribe.ui.markup import html
from roadscribe.ui.records import Guess
from roadscribe.ui.visitor import Visitor
from roadscribe.ui.wiring import Fields, Wiring


def build(wiring: Wiring) -> None:
    wiring.display("glance", render, lambda s: (s.guess, bool(s.clip), "glance" in s.jobs, s.playing is not None))
    wiring.action("glance", _sample)


def render(guess: Guess, has_clip: bool, busy: bool, playable: bool) -> str:
    return html("glance", guess=guess, busy=busy, playable=playable) if has_clip else ""


def _sample(visitor: Visitor, _: Fields) -> None:
    clip, guess = visitor.state.clip, visitor.state.guess
    if not clip:
        raise core.ClipError("There is no clip to look at yet.")
    visitor.first_look.take(clip, guess.seed + bool(guess.shots))
