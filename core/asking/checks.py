"""Turning the rest of a "who" question into statements about one person's picture."""

import re
from dataclasses import dataclass

_NEGATION = re.compile(
    r"(?:\b(?:who|that|but|and) )?\b(?:(is|was|are) not|(?:does|do|did) not|never|(has) no|(with)(?:out| no)) "
)
_SEXES = {"woman": r"\b(?:her|hers|she)\b", "man": r"\b(?:his|him|he)\b"}


@dataclass(frozen=True)
class Check:
    # Such as "The person wears a hat" and "Does the person wear a hat?".
    statement: str
    question: str
    # A small model cannot read "not", so it is asked the opposite.
    negated: bool = False


def checks_for(predicate: str, noun: str) -> list[Check]:
    if not (match := _NEGATION.search(predicate)):
        return [_check(predicate, noun)]
    before, after = predicate[: match.start()].strip(), predicate[match.end() :]
    verb = "is " if match[1] else "has " if match[2] or match[3] else ""
    kept = [_check(before, noun)] if " " in before else []
    return [*kept, _check(verb + after, noun, negated=True)]


def _check(predicate: str, noun: str, *, negated: bool = False) -> Check:
    verb, _, rest = predicate.partition(" ")
    subject = next((sex for sex, words in _SEXES.items() if noun == "person" and re.search(words, rest)), noun)
    if verb in ("is", "are", "was", "were"):
        described = re.fullmatch(r"(?:the|an?) (.*)", rest)
        statement = f"The {described[1]}" if described else f"The {subject} is {rest}"
        return Check(statement, f"Is the {noun} {re.sub('^the ', 'a ', rest)}?", negated)
    stem = "have" if verb in ("has", "had") else re.sub(r"(?:(?<=ch|sh|ss)es|(?<=[ox])es|(?<!s)s)$", "", verb)
    question = f"Does the {noun} {re.sub('(?<=..)ie$', 'y', stem)} {rest}".strip() + "?"
    return Check(f"The {subject} {predicate}", question, negated)
