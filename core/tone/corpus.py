"""Tone records on disk: JSON Lines, one fact sheet a line with its records."""

import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt, TypeAdapter, model_validator

from roadscribe.core.documents import read_json_lines
from roadscribe.core.errors import RoadscribeError
from roadscribe.core.settings import ASSETS
from roadscribe.core.tone import structure

CORPUS = ASSETS / "corpus"
# The writer's own drafts, marked and rewritten.
REVIEWED = CORPUS / "reviewed"
Split = Literal["train", "validation", "test"]


class Sample(BaseModel, frozen=True, extra="forbid", strict=True):
    """A draft by the writer itself, as a reviewer marked it."""

    text: str
    # The sentences to refuse, counted from 0.
    struck: list[NonNegativeInt] = []
    # Whether it misses the asked voice.
    weak: bool = False

    @model_validator(mode="after")
    def _marks_point_at_sentences(self) -> Self:
        if self.struck and max(self.struck) >= (count := len(structure.sentences(structure.body(self.text)))):
            raise ValueError(f"struck counts from 0, and the sample has {count} sentences")
        return self


class Record(BaseModel, frozen=True):
    """Length and switches are read from the drafts themselves, so they cannot disagree with them."""

    facts_used: PositiveInt
    style: dict[str, float]
    personality: dict[str, float]
    style_draft: str
    personality_draft: str
    style_samples: list[Sample] = []
    # Rewrites of the first style sample.
    personality_samples: list[Sample] = []

    @model_validator(mode="after")
    def _rewrites_have_a_draft(self) -> Self:
        if self.personality_samples and not self.style_samples:
            raise ValueError("personality_samples need the style sample that they rewrite")
        return self


class Sheet(BaseModel, frozen=True):
    sheet: str
    kind: str = ""
    facts: list[str] = Field(min_length=1)
    records: list[Record] = Field(min_length=1)
    # A video, absolute or relative to the file, for training the video-conditioned chain of thought.
    clip: Path | None = None

    @property
    def split(self) -> Split:
        bucket = zlib.crc32(self.sheet.encode()) % 100
        return "test" if bucket < 8 else "validation" if bucket < 11 else "train"


def read_sheets(source: Path = CORPUS) -> list[Sheet]:
    """Every sheet in a file, or in a folder's .jsonl files."""
    files = sorted(source.glob("*.jsonl")) if source.is_dir() else [source]
    sheets = [sheet for file in files for sheet in _read_file(file)]
    if not sheets:
        raise RoadscribeError(f"{source} holds no tone records.")
    return sheets


@cache
def corpus_drafts(source: Path = CORPUS) -> tuple[str, ...]:
    records = (record for sheet in read_sheets(source) for record in sheet.records)
    return tuple(dict.fromkeys(draft for record in records for draft in (record.style_draft, record.personality_draft)))


def _read_file(file: Path) -> Iterator[Sheet]:
    for sheet in read_json_lines(file, TypeAdapter(Sheet)):
        yield sheet.model_copy(update={"clip": file.parent / sheet.clip}) if sheet.clip else sheet
