"""Turning the rest of a "who" question into yes-or-no questions about one person's picture."""

import re
from dataclasses import dataclass

from roadscribe.core.asking.prompts import PROMPTS

_NEGATION = re.compile(r"\b(?:(?:does|do|did) not|not|never|no) ")


@dataclass(frozen=True)
class Check:
    question: str
    # A small model cannot read "not", so it is asked the opposite.
    negated: bool = False


def checks_for(predicate: str, noun: str) -> list[Check]:
    """ "wears a hat" becomes "Does the person wear a hat?"."""
    plain = _NEGATION.sub("", predicate).replace("without ", "with ")
    return [Check(PROMPTS["check"].format(question=_question(plain, noun)), plain != predicate)]


def _question(predicate: str, noun: str) -> str:
    verb, _, rest = predicate.partition(" ")
    if verb in ("is", "are", "was", "were"):
        return f"Is the {noun} {re.sub('^the ', 'a ', rest)}?"
    stem = "have" if verb in ("has", "had") else re.sub(r"(?:(?<=ch|sh|ss)es|(?<=[ox])es|(?<!s)s)$", "", verb)
    return f"Does the {noun} {re.sub('(?<=..)ie$', 'y', stem)} {rest}".strip() + "?"
