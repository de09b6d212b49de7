"""The chain of drafts as numbered steps, each with its new words marked."""

import difflib
import string
from dataclasses import dataclass

from roadscribe.core import public as core
from roadscribe.ui.markup import html
from roadscribe.ui.state import State
from roadscribe.ui.wiring import Wiring

TITLES = {"event": "Key event", "style": "Style draft", "personality": "Personality draft"}


@dataclass(frozen=True)
class Step:
    title: str
    # Runs of words, each with whether it is new since the step before. None until the step begins.
    runs: list[tuple[str, bool]] | None
    active: bool


def build(wiring: Wiring) -> None:
    wiring.display("drafts", render, select)


def select(state: State) -> tuple[tuple[core.Draft, ...], bool, str | None]:
    reason = state.caption.reason if state.caption else None
    return state.drafts, "write" in state.jobs, reason


def render(drafts: tuple[core.Draft, ...], writing: bool, reason: str | None) -> str:
    texts: dict[str, str] = {draft.stage: draft.text for draft in drafts}
    steps, before = [], None
    for stage, title in TITLES.items():
        text = texts.get(stage)
        runs = None if text is None else changes(text if before is None else before, text)
        steps.append(Step(title, runs, active=writing and bool(drafts) and drafts[-1].stage == stage))
        before = text
    return html("drafts", steps=steps, reason=reason)


def changes(before: str, after: str) -> list[tuple[str, bool]]:
    words = after.split()
    matcher = difflib.SequenceMatcher(None, _bare(before), _bare(after), autojunk=False)
    return [
        (" ".join(words[start:end]), op != "equal") for op, _, _, start, end in matcher.get_opcodes() if end > start
    ]


def _bare(text: str) -> list[str]:
    return [word.strip(string.punctuation).lower() for word in text.split()]
