"""Chooses the export by the file's suffix. All that can be refused is refused before any model runs."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypedDict, Unpack

from roadscribe.core.backends.models import Models
from roadscribe.core.documents import write_file
from roadscribe.core.errors import ExportError
from roadscribe.core.export.options import CLIP_SUFFIXES, Post, Span, export_span, export_suffix, kept_people
from roadscribe.core.export.record import check_replaceable, save_record
from roadscribe.core.export.report import render_report
from roadscribe.core.export.subtitles import to_srt, to_webvtt
from roadscribe.core.grounding.strategies import grounding_named
from roadscribe.core.progress import Work
from roadscribe.core.scene.scene import Scene
from roadscribe.core.tone.controls import Tone
from roadscribe.core.video.encode import check_destination
from roadscribe.core.writing.results import Caption

MIN_SIDE, MAX_SIDE = 160, 4096


class ExportOptions(TypedDict, total=False):
    # By default "event" for a clip, and "whole" for timed descriptions. A report's stills spread over it.
    span: Span | None
    # The rest are for clips alone. True draws the scene's grounding, and several stand side by side.
    boxes: bool | str | Sequence[str]
    blur: bool
    # The ids or names of the people who stay sharp.
    keep: str | Sequence[str]
    sound: bool
    max_side: int | None


def export_file(
    scene: Scene,
    path: Path,
    caption: Caption | Tone | str | None,
    write: Callable[[Tone], Work[Caption]],
    models: Models,
    **options: Unpack[ExportOptions],
) -> Work[Path]:
    if unknown := options.keys() - ExportOptions.__annotations__.keys():
        raise TypeError(f"{min(unknown)!r} is not an export option: {', '.join(ExportOptions.__annotations__)}.")
    suffix = export_suffix(path)
    check_destination(path, scene.clip)
    if suffix in CLIP_SUFFIXES:
        from roadscribe.core.export.post import render_post  # moviepy is slow to load.

        post = _post(scene, options)
        text = caption if isinstance(caption, Caption | str) else (yield from write(caption or Tone()))
        return (yield from render_post(scene, str(text), post, path, models))
    if suffix == ".json":
        if isinstance(caption, str):
            raise ExportError("JSON records how a caption was written, so it takes a Caption or a tone, not text.")
        check_replaceable(path)
        written = caption if isinstance(caption, Caption) else (yield from write(caption or Tone()))
        return save_record(scene, written, path)
    if suffix == ".html":
        content = yield from render_report(scene, options.get("span"))
    else:
        content = (to_srt if suffix == ".srt" else to_webvtt)(scene, options.get("span") or "whole")
    return write_file(content.encode(errors="replace"), path, ExportError)


def _post(scene: Scene, options: ExportOptions) -> Post:
    boxes, side = options.get("boxes") or "none", options.get("max_side")
    if side is not None and not MIN_SIDE <= side <= MAX_SIDE:
        raise ExportError(f"The longest side must be from {MIN_SIDE} to {MAX_SIDE} pixels, not {side}.")
    names = [scene.grounding] if isinstance(boxes, bool) else [boxes] if isinstance(boxes, str) else boxes
    return Post(
        *export_span(scene, options.get("span") or "event"),
        groundings=[grounding_named(name) for name in names],
        blur=options.get("blur") is not False,
        kept=kept_people(scene, options.get("keep") or ()),
        sound=options.get("sound", True),
        max_side=side,
    )
