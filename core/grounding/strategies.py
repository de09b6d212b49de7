"""BAC's ways of telling a model who is where, and `auto`, which chooses for each person."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal, get_args

from roadscribe.core.errors import SceneError
from roadscribe.core.scene.actors import PEOPLE, Actor, Box, Presence, area

Grounding = Literal["auto", "fvb", "pvb", "ftc", "fvb+ftc", "pvb+ptc", "none"]
GROUNDINGS: tuple[Grounding, ...] = get_args(Grounding)

# BAC found person boxes better than face boxes for faces under this many square pixels.
MIN_FACE_AREA = 4000


@dataclass(frozen=True)
class Mark:
    actor: Actor
    box: Box
    on_face: bool


def grounding_named(name: str) -> Grounding:
    for grounding in GROUNDINGS:
        if grounding == str(name).lower().replace(" ", ""):
            return grounding
    raise SceneError(f"{name!r} is not a grounding; choose one of {', '.join(GROUNDINGS)}.")


class Marker:
    """The boxes that one strategy gives at any time."""

    def __init__(self, actors: Sequence[Actor], grounding: Grounding) -> None:
        self.draws = grounding not in ("ftc", "none")
        self.writes_coordinates = grounding.endswith("tc")
        self._grounding = grounding
        self._presence = Presence(() if grounding == "none" else actors)
        # Decided once for the whole track, so that a box does not flip between face and body as the face grows.
        self._large_faces = {a.id for a in actors if a.faces and median(area(f.box) for f in a.faces) >= MIN_FACE_AREA}

    def marks_at(self, seconds: float) -> list[Mark]:
        marks = []
        for actor, box in self._presence.at(seconds):
            face = actor.face_at(seconds)
            faces_only = actor.kind in PEOPLE and self._grounding.startswith("f")
            if face and (faces_only or (self._grounding == "auto" and actor.id in self._large_faces)):
                marks.append(Mark(actor, face, on_face=True))
            elif not faces_only:
                marks.append(Mark(actor, box, on_face=False))
        return marks
