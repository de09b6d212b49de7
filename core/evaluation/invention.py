"""Invented names, places, handles and numbers, found without the fact gate: by a named-entity tagger."""

import re
from typing import Any

from num2words import num2words

from roadscribe.core.backends.hub import fetch

TAGGER = "dslim/bert-base-NER"
_NUMBERS = {num2words(number): str(number) for number in (*range(2, 21), *range(30, 100, 10))}


class InventionCheck:
    def __init__(self) -> None:
        from transformers import pipeline

        self._tag: Any = pipeline("token-classification", model=str(fetch(TAGGER)), aggregation_strategy="first")

    def invented(self, caption: str, given: str) -> list[str]:
        """`given` is everything the writer was told. Titles and adjectives (MISC) are not names or places."""
        entities = [
            caption[entity["start"] : entity["end"]]
            for entity in self._tag(caption)
            if entity["entity_group"] != "MISC" and not caption[: entity["start"]].endswith("#")
        ]
        unknown = [found for found in (*entities, *re.findall(r"@\w+", caption)) if not _words(found) <= _words(given)]
        return unknown + sorted(word for word in _words(caption) - _words(given) if word.isdigit())


def _words(text: str) -> set[str]:
    return {_NUMBERS.get(word, word) for word in re.findall(r"[a-z]+|\d+", text.lower())}
