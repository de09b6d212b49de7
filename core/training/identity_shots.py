"""BAC's data format: a folder a shot, holding input_sequence.json and frames/frame{index}.jpg."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, Field, FiniteFloat, PositiveFloat, PositiveInt, TypeAdapter

from roadscribe.core.documents import read_json
from roadscribe.core.errors import RoadscribeError
from roadscribe.core.perception.faces import person_around
from roadscribe.core.scene.actors import Actor, Sighting
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import Frame, frames_at
from roadscribe.core.video.probe import open_clip

FILE_NAME = "input_sequence.json"
Corners = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


class Person(BaseModel):
    actor: str = Field(pattern=r"\w")
    character: str | None = None
    # The face.
    bbox: Corners
    track_id: int | str | None = None
    score: float | None = None
    # Ours alone: the detector's box, for which the authors have only an estimate.
    person_bbox: Corners | None = None


class ShotFrame(BaseModel):
    frame_order: int
    frame_index: int
    timestamp: float | str
    persons: list[Person] = []


class Question(BaseModel):
    id: int | str
    type: str
    question: str = Field(pattern=r"\w")
    answer: str


class Shot(BaseModel):
    caption: str = ""
    fps: PositiveFloat
    frame_width: PositiveInt
    frame_height: PositiveInt
    questions: list[Question] = []
    frames: list[ShotFrame] = Field(min_length=1, max_length=64)

    def clip(self, folder: Path) -> Clip:
        """The frames as if a second apart, whatever their true times."""
        return Clip(folder, len(self.frames), self.frame_width, self.frame_height, 1.0)

    def in_order(self) -> list[ShotFrame]:
        return sorted(self.frames, key=lambda frame: frame.frame_order)

    def pictures(self, folder: Path, max_side: int) -> list[Frame]:
        files = (open_clip(frame_file(folder, frame)) for frame in self.in_order())
        return [
            Frame(second, frame.picture)
            for second, file in enumerate(files)
            for frame in frames_at(file, [0.0], max_side=max_side)
        ]

    def known_people(self, folder: Path) -> list[Actor]:
        seen: dict[str, dict[int, Person]] = {}
        for second, frame in enumerate(self.in_order()):
            for person in frame.persons:
                seen.setdefault(person.actor, {}).setdefault(second, person)
        clip = self.clip(folder)
        return [
            Actor(
                f"P{number}",
                "pedestrian",
                tuple(Sighting(at, one.person_bbox or person_around(one.bbox, clip), 1.0) for at, one in times.items()),
                tuple(Sighting(at, one.bbox, 1.0) for at, one in times.items()),
                name=name,
            )
            for number, (name, times) in enumerate(seen.items(), 1)
        ]


def frame_file(folder: Path, frame: ShotFrame) -> Path:
    return folder / "frames" / f"frame{frame.frame_index}.jpg"


def shot_folders(folder: Path) -> list[Path]:
    return sorted(file.parent for file in folder.rglob(FILE_NAME))


def read_shots(folders: Sequence[Path]) -> list[tuple[Path, Shot]]:
    """All are checked at once, so that a long run cannot fail at its last shot."""
    shape = TypeAdapter(Shot)
    shots = [(folder, read_json(folder / FILE_NAME, shape)) for folder in folders]
    for folder, shot in shots:
        if missing := [file for frame in shot.frames if not (file := frame_file(folder, frame)).is_file()]:
            raise RoadscribeError(f"{missing[0]} is missing, though {FILE_NAME} lists it.")
    return shots
