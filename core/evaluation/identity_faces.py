"""`roadscribe evaluate faces`: the similarity from which a match may set a name."""

import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from roadscribe.core.backends.seams import FaceFinder, FaceMatcher
from roadscribe.core.errors import RoadscribeError, SceneError
from roadscribe.core.evaluation.shares import share
from roadscribe.core.perception.identity import Gallery, likenesses, suggested, sure_name
from roadscribe.core.perception.photos import face_in, photos_by_name
from roadscribe.core.progress import Progress, Work

GALLERY_SIZE, PHOTOS_A_PERSON, GALLERIES = 10, 2, 50
# The limit is 1%. Twenty people say little about others, so the threshold aims well under it.
STRANGERS_NAMED = 0.001

# Whose face it is, or None for a stranger's, and its likeness to each in the gallery.
Trial = tuple[str | None, Mapping[str, float]]


def evaluate_faces(
    folder: Path, finder: FaceFinder, matcher: FaceMatcher, seed: int
) -> Work[dict[str, dict[str, str]]]:
    photos, faces, unusable = photos_by_name(folder), {}, 0
    for number, (name, files) in enumerate(photos.items()):
        yield Progress("Reading faces", number / len(photos))
        vectors = []
        for file in files:
            try:
                vectors.append(matcher.embed(*face_in(file, name, finder)))
            except SceneError:
                unusable += 1
        if len(vectors) > PHOTOS_A_PERSON:
            faces[name] = np.stack(vectors)
    if len(faces) < 4 * GALLERY_SIZE:
        raise RoadscribeError(
            f"{folder} needs {4 * GALLERY_SIZE} people with {PHOTOS_A_PERSON + 1} usable photos each."
        )
    table = measure(faces, matcher.name_from, matcher.suggest_from, seed)
    return {
        column: {"matcher": matcher.name, "photos refused": str(unusable), **rows} for column, rows in table.items()
    }


def measure(faces: Gallery, name_from: float | None, suggest_from: float, seed: int) -> dict[str, dict[str, str]]:
    chance = random.Random(seed)
    people = chance.sample(sorted(faces), len(faces))
    tune, report = (list(_trials(faces, half, chance)) for half in (people[::2], people[1::2]))
    strangers = [max(alike.values()) for who, alike in tune if not who]
    found = float(np.ceil(100 * np.quantile(strangers, 1 - STRANGERS_NAMED)) / 100)
    table = {
        "tuning people": _figures(tune, found, suggest_from),
        "other people": _figures(report, found, suggest_from),
    }
    return (
        table if found == name_from else table | {"other people, as shipped": _figures(report, name_from, suggest_from)}
    )


def _trials(faces: Gallery, people: Sequence[str], chance: random.Random) -> Iterator[Trial]:
    for _ in range(GALLERIES):
        chosen = chance.sample(people, GALLERY_SIZE)
        given = {name: chance.sample(range(len(faces[name])), PHOTOS_A_PERSON) for name in chosen}
        gallery = {name: faces[name][rows] for name, rows in given.items()}
        for name in people:
            for face in np.delete(faces[name], given.get(name, []), axis=0):
                yield name if name in gallery else None, likenesses(face[None], gallery)


def _figures(trials: Sequence[Trial], name_from: float | None, suggest_from: float) -> dict[str, str]:
    def offered(alike: Mapping[str, float]) -> list[str]:
        return suggested(alike, suggest_from)

    known, strangers = [trial for trial in trials if trial[0]], [alike for who, alike in trials if not who]
    wrongly = sum(sure_name(alike, name_from) is not None for alike in strangers)
    return {
        "threshold": str(name_from),
        "strangers named": f"{wrongly / len(strangers):.2%} ({wrongly}/{len(strangers)})",
        "known people named": share(sure_name(alike, name_from) == who for who, alike in known),
        "known people misnamed": share(sure_name(alike, name_from) not in (who, None) for who, alike in known),
        "known people named or suggested first": share(offered(alike)[:1] == [who] for who, alike in known),
        "strangers with a suggestion": share(map(offered, strangers)),
    }
