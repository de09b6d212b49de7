"""Pairs of facts and tone that the writer was not trained on."""

import random
from dataclasses import dataclass, replace
from itertools import cycle

from roadscribe.core.tone.controls import Tone
from roadscribe.core.tone.corpus import Split, read_sheets
from roadscribe.core.tone.vocabulary import COMMON_TRAITS, STYLES

RUNGS = (0.1, 0.3, 0.6, 0.9)
NAMES = {"<name1>": "Priya", "<name2>": "Tom"}


@dataclass(frozen=True)
class Case:
    """Cases of one `group` differ only in the intensity of `attribute`, or else in informativeness."""

    group: int
    attribute: str | None
    facts: tuple[str, ...]
    tone: Tone
    seed: int


def make_cases(ladders: int, pairs: int, seed: int, split: Split = "test") -> list[Case]:
    rng = random.Random(seed)
    sheets = [tuple(map(_named, sheet.facts)) for sheet in read_sheets() if sheet.split == split]
    rng.shuffle(sheets)
    # Two styles to three traits, so that 40 ladders hold all 16 styles.
    styles, traits = cycle(rng.sample(STYLES, len(STYLES))), cycle(rng.sample(COMMON_TRAITS, len(COMMON_TRAITS)))
    cases = []
    for group, facts in zip(range(ladders + pairs), cycle(sheets)):
        if group < ladders:
            base = _structure(rng, rng.choice([12, 18, 22, 25, 25, 30, 36]))
            if group % 5 in (0, 2):
                attribute = next(styles)
                tones = [replace(base, style={attribute: rung}) for rung in RUNGS]
            else:
                attribute = next(traits)
                tones = [replace(base, personality={attribute: rung}) for rung in RUNGS]
            cases += [Case(group, attribute, facts, tone, seed + group) for tone in tones]
        else:
            voice = replace(
                _structure(rng, rng.choice([30, 35, 42, 55])),
                style={next(styles): 0.7},
                personality={next(traits): 0.7},
            )
            cases += [
                Case(group, None, facts, replace(voice, informativeness=level), seed + group) for level in (0.1, 0.9)
            ]
    return cases


def _structure(rng: random.Random, words: int) -> Tone:
    return Tone(
        informativeness=0.4,
        words=words,
        hashtags=rng.random() < 0.5,
        emojis=rng.random() < 0.5,
        first_person=rng.random() < 0.5,
        mentions=["@cityroads"] * (rng.random() < 0.2),
        place=rng.choice(["Leeds", "San Diego"]) if rng.random() < 0.25 else None,
        date=rng.choice(["Friday", "3 May"]) if rng.random() < 0.2 else None,
    )


def _named(fact: str) -> str:
    for placeholder, name in NAMES.items():
        fact = fact.replace(placeholder, name)
    return fact
