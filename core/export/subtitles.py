"""Timed descriptions, as SRT and WebVTT."""

import html
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched

from roadscribe.core.export.options import Span, export_span
from roadscribe.core.export.timeline import circumstances, happenings
from roadscribe.core.scene.scene import Scene

LINE_CHARACTERS, LINES = 42, 2
CHARACTERS_A_SECOND = 17
MIN_CUE_SECONDS = 1.2
# An event is described from this long before its peak, so that it can be read as it happens.
LEAD_SECONDS = 1.5
# A description that would come later than this is left out.
LATE_SECONDS = 3.0
# What is said of the setting holds for this long.
SETTING_SECONDS = 20.0
# SRT has no escapes, and players take these for markup.
SRT_LOOKALIKES = str.maketrans("<>{}\\", "‹›｛｝＼")


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    lines: tuple[str, ...]


def to_webvtt(scene: Scene, span: Span = "whole") -> str:
    """Timed descriptions for a player. No model runs, and the clip is not read."""
    return "WEBVTT\n\n" + "".join(
        f"{_timing(cue, '.')}\n" + html.escape("\n".join(cue.lines), quote=False) + "\n\n" for cue in cues(scene, span)
    )


def to_srt(scene: Scene, span: Span = "whole") -> str:
    return "".join(
        f"{number}\n{_timing(cue, ',')}\n" + "\n".join(cue.lines).translate(SRT_LOOKALIKES) + "\n\n"
        for number, cue in enumerate(cues(scene, span), 1)
    )


def cues(scene: Scene, span: Span) -> list[Cue]:
    """Timed from the span's start. The most important statements take their places first, and the rest fit around."""
    start, end = export_span(scene, span)
    wanted = [
        (max(one.event.start, one.event.peak - LEAD_SECONDS), LATE_SECONDS, one.sentences)
        for one in happenings(scene)
        if start <= one.event.peak <= end
    ]
    for fact in circumstances(scene):
        if fact.key.startswith(("actor ", "in view", "damage ")):
            if fact.time is not None and start <= fact.time <= end:
                wanted.append((fact.time, LATE_SECONDS, [fact.text]))
        # The user's notes have no time, as they are not in the picture.
        elif fact.time is not None and fact.time > start - SETTING_SECONDS:
            opening = fact.time < start + SETTING_SECONDS
            wanted.append((start if opening else fact.time, SETTING_SECONDS, [fact.text]))
    placed: list[Cue] = []
    for time, patience, sentences in wanted:
        pages = [page for sentence in sentences for page in _pages(sentence)]
        placed += _place(pages, max(0.0, time - start), patience, placed, end - start)
        placed.sort(key=lambda cue: cue.start)
    return placed


def _place(pages: list[tuple[str, ...]], time: float, patience: float, placed: Sequence[Cue], end: float) -> list[Cue]:
    lengths = [max(MIN_CUE_SECONDS, sum(map(len, page)) / CHARACTERS_A_SECOND) for page in pages]
    start = max(0.0, min(time, end - sum(lengths)), time - LEAD_SECONDS)
    if not placed:  # The first statement is always made, hurried if it must be to end with the clip.
        lengths = [length * min(1.0, (end - start) / sum(lengths)) for length in lengths]
    for cue in placed:
        if cue.start < start + sum(lengths) and start < cue.end:
            start = cue.end
    if start > time + patience or start + sum(lengths) > end + 1e-6:
        return []
    return [Cue(start + sum(lengths[:n]), start + sum(lengths[: n + 1]), page) for n, page in enumerate(pages)]


def _pages(sentence: str) -> list[tuple[str, ...]]:
    """The narrowest lines that need no more cues, so that no word is left alone on the last."""
    text = "".join(letter for letter in sentence if unicodedata.category(letter) not in ("Cc", "Cs"))
    count = len(textwrap.wrap(text, LINE_CHARACTERS))
    room = count if count <= LINES else -(-count // LINES) * LINES
    narrowest = min(LINE_CHARACTERS, max(map(len, text.split()), default=1))
    wraps = (textwrap.wrap(text, width) for width in range(narrowest, LINE_CHARACTERS + 1))
    lines = next(lines for lines in wraps if len(lines) <= room)
    return list(batched(lines, LINES))


def _timing(cue: Cue, point: str) -> str:
    stamps = (round(seconds * 1000) for seconds in (cue.start, cue.end))
    return " --> ".join(
        f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{point}{ms % 1000:03}" for ms in stamps
    )
