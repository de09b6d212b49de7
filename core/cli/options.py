"""Options that several commands share."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

Source = Annotated[Path, Argument(metavar="CLIP", help="A video, or a scene saved as .json.", show_default=False)]
Start = Annotated[float, Option(help="Trim: the first second to use.")]
End = Annotated[float | None, Option(help="Trim: the last second to use.")]
Detector = Annotated[str | None, Option(help="detr, yolo, or the path of ultralytics weights.")]
Grounding = Annotated[str | None, Option(help="auto (the default), fvb, pvb, ftc, fvb+ftc, pvb+ptc or none.")]
Names = Annotated[list[str] | None, Option("--name", metavar="ID=NAME", help="Name an actor, as in P1=Ada.")]
People = Annotated[
    Path | None, Option(metavar="FOLDER", help="Reference photos: NAME.jpg, or a folder NAME, for each person.")
]
Notes = Annotated[list[str] | None, Option("--note", help="A fact that the camera cannot know.")]
Role = Annotated[
    str | None, Option(help="Your part: driver, passenger, cyclist, motorcyclist, pedestrian or bystander.")
]
Place = Annotated[str | None, Option(help="Where it happened.")]
Date = Annotated[str | None, Option(help="When it happened.")]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same result.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]

DEFAULT_INTENSITY = 0.7


def intensities(pairs: list[str]) -> dict[str, float]:
    """`sarcastic=0.9`, or a bare name for a strong one."""
    parsed = {}
    for pair in pairs:
        name, given, value = pair.partition("=")
        try:
            parsed[name] = float(value) if given else DEFAULT_INTENSITY
        except ValueError:
            raise BadParameter(f"{pair!r} should read like sarcastic=0.9.") from None
    return parsed


def merges(pairs: list[str] | None) -> list[tuple[str, str]]:
    return [(first, second) for first, second in _matched(pairs, r"(\w+) ?[+,=] ?(\w+)", "P1+P3")]


def splits(pairs: list[str] | None) -> list[tuple[str, float]]:
    return [(actor, float(seconds)) for actor, seconds in _matched(pairs, r"(\w+) ?[@=] ?(\d*\.?\d+)s?", "P2@3.5")]


def _matched(texts: list[str] | None, pattern: str, example: str) -> Iterator[tuple[str, ...]]:
    for text in texts or ():
        if not (match := re.fullmatch(pattern, text)):
            raise BadParameter(f"{text!r} should read like {example}.")
        yield match.groups()


def names(pairs: list[str] | None) -> dict[str, str]:
    if bad := [pair for pair in pairs or () if "=" not in pair]:
        raise BadParameter(f"{bad[0]!r} should read like P1=Ada.")
    return dict(pair.split("=", 1) for pair in pairs or ())
