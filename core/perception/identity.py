"""Matching faces to the user's reference photos. A sure match sets a name, and a weaker one suggests it."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np
import supervision as sv
from numpy.typing import NDArray

from roadscribe.core.backends.seams import FaceFinder, FaceMatcher
from roadscribe.core.perception.faces import MAX_SIDE
from roadscribe.core.perception.photos import People, face_in, photos_by_name
from roadscribe.core.progress import Progress, Work
from roadscribe.core.scene.actors import Actor, Sighting, area
from roadscribe.core.scene.mending import seen_apart
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import frames_at

Vectors = NDArray[np.float32]
Gallery = dict[str, Vectors]

FACES_AN_ACTOR = 3
MAX_SUGGESTIONS = 3
# Blur makes strangers alike, so a face of fewer pixels than this is only ever suggested.
MIN_FACE_AREA_TO_NAME = 32 * 40
# A name is set only this far ahead of the next likeliest.
LEAD = 0.03
# A name this far behind the likeliest is not worth a click.
MAX_LAG = 0.08
STAGE = "Matching faces"


def read_gallery(people: People, finder: FaceFinder, matcher: FaceMatcher) -> Work[Gallery]:
    photos, gallery = photos_by_name(people), {}
    for number, (name, files) in enumerate(photos.items()):
        vectors = []
        for photo in files:
            yield Progress(STAGE, number / len(photos))
            vectors.append(matcher.embed(*face_in(photo, name, finder)))
        gallery[name] = np.stack(vectors)
    return gallery


def match_faces(
    clip: Clip, actors: Sequence[Actor], gallery: Gallery, finder: FaceFinder, matcher: FaceMatcher
) -> Work[tuple[Actor, ...]]:
    """Each track is matched by itself, so a person is found again after a cut. No name is ever replaced."""
    found = {}
    for number, actor in enumerate(actors):
        yield Progress(STAGE, number / len(actors))
        if actor.faces and not actor.name and (vectors := _embeddings(clip, actor, finder, matcher)):
            found[actor.id] = likenesses(np.stack(vectors), gallery)
    matched = {actor.id: actor for actor in actors}
    for actor_id, alike in sorted(found.items(), key=lambda entry: -max(entry[1].values())):
        actor = matched[actor_id]
        # Nobody is in two places at once, and the likelier track has had its turn.
        elsewhere = {other.name for other in matched.values() if other.name and seen_apart(actor, other)}
        name = sure_name(alike, matcher.name_from)
        pixels = area(_clearest(actor)[-1].box) * min(1, MAX_SIDE / max(clip.width, clip.height)) ** 2
        if name and name not in elsewhere and pixels >= MIN_FACE_AREA_TO_NAME:
            matched[actor_id] = replace(actor, name=name, suggestions=())
        else:
            likely = suggested({one: alike[one] for one in alike if one not in elsewhere}, matcher.suggest_from)
            earlier = [one for one in actor.suggestions if one not in gallery]
            matched[actor_id] = replace(actor, suggestions=tuple(likely + earlier)[:MAX_SUGGESTIONS])
    return tuple(matched.values())


def likenesses(faces: Vectors, gallery: Gallery) -> dict[str, float]:
    """For each name, the likeliest first: the faces' mean cosine with their nearest photo."""
    alike = {name: float((faces @ photos.T).max(axis=1).mean()) for name, photos in gallery.items()}
    return dict(sorted(alike.items(), key=lambda entry: -entry[1]))


def sure_name(alike: Mapping[str, float], name_from: float | None) -> str | None:
    best, second, *_ = *alike.values(), -1.0
    return next(iter(alike)) if name_from is not None and best >= name_from and best - second >= LEAD else None


def suggested(alike: Mapping[str, float], suggest_from: float) -> list[str]:
    least = max(suggest_from, max(alike.values(), default=0) - MAX_LAG)
    return [name for name in alike if alike[name] >= least][:MAX_SUGGESTIONS]


def _clearest(actor: Actor) -> list[Sighting]:
    return sorted(actor.faces, key=lambda face: -(face.confidence**4) * area(face.box))[:FACES_AN_ACTOR]


def _embeddings(clip: Clip, actor: Actor, finder: FaceFinder, matcher: FaceMatcher) -> list[Vectors]:
    """The finder runs again on the clearest frames, so that scenes need keep no landmarks."""
    clearest = sorted(_clearest(actor), key=lambda face: face.time)
    vectors = []
    with closing(frames_at(clip, [face.time for face in clearest], max_side=MAX_SIDE)) as frames:
        for face, frame in zip(clearest, frames, strict=True):
            found = finder.find(frame.picture)
            overlaps = sv.box_iou_batch(np.array([face.box]) * frame.picture.shape[1] / clip.width, found.xyxy)[0]
            if len(found) and overlaps.max() > 0.3:
                vectors.append(matcher.embed(frame.picture, found.select(int(overlaps.argmax()))))
    return vectors
