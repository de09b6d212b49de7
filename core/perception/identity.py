"""Matching faces to the user's reference photos. Matches are suggestions: only the user gives a name."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import supervision as sv
from numpy.typing import NDArray

from roadscribe.core.backends.seams import FaceFinder, FaceMatcher
from roadscribe.core.errors import SceneError
from roadscribe.core.perception.faces import MAX_SIDE
from roadscribe.core.progress import Progress, Work
from roadscribe.core.scene.actors import Actor, area, checked_name
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import frames_at
from roadscribe.core.video.probe import open_clip

People = Mapping[str, Sequence[str | Path] | str | Path]
Gallery = dict[str, NDArray[np.float32]]

FACES_AN_ACTOR = 3
STAGE = "Matching faces"


def read_gallery(people: People, finder: FaceFinder, matcher: FaceMatcher) -> Work[Gallery]:
    gallery = {}
    for number, (name, given) in enumerate(people.items()):
        photos = [given] if isinstance(given, str | Path) else given
        if not photos:
            raise SceneError(f"No photo was given for {name}.")
        vectors = []
        for photo in photos:
            yield Progress(STAGE, number / len(people))
            (frame,) = frames_at(open_clip(photo), [0.0], max_side=MAX_SIDE)
            faces = finder.find(frame.picture)
            if len(faces) != 1:
                raise SceneError(f"{Path(photo).name} shows {len(faces) or 'no'} faces; give a photo of {name} alone.")
            vectors.append(matcher.embed(frame.picture, faces))
        gallery[checked_name(name)] = np.stack(vectors)
    return gallery


def suggest_names(
    clip: Clip, actors: Sequence[Actor], gallery: Gallery, finder: FaceFinder, matcher: FaceMatcher
) -> Work[tuple[Actor, ...]]:
    matched = []
    for number, actor in enumerate(actors):
        yield Progress(STAGE, number / len(actors))
        vectors = _embeddings(clip, actor, finder, matcher) if gallery and actor.faces else []
        likeness = {
            name: float((np.stack(vectors) @ known.T).max(axis=1).mean()) for name, known in gallery.items() if vectors
        }
        names = sorted(
            (name for name in likeness if likeness[name] >= matcher.suggest_from), key=lambda n: -likeness[n]
        )
        matched.append(replace(actor, suggestions=tuple(names)))
    return tuple(matched)


def _embeddings(clip: Clip, actor: Actor, finder: FaceFinder, matcher: FaceMatcher) -> list[NDArray[np.float32]]:
    """From the clearest sightings. The finder runs again on those frames, so that scenes need keep no landmarks."""
    clearest = sorted(actor.faces, key=lambda face: -face.confidence * area(face.box))[:FACES_AN_ACTOR]
    clearest.sort(key=lambda face: face.time)
    vectors = []
    with closing(frames_at(clip, [face.time for face in clearest], max_side=MAX_SIDE)) as frames:
        for face, frame in zip(clearest, frames, strict=True):
            found = finder.find(frame.picture)
            overlaps = sv.box_iou_batch(np.array([face.box]) * frame.picture.shape[1] / clip.width, found.xyxy)[0]
            if len(found) and overlaps.max() > 0.3:
                vectors.append(matcher.embed(frame.picture, found.select(int(overlaps.argmax()))))
    return vectors
