"""Finding faces and tying each to its person."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np
import supervision as sv
from scipy.optimize import linear_sum_assignment

from roadscribe.core.backends.seams import FaceFinder
from roadscribe.core.progress import Progress, Work
from roadscribe.core.scene.actors import MAX_FACE_GAP_SECONDS, PEOPLE, VEHICLES, Actor, Box, Presence, Sighting
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import frame_numbers, frames_at, scaled_size

FPS = 3
MAX_SIDE = 960
# Of that frame. On anyone smaller, a face is under 8 px.
MIN_PERSON_PIXELS = 50
# A face with no person around it becomes a person only on this much evidence.
LONE_CONFIDENCE, LONE_SIGHTINGS = 0.9, 3
_NOT_THEIRS = 1e6


def find_faces(clip: Clip, actors: Sequence[Actor], finder: FaceFinder) -> Work[tuple[Actor, ...]]:
    """The actors with their faces, then any person of whom only the face was found."""
    faces: dict[str, list[Sighting]] = defaultdict(list)
    lone: list[list[Sighting]] = []
    presence = Presence(actors)
    times = [number / FPS for number in frame_numbers(clip, FPS)] or [0.0]
    if any(actor.kind in VEHICLES for actor in actors):  # In traffic, no face shows without its person.
        tall = MIN_PERSON_PIXELS * clip.height / scaled_size(clip, MAX_SIDE)[1]
        times = [t for t in times if any(a.kind in PEOPLE and box[3] - box[1] >= tall for a, box in presence.at(t))]
    with closing(frames_at(clip, times, max_side=MAX_SIDE)) as frames:
        for frame in frames:
            found = finder.find(frame.picture)
            boxes = found.xyxy * clip.width / frame.picture.shape[1]
            confidences = np.ones(len(found)) if found.confidence is None else found.confidence
            seen = [
                Sighting(frame.time, tuple(box), c) for box, c in zip(boxes.tolist(), confidences.tolist(), strict=True)
            ]
            present = presence.at(frame.time)
            people = [(actor, box) for actor, box in present if actor.kind in PEOPLE]
            owners = assign([face.box for face in seen], [box for _, box in people])
            for number, face in enumerate(seen):
                if number in owners:
                    faces[people[owners[number]][0].id].append(face)
                # A face inside some other box is an advert on a bus, or a second find on the same person.
                elif face.confidence >= LONE_CONFIDENCE and not any(_holds(box, face.box) for _, box in present):
                    _follow(lone, face)
            yield Progress("Finding faces", min(1.0, frame.time / clip.duration))
    first = 1 + sum(actor.kind in PEOPLE for actor in actors)
    steady = (track for track in lone if len(track) >= LONE_SIGHTINGS)
    newcomers = [
        Actor(
            f"P{number}", "pedestrian", tuple(replace(f, box=person_around(f.box, clip)) for f in track), tuple(track)
        )
        for number, track in enumerate(steady, first)
    ]
    return (*(replace(actor, faces=tuple(faces[actor.id])) for actor in actors), *newcomers)


def assign(faces: Sequence[Box], people: Sequence[Box]) -> dict[int, int]:
    """Each face's person, one face a person, by nearness to where a head would be."""
    costs = np.array([[_distance_from_head(face, person) for person in people] for face in faces])
    pairs = zip(*linear_sum_assignment(costs.reshape(len(faces), len(people))), strict=True)
    return {int(face): int(person) for face, person in pairs if costs[face, person] < _NOT_THEIRS}


def person_around(face: Box, clip: Clip) -> Box:
    """BAC's estimate: 2.5 face widths by 6.5 face heights, centred, from 0.15 face heights above the face."""
    width, height, middle = face[2] - face[0], face[3] - face[1], (face[0] + face[2]) / 2
    top = face[1] - 0.15 * height
    left, right = middle - 1.25 * width, middle + 1.25 * width
    return max(0.0, left), max(0.0, top), min(clip.width, right), min(clip.height, top + 6.5 * height)


def _distance_from_head(face: Box, person: Box) -> float:
    size = face[3] - face[1]
    below_top = (face[1] - person[1]) / size
    if not _holds(person, face) or below_top > 2:
        return _NOT_THEIRS
    return abs(below_top - 0.2) + abs(face[0] + face[2] - person[0] - person[2]) / (person[2] - person[0])


def _holds(box: Box, face: Box) -> bool:
    return box[0] < (face[0] + face[2]) / 2 < box[2] and box[1] < (face[1] + face[3]) / 2 < box[3]


def _follow(tracks: list[list[Sighting]], face: Sighting) -> None:
    for track in reversed(tracks):
        if (
            0 < face.time - track[-1].time <= MAX_FACE_GAP_SECONDS
            and sv.box_iou(list(track[-1].box), list(face.box)) > 0.2
        ):
            track.append(face)
            return
    tracks.append([face])
