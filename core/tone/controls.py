"""The tone that a user asks for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real

from roadscribe.core.errors import ToneError
from roadscribe.core.tone.vocabulary import canonical

MIN_WORDS, MAX_WORDS = 5, 80
MAX_CHOICES = 6
MAX_DETAIL_CHARACTERS = 80
BANDS = ("absent", "weak", "moderate", "strong", "very strong")


def band(intensity: float) -> int:
    """RoadTones' five bands of 0.2, as an index into BANDS."""
    return min(int(intensity * len(BANDS) + 1e-9), len(BANDS) - 1)


@dataclass(frozen=True)
class Tone:
    """Intensities and informativeness run from 0 to 1. Hashtags and mentions count as words; emoji do not."""

    personality: Mapping[str, float] = field(default_factory=dict)
    style: Mapping[str, float] = field(default_factory=dict)
    informativeness: float = 0.5
    words: int = 25
    hashtags: bool = False
    emojis: bool = False
    first_person: bool = False
    mentions: Sequence[str] = ()
    place: str | None = None
    date: str | None = None

    def __post_init__(self) -> None:
        mentions = [self.mentions] if isinstance(self.mentions, str) else self.mentions or ()
        clean = {
            "personality": _intensities(self.personality or {}, "personality"),
            "style": _intensities(self.style or {}, "style"),
            "informativeness": _number(self.informativeness, "Informativeness", 0, 1),
            "words": round(_number(self.words, "The length in words", MIN_WORDS, MAX_WORDS)),
            "mentions": _handles(mentions),
            "place": _detail(self.place, "place"),
            "date": _detail(self.date, "date"),
        }
        for name, value in clean.items():
            object.__setattr__(self, name, value)


def _number(value: object, what: str, low: float, high: float) -> float:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise ToneError(f"{what} must be a number from {low} to {high}, not {value!r}.")
    return float(value)


def _intensities(asked: Mapping[str, float], group: str) -> dict[str, float]:
    if not isinstance(asked, Mapping):
        raise ToneError(f"The {group} must map names to intensities, not be {asked!r}.")
    if len(asked) > MAX_CHOICES:
        raise ToneError(f"At most {MAX_CHOICES} can be mixed in a {group}, not {len(asked)}.")
    return {
        canonical(str(name), group): _number(value, f"The intensity of {name}", 0, 1) for name, value in asked.items()
    }


def _handles(mentions: Sequence[str]) -> tuple[str, ...]:
    names = [name.lstrip("@") for mention in mentions for name in re.split(r"[\s,;]+", mention) if name]
    for name in names:
        if not re.fullmatch(r"\w[\w.@-]*", name) or len(name) > MAX_DETAIL_CHARACTERS:
            raise ToneError(f"{name[:MAX_DETAIL_CHARACTERS]!r} is not a handle; write one like @roads.")
    if len(names) > MAX_CHOICES:
        raise ToneError(f"A caption can mention at most {MAX_CHOICES} handles, not {len(names)}.")
    return tuple(dict.fromkeys(f"@{name}" for name in names))


def _detail(value: object, what: str) -> str | None:
    text = " ".join(str(value or "").split())
    if len(text) > MAX_DETAIL_CHARACTERS:
        raise ToneError(f"The {what} can have at most {MAX_DETAIL_CHARACTERS} characters, not {len(text)}.")
    return text or None
