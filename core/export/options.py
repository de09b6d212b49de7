"""What to export: the kind of file, and which seconds of the clip."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from roadscribe.core.errors import ExportError
from roadscribe.core.export.timeline import happenings
from roadscribe.core.grounding.strategies import Grounding
from roadscribe.core.scene.actors import PEOPLE, Actor
from roadscribe.core.scene.scene import Scene

EXPORT_SUFFIXES = (".mp4", ".gif", ".srt", ".vtt", ".json", ".html")
CLIP_SUFFIXES = EXPORT_SUFFIXES[:2]
SECONDS_BEFORE, SECONDS_AFTER = 2.0, 2.0
MIN_SECONDS, MAX_SECONDS = 8.0, 15.0

Span = Literal["event", "whole"] | tuple[float, float]


@dataclass(frozen=True)
class Post:
    """A clip to post. Each grounding gets a pane, and `kept` are the people who stay sharp."""

    start: float
    end: float
    groundings: Sequence[Grounding]
    blur: bool
    kept: Sequence[Actor]
    sound: bool
    max_side: int | None


def export_suffix(path: str | Path) -> str:
    if (suffix := Path(path).suffix.lower()) not in EXPORT_SUFFIXES:
        raise ExportError(f"The name {Path(path).name!r} must end in one of {', '.join(EXPORT_SUFFIXES)}.")
    return suffix


def export_span(scene: Scene, span: Span = "event") -> tuple[float, float]:
    """The first and last second that an export holds."""
    duration = scene.clip.duration
    if span == "whole":
        return 0.0, duration
    if span == "event":
        return _around_event(scene)
    if isinstance(span, str) or len(span) != 2:
        raise ExportError(f"The span must be event, whole, or a start and an end in seconds, not {span!r}.")
    start, end = span
    if not 0 <= start < min(end, duration):
        raise ExportError(f"The span from {start:g} to {end:g} s holds nothing of this clip's {duration:.1f} s.")
    return start, min(end, duration)


def kept_people(scene: Scene, keep: str | Sequence[str]) -> list[Actor]:
    """By id, or by name, which keeps every track that has it."""
    people = [actor for actor in scene.actors if actor.kind in PEOPLE]
    kept: dict[str, Actor] = {}
    for asked in [keep] if isinstance(keep, str) else keep:
        word = asked.strip().casefold()
        found = [one for one in people if one.id.casefold() == word]
        found = found or [one for one in people if one.name and one.name.casefold() == word]
        if not found:
            known = ", ".join(one.name or one.id for one in people[:20]) or "nobody"
            raise ExportError(f"{asked!r} cannot be kept sharp, as the people in this clip are: {known}.")
        kept |= {one.id: one for one in found}
    return list(kept.values())


def _around_event(scene: Scene) -> tuple[float, float]:
    """The key event with its run-up and aftermath; of a calm clip, the moment that the facts describe."""
    if events := [one.event for one in happenings(scene)] or scene.events:
        event = events[0]
        start = max(event.start - SECONDS_BEFORE, event.peak - 0.6 * MAX_SECONDS)
        end = min(event.end + SECONDS_AFTER, start + MAX_SECONDS)
    else:
        start, end = (scene.views[0].times[0] + way * MAX_SECONDS / 2 for way in (-1, 1))
    length = min(max(end - start, MIN_SECONDS), scene.clip.duration)
    start = min(max((start + end - length) / 2, 0.0), scene.clip.duration - length)
    return start, start + length
