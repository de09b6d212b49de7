"""The everyday commands: serve, caption, analyze and overlay."""

import importlib
import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

import roadscribe as rs
from roadscribe.core.cli import options as opt
from roadscribe.core.cli.diffvc import print_first_look
from roadscribe.core.cli.terminal import print_json, with_progress

if TYPE_CHECKING:
    from roadscribe.core.public import Caption, Scene, Tone


def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int | None, Option(help="By default, the first free port from 7860.")] = None,
    open_browser: Annotated[bool, Option("--open", help="Open the page in a browser.")] = False,
) -> None:
    """Serve the page."""
    # By name, since nothing in core depends on the page.
    importlib.import_module("roadscribe.ui.server").serve(host, port, open_browser)


def caption(
    source: Annotated[Path | None, Argument(metavar="[CLIP]", help="A video, or a scene saved as .json.")] = None,
    facts: Annotated[str | None, Option(help="Write from these sentences and no clip.")] = None,
    preset: Annotated[str | None, Option(help="A preset's name or file, which the other flags adjust.")] = None,
    personality: Annotated[list[str] | None, Option(metavar="TRAIT=0..1", help="Such as sarcastic=0.9.")] = None,
    style: Annotated[list[str] | None, Option(metavar="STYLE=0..1", help="Such as advisory=0.7.")] = None,
    informativeness: Annotated[float | None, Option(help="The share of the facts to tell (default 0.5).")] = None,
    words: Annotated[int | None, Option(help="The length, from 5 to 80 (default 25).")] = None,
    hashtags: Annotated[bool | None, Option("--hashtags/--no-hashtags")] = None,
    emojis: Annotated[bool | None, Option("--emojis/--no-emojis")] = None,
    first_person: Annotated[bool | None, Option("--first-person/--no-first-person")] = None,
    mentions: Annotated[list[str] | None, Option("--mention", "--mentions", help="Such as @roads.")] = None,
    place: opt.Place = None,
    date: opt.Date = None,
    names: opt.Names = None,
    people: opt.People = None,
    notes: opt.Notes = None,
    role: opt.Role = None,
    each_event: Annotated[bool, Option("--each-event", help="A caption for each event, in order of time.")] = False,
    writer: Annotated[
        str, Option(help="auto, small, large (a GPU's or a server's), or diffvc (a quick guess).")
    ] = "auto",
    seed: opt.Seed = 0,
    grounding: opt.Grounding = None,
    detector: opt.Detector = None,
    start: opt.Start = 0.0,
    end: opt.End = None,
    as_json: opt.Json = False,
) -> None:
    """Write a caption for a clip."""
    if (source is None) == (facts is None):
        raise BadParameter("Give either a clip or --facts.")
    asked: dict[str, Any] = {
        "personality": personality and opt.intensities(personality),
        "style": style and opt.intensities(style),
        "informativeness": informativeness,
        "words": words,
        "hashtags": hashtags,
        "emojis": emojis,
        "first_person": first_person,
        "mentions": mentions,
        "place": place,
        "date": date,
    }
    if writer == "diffvc":
        others = (preset, names, people, notes, role, grounding, detector, each_event or None, *asked.values())
        if source is None or source.suffix.lower() == ".json" or any(value not in (None, []) for value in others):
            raise BadParameter("--writer diffvc takes a video, and only --seed, --start, --end and --json.")
        return print_first_look(rs.open_clip(source, start, end), seed, as_json)
    tone = replace(rs.load_preset(preset) if preset else rs.Tone(), **{k: v for k, v in asked.items() if v is not None})
    if source is None:
        about_a_clip: dict[str, object] = {"--name": names, "--people": people, "--note": notes, "--role": role}
        about_a_clip |= {"--each-event": each_event, "--start": start}
        about_a_clip |= {"--end": end, "--grounding": grounding, "--detector": detector}
        if given := [flag for flag, value in about_a_clip.items() if value]:
            raise BadParameter(f"{given[0]} needs a clip, not --facts.")
        return _print_caption(_write(facts or "", tone, seed, writer), as_json)
    named = opt.names(names)
    scene = _edited(_scene(source, start, end, grounding, detector, people), named, notes).with_details(role=role)
    if not each_event:
        return _print_caption(_write(scene, tone, seed, writer), as_json)
    timed = [
        (event.peak, _write(scene.focus(event), tone, seed, writer))
        for event in sorted(scene.events, key=lambda e: e.peak)
    ]
    timed = timed or [(0.0, _write(scene, tone, seed, writer))]
    if as_json:
        return print_json([{"time": time, **written.to_dict()} for time, written in timed])
    return print("\n".join(f"{rs.clock(time)}  {written.text}" for time, written in timed))


def analyze(
    source: opt.Source,
    out: Annotated[Path | None, Option("--out", "-o", help="Save the scene here, as .json.")] = None,
    split: Annotated[list[str] | None, Option(metavar="ID@SECONDS", help="Make one track two, as in P2@3.5.")] = None,
    merge: Annotated[list[str] | None, Option(metavar="ID+ID", help="Make two tracks one, as in P1+P3.")] = None,
    names: opt.Names = None,
    people: opt.People = None,
    notes: opt.Notes = None,
    role: opt.Role = None,
    place: opt.Place = None,
    date: opt.Date = None,
    grounding: opt.Grounding = None,
    detector: opt.Detector = None,
    start: opt.Start = 0.0,
    end: opt.End = None,
    as_json: opt.Json = False,
) -> None:
    """List a clip's road users, events and facts."""
    named, splits, merges = opt.names(names), opt.splits(split), opt.merges(merge)
    scene = _scene(source, start, end, grounding, detector, people)
    for actor_id, seconds in splits:
        scene = scene.split(actor_id, seconds)
    for actor_id, other_id in merges:
        scene = scene.merge(actor_id, other_id)
    scene = _edited(scene, named, notes).with_details(place=place, date=date, role=role)
    if out:
        scene.save(out)
    if as_json:
        return print_json(scene.to_dict())
    sections = {
        "Actors": [
            f"{a.id} {a.name or a.subtype or a.kind}, {rs.clock(a.start)}-{rs.clock(a.end)}" for a in scene.actors
        ],
        "Events": [f"{event.severity}: {scene.describe(event)}" for event in scene.events],
        "Facts": ["{text} ({source}, {confidence:.2f})".format(**asdict(fact)) for fact in scene.facts],
    }
    return print("\n".join("\n  ".join([title, *(lines or ["none"])]) for title, lines in sections.items()))


def overlay(
    source: opt.Source,
    destination: Annotated[Path | None, Argument(metavar="[OUT]", help="By default, NAME-boxes.mp4 here.")] = None,
    out: Annotated[Path | None, Option("--out", "-o", help="The same as OUT.")] = None,
    grounding: Annotated[
        list[str] | None, Option(help="Which boxes to draw; give two to see them side by side.")
    ] = None,
    names: opt.Names = None,
    people: opt.People = None,
    detector: opt.Detector = None,
    start: opt.Start = 0.0,
    end: opt.End = None,
    as_json: opt.Json = False,
) -> None:
    """Write the clip with its people and vehicles boxed, as MP4."""
    _spare_recordings(source, [destination] if destination else [])
    strategies, named = [rs.grounding_named(name) for name in grounding or ()], opt.names(names)
    scene = _edited(_scene(source, start, end, None, detector, people), named, None)
    path = with_progress(rs.overlaying(scene, out or destination or f"{source.stem}-boxes.mp4", strategies))
    return print_json({"overlay": path, "models": scene.models}) if as_json else print(path)


def _spare_recordings(source: Path, destinations: Sequence[Path]) -> None:
    """A shell turns `*.mp4` into the clip and its destinations."""
    from roadscribe.core.video.encode import written_by_us

    for path in destinations:
        could_be_a_clip = path.suffix.lower() == ".mp4" or path.suffix.lower() == source.suffix.lower() == ".gif"
        if could_be_a_clip and path.is_file() and path.stat().st_size and not written_by_us(path):
            raise BadParameter(
                f"{path} would be replaced, and may be a recording. Give one clip at a time, or replace it with --out."
            )


def _scene(
    source: Path,
    start: float,
    end: float | None,
    grounding: str | None,
    detector: str | None,
    people: Path | None = None,
) -> "Scene":
    if detector:
        os.environ["ROADSCRIBE_DETECTOR"] = detector
    saved = source.suffix.lower() == ".json"
    if saved and (start or end is not None or detector):
        raise BadParameter("--start, --end and --detector need a video, not a saved scene.")
    known = rs.load_scene(source) if saved else rs.open_clip(source, start, end)
    scene = with_progress(rs.analyzing(known, grounding, people))
    if scene.clip.damage:
        print(scene.clip.damage, file=sys.stderr)
    for actor in scene.actors:
        if actor.suggestions and not actor.name:
            confirm = shlex.quote(f"{actor.id}={actor.suggestions[0]}")
            print(f"{actor.id} may be {' or '.join(actor.suggestions)}; confirm with --name {confirm}", file=sys.stderr)
    if people and not any(actor.name or actor.suggestions for actor in scene.actors):
        print("No face in the clip matches the photos; name people with --name, as in P1=Ada.", file=sys.stderr)
    return scene


def _edited(scene: "Scene", names: dict[str, str], notes: list[str] | None) -> "Scene":
    for actor_id, name in names.items():
        scene = scene.rename(actor_id, name)
    for note in notes or ():
        scene = scene.add(note)
    return with_progress(rs.analyzing(scene)) if names else scene  # A look at any who lack a visible trait.


def _write(scene: "Scene | str", tone: "Tone", seed: int, writer: str) -> "Caption":
    written = with_progress(rs.captioning(scene, tone, seed, writer=writer))
    for note in written.notes:
        print(note, file=sys.stderr)
    return written


def _print_caption(written: "Caption", as_json: bool) -> None:
    print_json(written.to_dict()) if as_json else print(written.text)
