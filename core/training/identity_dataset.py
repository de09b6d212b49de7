"""`roadscribe dataset identity`: BAC's pipeline, with the vision model in use as the author of the text."""

import hashlib
import logging
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import ceil
from pathlib import Path

import numpy as np
from PIL import Image

from roadscribe.core import pipeline
from roadscribe.core.api import models
from roadscribe.core.asking.likeness import best_seen
from roadscribe.core.asking.looks import Looks
from roadscribe.core.asking.prompting import identity_frames, prompted_caption, quietly, uniform_times
from roadscribe.core.asking.prompts import PROMPTS
from roadscribe.core.documents import write_document
from roadscribe.core.errors import ClipError, RoadscribeError
from roadscribe.core.grounding.strategies import Grounding
from roadscribe.core.perception.identity import read_gallery
from roadscribe.core.progress import Progress, Work, during
from roadscribe.core.scene.actors import PEOPLE, UNIDENTIFIED, Actor, middle
from roadscribe.core.scene.phrases import name_pattern
from roadscribe.core.scene.scene import Scene
from roadscribe.core.scene.sheet import prominent
from roadscribe.core.scene.storage import load_scene
from roadscribe.core.training.identity_shots import FILE_NAME, Person, Question, Shot, ShotFrame, frame_file
from roadscribe.core.video.decode import frames_at
from roadscribe.core.video.probe import open_clip
from roadscribe.core.writing.proper_names import unknown_names, words_of

# The authors' shots last 2.5 s on average; a longer take is cut into pieces.
MAX_SHOT_SECONDS = 3.0
MAX_PEOPLE, MAX_PHRASE_TOKENS = 6, 24
# The comma in "a sleeveless, black top" does not end the phrase.
_PHRASE = re.compile(
    r"(?:(?:the|a|this) [\w ]+? is |s?he is )?(\w+ing\b[^.]*?)"
    r"(?:\.|, (?:an?|and|with|wh\w+|\w+ing|\w+ly)\b| and (?:appear|seem)s| in the (?:image|pic))",
    re.I,
)

log = logging.getLogger("roadscribe")
Phrases = dict[str, dict[str, str]]


def build_identity_dataset(
    sources: Sequence[Path], people: Path | None, out: Path, grounding: Grounding, questions: int
) -> Work[int]:
    """Write each shot that shows a known face and that `out` lacks; returns how many."""
    files = [file for source in sources for file in (sorted(source.glob("[!.]*.*")) if source.is_dir() else [source])]
    if not people and not all(file.suffix.lower() == ".json" for file in files):
        raise RoadscribeError("Videos need --people, a folder of photos by name; or give saved scenes that hold names.")
    gallery = (yield from read_gallery(people, models().yunet, models().face_matcher)) if people else None
    written = 0
    for number, file in enumerate(files):
        # Clips from two cameras often share a file name.
        folder = out / f"{file.stem}-{hashlib.sha256(bytes(file.resolve())).hexdigest()[:6]}"
        try:
            scene = yield from _analysed(file, folder / "scene.json", grounding)
        except ClipError as error:
            if file in sources:
                raise
            log.warning("Skipped: %s", error)
            continue
        scene = (yield from pipeline.match_people(scene, gallery, models())) if gallery else scene
        if not any(actor.name and actor.faces for actor in scene.actors):
            log.warning("No known face is in %s; `roadscribe analyze --name` saves a scene with names.", file.name)
        step = Progress(f"Writing shots of {file.name}", number / len(files))
        writing = _write_shots(replace(scene, grounding=grounding), folder, questions)
        written += yield from during(writing, step)
    return written


def _analysed(file: Path, saved: Path, grounding: Grounding) -> Work[Scene]:
    if file.suffix.lower() == ".json":
        return load_scene(file)
    clip = open_clip(file)
    if saved.exists() and (scene := load_scene(saved)).clip == clip:
        return scene
    scene = yield from pipeline.analyze_clip(clip, grounding, models())
    scene.save(saved)
    return scene


def _write_shots(scene: Scene, folder: Path, questions: int) -> Work[int]:
    written = 0
    for start, end in _pieces(scene):
        place, times = folder / f"{start:08.2f}", uniform_times(start, end)
        frames = [_frame(scene, order, time) for order, time in enumerate(times)]
        names = {person.actor for frame in frames for person in frame.persons}
        if not names or (place / FILE_NAME).exists():
            continue
        # Whoever shows no face in these frames is not in the format, and so is a stranger in this shot.
        actors = [
            replace(actor, track=track, name=actor.name if actor.name in names else None)
            for actor in scene.actors
            if actor.kind in PEOPLE and (track := tuple(one for one in actor.track if start <= one.time <= end))
        ]
        shot = replace(scene, actors=tuple(actors))
        known = list({actor.name: actor for actor in actors if actor.name}.values())
        cast = [*known, *(actor for actor in prominent(actors, scene.clip) if not actor.name)][:MAX_PEOPLE]
        phrases = yield from _describe(shot, cast)
        caption = yield from _caption(shot, times, known, phrases)
        asked = list(_questions(cast, phrases, scene.clip.width)) if len(cast) > 1 else []
        random.Random(f"{start:.2f}").shuffle(asked)
        record = Shot(
            caption=caption,
            fps=scene.clip.fps,
            frame_width=scene.clip.width,
            frame_height=scene.clip.height,
            questions=[
                Question(id=n, type=t, question=q, answer=a) for n, (t, q, a) in enumerate(asked[:questions], 1)
            ],
            frames=frames,
        )
        try:
            (place / "frames").mkdir(parents=True, exist_ok=True)
            for frame, seen in zip(frames, frames_at(scene.clip, times), strict=True):
                Image.fromarray(seen.picture).save(frame_file(place, frame), quality=95)
        except OSError as error:
            raise RoadscribeError(f"{place} cannot be written: {str(error.strerror).lower()}.") from None
        write_document(record.model_dump(mode="json"), place / FILE_NAME, RoadscribeError)
        written += 1
    return written


def _pieces(scene: Scene) -> Iterator[tuple[float, float]]:
    for start, end in scene.shots:
        yield from pairwise(np.linspace(start, end, 1 + ceil((end - start) / MAX_SHOT_SECONDS)).tolist())


def _frame(scene: Scene, order: int, time: float) -> ShotFrame:
    persons = [
        Person(
            actor=actor.name,
            character=actor.name,
            bbox=face,
            track_id=int(actor.id[1:]),
            score=min(actor.faces, key=lambda one: abs(one.time - time)).confidence,
            person_bbox=actor.box_at(time),
        )
        for actor in scene.actors
        if actor.name and (face := actor.face_at(time))
    ]
    return ShotFrame(frame_order=order, frame_index=int(time * scene.clip.fps), timestamp=time, persons=persons)


def _describe(shot: Scene, cast: Sequence[Actor]) -> Work[Phrases]:
    """By question type and actor, words such as "wearing a blue shirt". Each is of one person's picture."""
    phrases = Phrases()
    sightings = [best_seen(shot, actor)[0] for actor in cast]
    for actor, viewing in zip(cast, (yield from Looks(models().vision).at_crops(shot.clip, sightings)), strict=True):
        for kind, request in PROMPTS["describe"].items():
            reply = yield from quietly(viewing, request, MAX_PHRASE_TOKENS)
            match = _PHRASE.match(reply)
            if match and not re.search(r"\b(nothing|anything|no|not)\b", reply, re.I):
                words = match[1][0].lower() + match[1][1:]
                if not any(unknown_names(words, {"t", "v"})):
                    phrases.setdefault(kind, {})[actor.id] = words
    return phrases


def _caption(shot: Scene, times: Sequence[float], known: Sequence[Actor], phrases: Phrases) -> Work[str]:
    """The model's own sentence if it names everyone once; else one put together from what it said of each."""
    vision, names = models().vision, [str(actor.name) for actor in known]
    if vision.large:
        shown = identity_frames(shot, times)
        caption = yield from prompted_caption((yield from vision.look(shown.pictures, shown.legend)))
        if names_each_once(caption, names) and not invents_a_name(caption, names) and caption.endswith("."):
            return " ".join(caption.split())
    said = [
        (actor.name, *(phrases.get(kind, {}).get(actor.id) for kind in ("appearance", "action"))) for actor in known
    ]
    if not all(all(parts) for parts in said):
        return ""
    return ", while ".join(f"{name}, {looks}, is {doing}" for name, looks, doing in said) + "."


def names_each_once(caption: str, names: Sequence[str]) -> bool:
    return sorted(name_pattern(names).findall(caption)) == sorted(set(names))


def invents_a_name(caption: str, names: Sequence[str]) -> bool:
    return any(unknown_names(caption, words_of(" ".join(names)) | {"p", "t", "v"}))


def _questions(cast: Sequence[Actor], phrases: Phrases, width: int) -> Iterator[tuple[str, str, str]]:
    """(type, question, answer), for each phrase that is true of one person alone."""
    answers = {actor.id: actor.name or UNIDENTIFIED for actor in cast}
    for kind, of_actor in phrases.items():
        for actor_id, words in of_actor.items():
            others = (other for other_id, other in of_actor.items() if other_id != actor_id)
            if not any(words_of(words) <= words_of(other) or words_of(other) <= words_of(words) for other in others):
                yield kind, f"Who is {words}?", answers[actor_id]
    spans = {actor.id: sorted(middle(one.box) / width for one in actor.track) for actor in cast}
    for actor_id, own in spans.items():
        rest = [x for other_id, span in spans.items() if other_id != actor_id for x in span]
        if own[-1] < min(rest) or own[0] > max(rest):
            yield "position", f"Who is furthest to the {'left' if own[0] < min(rest) else 'right'}?", answers[actor_id]
