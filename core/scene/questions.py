"""Putting the closed questions of assets/prompts/questions.toml to a vision model."""

import tomllib

from roadscribe.core.backends.seams import Viewing
from roadscribe.core.progress import Progress, Work
from roadscribe.core.scene.facts import Answer
from roadscribe.core.settings import ASSETS

QUESTIONS = tomllib.loads((ASSETS / "prompts" / "questions.toml").read_text(encoding="utf-8"))
STAGE = "Looking at the scene"
COLOURS = {
    colour: [colour] for colour in ("white", "black", "red", "blue", "green", "yellow", "orange", "brown", "pink")
}
COLOURS["grey"] = ["grey", "gray", "silver"]


def ask(viewing: Viewing, group: str, kind: str = "") -> Work[dict[str, Answer]]:
    """The sure answers to a group of questions, by topic."""
    kept: dict[str, Answer] = {}
    for number, (name, question) in enumerate(QUESTIONS[group].items()):
        if (topic := question.get("topic", name)) in kept:
            continue
        yield Progress(STAGE, number / len(QUESTIONS[group]))
        answers = question.get("answers") or {
            c: {"words": w, "sure": question["colours_sure"]} for c, w in COLOURS.items()
        }
        options = {value: answer["words"] for value, answer in answers.items()}
        odds = viewing.choose(question["ask"].format(kind=kind), options, question.get("opening", ""))
        best = max(odds, key=odds.__getitem__)
        if odds[best] >= answers[best].get("sure", 2):
            kept[topic] = Answer(best, round(odds[best], 2))
    return kept
