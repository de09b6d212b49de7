"""The names of personality traits and writing styles."""

import difflib
import json
import re

from roadscribe.core.errors import ToneError
from roadscribe.core.settings import ASSETS

_VOCABULARY = json.loads((ASSETS / "tone" / "vocabulary.json").read_text(encoding="utf-8"))

# Key to label, such as "stoic" to "Stoic (Unemotional, Matter-of-fact)".
TRAITS: dict[str, str] = {label.partition("(")[0].strip().lower(): label for label in _VOCABULARY["traits"]}
STYLES: tuple[str, ...] = tuple(_VOCABULARY["styles"])
# The corpus covers these densely, so the writer does them best.
COMMON_TRAITS: tuple[str, ...] = tuple(_VOCABULARY["common_traits"])


def _squash(name: str) -> str:
    return re.sub(r"[\W_]", "", name.partition("(")[0].lower()).replace("judgmental", "judgemental")


_KEYS = {"personality": {_squash(key): key for key in TRAITS}, "style": {_squash(key): key for key in STYLES}}


def canonical(name: str, group: str) -> str:
    """The key of a `personality` or `style` name, however it is cased or spaced."""
    squashed, keys = _squash(name), _KEYS[group]
    if squashed in keys:
        return keys[squashed]
    other = "style" if group == "personality" else "personality"
    if squashed in _KEYS[other]:
        raise ToneError(f"{name!r} is a {other}, not a {group}.")
    nearest = ", ".join(keys[match] for match in difflib.get_close_matches(squashed, keys, n=3, cutoff=0))
    raise ToneError(f"{name!r} is not a known {group}; the nearest are {nearest}.")
