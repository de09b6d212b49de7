"""TX, the tone extractor: a linear read-out of personality and style from word and letter n-grams."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from roadscribe.core.errors import ToneError
from roadscribe.core.settings import ASSETS
from roadscribe.core.tone import structure
from roadscribe.core.tone.claims import coverage
from roadscribe.core.tone.reading import Reading
from roadscribe.core.tone.vocabulary import STYLES, TRAITS

WEIGHTS = ASSETS / "tone" / "extractor.npz"
MAX_CHARACTERS = 10_000
# A fact counts as told from this share of its content.
TOLD = 0.5
# The facts on a usual sheet, for a caption whose own facts are unknown.
USUAL_FACTS = 5
FACT_COUNT = "fact count"

_PLACE = re.compile(r"<place>|\b(?:in|near|at|outside|through|around) (?:the )?[A-Z][a-z]+")
_DATE = re.compile(
    r"<date>|\b(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|January|February|March|April|June|July|August|September"
    r"|October|November|December|[Yy]esterday|\d+\w* May|May \d+|\d{1,4}[/.-]\d\d?[/.-]\d{1,4}|\d\d?:\d\d)\b"
)


def features(caption: str) -> Counter[str]:
    """Words, word pairs, and word stems and endings, with punctuation as words. Hashtags and emoji are left out."""
    words = ["^", *re.findall(r"[a-z']+|\.\.\.|[.,!?:]", structure.body(caption).lower().replace("’", "'"))]
    pairs = [f"{first} {second}" for first, second in pairwise(words)]
    parts = [part for word in words if len(word) > 4 for part in (f"{word[:5]}~", f"~{word[-3:]}")]
    return Counter([*words, *pairs, *parts])


class Extractor:
    def __init__(self, file: Path = WEIGHTS) -> None:
        with np.load(file) as saved:
            self._rows = {feature: row for row, feature in enumerate(saved["features"].tolist())}
            self._outputs: list[str] = saved["outputs"].tolist()
            self._idf, self._weights, self._bias = saved["idf"], saved["weights"], saved["bias"]

    def scores(self, caption: str) -> dict[str, float]:
        """Every trait and style, unclipped, so that near ties can still be ranked."""
        known = {self._rows[name]: count for name, count in features(caption).items() if name in self._rows}
        rows = list(known)
        values: NDArray[np.float64] = (1 + np.log(list(known.values()))) * self._idf[rows]
        scores = values / (np.linalg.norm(values) or 1) @ self._weights[rows] + self._bias
        return dict(zip(self._outputs, scores.tolist(), strict=True))

    def read(self, caption: str, facts: Sequence[str] = ()) -> Reading:
        """With `facts`, informativeness is the share of them that the caption tells; without, an estimate."""
        if not structure.count_words(caption) or len(caption) > MAX_CHARACTERS:
            raise ToneError(f"A tone can be read from one word up to {MAX_CHARACTERS:,} characters of text.")
        scores = self.scores(caption)
        told = np.mean([coverage(f, caption) >= TOLD for f in facts]) if facts else scores[FACT_COUNT] / USUAL_FACTS
        return Reading(
            personality={name: _clip(scores[name]) for name in TRAITS if scores[name] >= 0.05},
            style={name: _clip(scores[name]) for name in STYLES if scores[name] >= 0.05},
            informativeness=_clip(float(told)),
            words=structure.count_words(caption),
            hashtags=bool(structure.hashtags(caption)),
            emojis=bool(structure.emojis(caption)),
            first_person=structure.is_first_person(caption),
            mentions=bool(structure.mentions(caption)),
            place=bool(_PLACE.search(caption)),
            date=bool(_DATE.search(caption)),
        )


@cache
def shipped_extractor() -> Extractor:
    return Extractor()


def _clip(value: float) -> float:
    return round(min(max(value, 0.0), 1.0), 2)
