"""What a question gets back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from roadscribe.core.progress import Progress
from roadscribe.core.scene.actors import Actor

Method = Literal["scoring", "prompt"]
STAGE = "Answering"


@dataclass(frozen=True)
class Answer:
    """To a "who" question, `text` is a name that the user gave, UNIDENTIFIED or NOBODY. To any other, a sentence."""

    text: str
    actor: Actor | None
    confidence: float
    # A second at which to see the actor.
    time: float | None = None
    # How a "who" question was answered; None for any other.
    method: Method | None = None
    models: Mapping[str, str] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        return {
            "answer": self.text,
            "actor": self.actor and self.actor.id,
            "confidence": self.confidence,
            "time": self.time,
            "method": self.method,
            "models": dict(self.models),
        }


@dataclass(frozen=True)
class AnswerSoFar(Progress):
    """The checked words of a sentence that is still being written."""

    text: str
