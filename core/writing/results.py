"""What writing yields."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Literal

from roadscribe.core.tone.controls import Tone
from roadscribe.core.tone.reading import Reading

Stage = Literal["event", "style", "personality", "final"]
KIND, VERSION = "caption", 1


@dataclass(frozen=True)
class Draft:
    """A stage's text so far. It has not passed the fact gate."""

    stage: Stage
    text: str


@dataclass(frozen=True)
class Caption:
    stage: ClassVar[Stage] = "final"

    text: str
    drafts: tuple[Draft, ...]
    # Why this candidate was chosen.
    reason: str
    alternatives: tuple[str, ...]
    # Things to tell the user, such as that length won over informativeness.
    notes: tuple[str, ...]
    # True when no candidate passed and the text is the facts themselves.
    plain: bool
    # The whole sheet, of which the writer was given the first `facts_used`.
    facts: tuple[str, ...]
    facts_used: int
    tone: Tone
    measured: Reading
    seed: int
    models: Mapping[str, str]
    # With the facts, the rest of the Source that it was written from.
    names: tuple[str, ...] = ()
    place: str | None = None
    date: str | None = None
    seconds: float = -1

    def __str__(self) -> str:
        return self.text

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        return {"format": f"roadscribe {KIND}", "version": VERSION, "caption": fields.pop("text"), **fields}
