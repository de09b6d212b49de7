"""Scenes with names and questions, from our labels over the test clips or from shots in BAC's format."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from roadscribe.core.backends.seams import Detector
from roadscribe.core.perception.faces import assign
from roadscribe.core.perception.tracking import track_actors
from roadscribe.core.progress import Work
from roadscribe.core.scene.actors import NOBODY, PEOPLE, UNIDENTIFIED, Actor, Box, Presence, Sighting, covered
from roadscribe.core.scene.facts import View
from roadscribe.core.scene.scene import Scene
from roadscribe.core.settings import ASSETS
from roadscribe.core.training.identity_shots import Shot
from roadscribe.core.video.decode import Frame
from roadscribe.core.video.encode import write_video
from roadscribe.core.video.probe import open_clip

OUR_LABELS = ASSETS / "evaluation" / "identity.toml"
SHOT_FPS = 4
SHOT_SIDE = 1280


class Labels(BaseModel):
    names: dict[str, str]
    seen: dict[str, list[tuple[float, float, float, float, float]]]
    questions: list[tuple[str, str, str]]
    kept_back: bool = False


@dataclass(frozen=True)
class Asked:
    type: str
    text: str
    answer: str
    # The tracks of the one meant, where they are known.
    tracks: tuple[Actor, ...] | None


@dataclass(frozen=True)
class Case:
    name: str
    scene: Scene
    questions: Sequence[Asked]
    # The frames for the prompt; None leaves the choice to the product.
    times: Sequence[float] | None = None


def our_labels() -> dict[str, Labels]:
    """By the clip's file name, less its suffix."""
    return TypeAdapter(dict[str, Labels]).validate_python(tomllib.loads(OUR_LABELS.read_text(encoding="utf-8")))


def labelled_case(scene: Scene, labels: Labels) -> Case:
    clip, presence = scene.clip, Presence(actor for actor in scene.actors if actor.kind in PEOPLE)
    ids: dict[str, list[str]] = {}
    for person, marks in labels.seen.items():
        for time, x1, y1, x2, y2 in marks:
            mark = x1 * clip.width / 100, y1 * clip.height / 100, x2 * clip.width / 100, y2 * clip.height / 100
            overlaps = {actor.id: min(covered(mark, box), covered(box, mark)) for actor, box in presence.at(time)}
            if overlaps and max(overlaps.values()) > 0.5:
                ids.setdefault(person, []).append(max(overlaps, key=overlaps.__getitem__))
    for person, name in labels.names.items():
        for actor_id in ids.get(person, ()):
            scene = scene.rename(actor_id, name)
    questions = [
        Asked(kind, text, labels.names.get(who, UNIDENTIFIED), tuple(map(scene.actor, ids.get(who, ()))))
        if who
        else Asked(kind, text, NOBODY, None)
        for kind, text, who in labels.questions
    ]
    return Case(clip.path.stem, scene, questions)


def shot_case(folder: Path, shot: Shot, video: Path, detector: Detector) -> Work[Case]:
    """The format lists known faces only, so the frames become a clip in which the detector finds everyone else."""
    frames = (Frame(frame.time / SHOT_FPS, frame.picture) for frame in shot.pictures(folder, SHOT_SIDE))
    clip = open_clip(
        (yield from write_video(frames, video, fps=SHOT_FPS, sound_from=None, duration=len(shot.frames) / SHOT_FPS))
    )
    scale = clip.width / shot.frame_width

    def moved(sightings: Sequence[Sighting]) -> tuple[Sighting, ...]:
        return tuple(Sighting(one.time / SHOT_FPS, _scaled(one.box, scale), one.confidence) for one in sightings)

    known = [replace(one, track=moved(one.track), faces=moved(one.faces)) for one in shot.known_people(folder)]
    tracks = yield from track_actors(clip, detector)
    people = [actor for actor in tracks.actors if actor.kind in PEOPLE]
    times = [number / SHOT_FPS for number in range(len(shot.frames))]
    claimed = set()
    for time in times:
        faces = [face for actor in known if (face := actor.face_at(time))]
        present = [(actor, box) for actor in people if (box := actor.box_at(time))]
        claimed |= {present[owner][0].id for owner in assign(faces, [box for _, box in present]).values()}
    strangers = (actor for actor in people if actor.id not in claimed)
    actors = [*known, *(replace(actor, id=f"P{number}") for number, actor in enumerate(strangers, len(known) + 1))]
    view = View((clip.duration / 2,), travelling=False, is_road=False)
    scene = Scene(clip, tracks.camera, tuple(actors), (), (view,), tracks.shots, "auto", {}).recomposed()
    names = {p.character: p.actor for frame in shot.frames for p in frame.persons} | {a.name: a.name for a in known}
    questions = [
        Asked(one.type, one.question, name, tuple(actor for actor in known if actor.name == name) or None)
        for one in shot.questions
        for name in [names.get(one.answer) or one.answer]
    ]
    return Case(f"{folder.parent.name}/{folder.name}", scene, questions, times)


def _scaled(box: Box, scale: float) -> Box:
    return box[0] * scale, box[1] * scale, box[2] * scale, box[3] * scale
