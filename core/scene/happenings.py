"""What the tracks say: events, and how the camera moves."""

from dataclasses import dataclass
from typing import Literal

from roadscribe.core.scene.actors import Actor

EventKind = Literal[
    "crosses",
    "cuts_in",
    "closes_fast",
    "oncoming",
    "passes_close",
    "overtakes",
    "brakes",
    "swerves",
    "converge",
    "possible_collision",
    "on_road",
]
Side = Literal["left", "right", "ahead"]
Severity = Literal["routine", "notable", "incident"]
Camera = Literal["moving", "fixed", "handheld"]


@dataclass(frozen=True)
class Event:
    """Times are seconds from the clip's start. `side` is the side of the picture that the actor comes from."""

    kind: EventKind
    actor: Actor | None
    side: Side | None
    start: float
    peak: float
    end: float
    severity: Severity
    confidence: float
    # The second road user, where two converge.
    other: Actor | None = None
    very_close: bool = False
    jolt: bool = False
    then_stops: bool = False
    possible_collision: bool = False
    # A large model's sentence on it, which the tracks do not contradict.
    account: str | None = None
