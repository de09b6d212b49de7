"""Questions about the clip, and their answers, newest first."""

from dataclasses import dataclass

from roadscribe.core import public as core
from roadscribe.ui.jobs.questions import ask
from roadscribe.ui.markup import html
from roadscribe.ui.records import Exchange, track_of
from roadscribe.ui.state import State
from roadscribe.ui.wiring import Wiring


@dataclass(frozen=True)
class Reply:
    exchange: Exchange
    text: str
    # The actor as they are now, unless a merge or a split has ended their track.
    actor: core.Actor | None


def build(wiring: Wiring) -> None:
    wiring.display("ask", render, select)
    wiring.action("ask", lambda visitor, fields: ask(visitor, fields["question"]))


def select(state: State) -> tuple[core.Scene | None, bool, tuple[Exchange, ...], bool, bool]:
    return state.scene, bool(state.clip), state.exchanges, "ask" in state.jobs, state.playing is not None


def render(
    scene: core.Scene | None, has_clip: bool, exchanges: tuple[Exchange, ...], busy: bool, playable: bool
) -> str:
    replies = [reply_to(exchange, scene) for exchange in exchanges] if scene else []
    words = {"UNIDENTIFIED": core.UNIDENTIFIED, "NOBODY": core.NOBODY}
    limits = {"longest_question": core.MAX_QUESTION_CHARACTERS, "longest_name": core.MAX_NAME_CHARACTERS}
    shown = {"scene": scene, "has_clip": has_clip, "replies": replies, "busy": busy, "playable": playable}
    return html("ask", examples=examples(scene) if scene else [], **shown, **words, **limits)


def reply_to(exchange: Exchange, scene: core.Scene) -> Reply:
    """A "who" answer is about a track, so it follows that track's name."""
    answer = exchange.answer
    if not answer or not answer.actor:
        return Reply(exchange, answer.text if answer else exchange.so_far, None)
    actor = next((one for one in scene.actors if track_of(one) == track_of(answer.actor)), None)
    return Reply(exchange, (actor.name or core.UNIDENTIFIED) if actor and answer.method else answer.text, actor)


def examples(scene: core.Scene) -> list[str]:
    """Questions that suit who is in the clip."""
    people = sorted((one for one in scene.actors if one.id[0] == "P"), key=lambda one: (not one.name, -len(one.track)))
    questions = []
    if people:
        questions += ["Who is closest to the camera?", "Who is on the left?" if people[1:] else "Who wears a hat?"]
        questions.append(f"What is {people[0].name or people[0].id} wearing?")
    if any(one.id[0] == "V" for one in scene.actors):
        questions.append("Which vehicle is closest to the camera?")
    return [*questions, "What is the weather like?"]
