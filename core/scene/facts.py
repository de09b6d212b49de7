"""Facts, and the observations that they are written from."""

import re
from dataclasses import dataclass, field
from typing import Literal

MAX_FACT_CHARACTERS = 500
_CLOCK = re.compile(r"At (\d+):(\d\d)(?!\d| ?[ap]\.?m\b),? ")

FactSource = Literal["tracks", "vision", "user"]


@dataclass(frozen=True)
class Fact:
    """One plain sentence. `key` stays the same when the sentence is corrected or an actor renamed."""

    key: str
    text: str
    source: FactSource
    confidence: float
    time: float | None = None


@dataclass(frozen=True)
class Answer:
    value: str
    confidence: float


@dataclass(frozen=True)
class View:
    """One look of the vision model at the whole scene, with the answers that it was sure of."""

    times: tuple[float, ...]
    travelling: bool
    is_road: bool = True
    answers: dict[str, Answer] = field(default_factory=dict)
    description: str | None = None

    def says(self, topic: str) -> str | None:
        return self.answers[topic].value if topic in self.answers else None


def clock(seconds: float) -> str:
    """A player's time, such as 0:04."""
    return f"{int(seconds) // 60}:{int(seconds) % 60:02d}"


def split_clock(text: str, duration: float) -> tuple[int | None, str]:
    """The second in an opening "At 0:04", and the rest. Past the clip's length it is a time of day, and stays."""
    if (found := _CLOCK.match(text)) and (seconds := 60 * int(found[1]) + int(found[2])) <= duration:
        return seconds, text[found.end() :]
    return None, text
