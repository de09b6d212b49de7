"""The commands that finish the work: export and rewrite."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Exit, Option

import roadscribe as rs
from roadscribe.core.cli import options as opt
from roadscribe.core.cli.clips import _edited, _scene, _spare_recordings
from roadscribe.core.cli.terminal import print_json, with_progress

if TYPE_CHECKING:
    from roadscribe.core.public import Caption, Span, Tone

Destinations = Annotated[
    list[Path] | None,
    Argument(metavar="[OUT]...", help=".mp4, .gif, .srt, .vtt, .json or .html; by default, NAME-post.mp4 here."),
]


def export(
    source: opt.Source,
    destinations: Destinations = None,
    out: Annotated[list[Path] | None, Option("--out", "-o", help="The same as OUT.")] = None,
    preset: Annotated[str | None, Option(help="Write the caption in this preset: a name or a file.")] = None,
    caption: Annotated[Path | None, Option(help="Use this caption, as saved from `caption --json`.")] = None,
    text: Annotated[str | None, Option(help="Burn in these words; '' for no caption.")] = None,
    span: Annotated[str | None, Option(help="event (the default with a clip), whole, or seconds as in 3-9.5.")] = None,
    boxes: Annotated[bool, Option("--boxes", help="Draw the scene's boxes.")] = False,
    grounding: Annotated[list[str] | None, Option(help="Draw these boxes; give two to see them side by side.")] = None,
    blur: Annotated[bool, Option(help="Blur heads and number plates in a clip.")] = True,
    keep: Annotated[list[str] | None, Option(metavar="ID|NAME", help="Leave this person's face sharp.")] = None,
    sound: Annotated[bool, Option(help="Keep an MP4's sound.")] = True,
    max_side: Annotated[int | None, Option(help="The picture's longest side (default 1280; 560 in a GIF).")] = None,
    people: opt.People = None,
    names: opt.Names = None,
    notes: opt.Notes = None,
    role: opt.Role = None,
    place: opt.Place = None,
    date: opt.Date = None,
    seed: opt.Seed = 0,
    detector: opt.Detector = None,
    start: opt.Start = 0.0,
    end: opt.End = None,
    as_json: opt.Json = False,
) -> None:
    """Write a clip to post, timed descriptions, JSON or an incident report."""
    paths = [*(destinations or ()), *(out or ())] or [Path(f"{source.stem}-post.mp4")]
    suffixes = {rs.export_suffix(path) for path in paths}
    _spare_recordings(source, destinations or [])
    if sum(given is not None for given in (preset, caption, text)) > 1:
        raise BadParameter("Give only one of --preset, --caption and --text.")
    if text is not None and ".json" in suffixes:
        raise BadParameter("JSON records how a caption was written, so it takes --preset or --caption, not --text.")
    words: Caption | Tone | str = rs.load_preset(preset) if preset else rs.Tone()
    words = rs.load_caption(caption) if caption else words if text is None else text
    strategies, named, seconds = [rs.grounding_named(name) for name in grounding or ()], opt.names(names), _span(span)
    if suffixes & {".mp4", ".gif"}:  # Subtitles made with a clip keep time with it.
        seconds = seconds or "event"
    scene = _edited(_scene(source, start, end, None, detector, people), named, notes)
    scene = scene.with_details(place=place, date=date, role=role)
    if seconds == "event":
        first, last = rs.export_span(scene)
        print(
            f"Using seconds {first:.1f}-{last:.1f} of {scene.clip.duration:.1f}; --span changes that.", file=sys.stderr
        )
    if isinstance(words, rs.Tone) and suffixes & {".mp4", ".gif", ".json"}:
        words = with_progress(rs.captioning(scene, words, seed))
        print(*words.notes, words.text, sep="\n", file=sys.stderr)
    options: rs.ExportOptions = {"span": seconds, "boxes": strategies or boxes, "max_side": max_side, "sound": sound}
    for path in paths:
        with_progress(rs.exporting(scene, path, words, **options | {"blur": blur, "keep": keep or ()}))
        if not as_json:
            print(path)
    if as_json:
        written = words if isinstance(words, rs.Caption) else None
        said = None if isinstance(words, rs.Tone) else str(words)
        print_json({"files": paths, "caption": said, "models": {**scene.models, **(written.models if written else {})}})


def rewrite(
    record: Annotated[Path, Argument(metavar="JSON", help="From `export` or `caption --json`.")],
    as_json: opt.Json = False,
) -> None:
    """Write a saved caption again from its facts, tone and seed. Fails if it comes out differently."""
    saved = rs.load_caption(record)
    again = rs.rewrite(saved)
    print_json(again.to_dict()) if as_json else print(again.text)
    if again.text != saved.text:
        then, now = saved.models.get("writer"), again.models.get("writer")
        cause = (
            f"It was written by {then}, and this by {now}"
            if then != now
            else "The file, weights, runtime or version of Roadscribe changed"
        )
        print(f"This is not the saved caption. {cause}.", file=sys.stderr)
        raise Exit(1)


def _span(text: str | None) -> "Span | None":
    if text is None:
        return None
    if text in ("event", "whole"):
        return "event" if text == "event" else "whole"
    try:
        first, last = map(float, text.split("-"))
    except ValueError:
        raise BadParameter(f"--span takes event, whole, or seconds as in 3-9.5, not {text!r}.") from None
    return first, last
