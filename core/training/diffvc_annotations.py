"""Reads MSR-VTT, MSVD and VATEX annotations, or our own JSON Lines, and pairs them with videos."""

import csv
import io
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter

from roadscribe.core.diffvc.config import words_in
from roadscribe.core.documents import read_json, read_json_lines, read_text
from roadscribe.core.errors import RoadscribeError

log = logging.getLogger("roadscribe")

SPLIT_NAMES = {"training": "train", "val": "validate", "validation": "validate"}
Split = Annotated[
    Literal["train", "validate", "test"],
    BeforeValidator(lambda name: SPLIT_NAMES.get(plain := str(name).strip().lower(), plain)),
]
# In order of preference, where a video is there in several forms.
STRIP_SUFFIXES = (".jpg", ".jpeg", ".png")
MEDIA_SUFFIXES = (".mp4", ".avi", ".mkv", ".webm", ".mov", ".m4v", *STRIP_SUFFIXES)
MSVD_COLUMNS = ("videoid", "start", "end", "language", "description")
MSVD_SPLIT = 1200, 100, 670


@dataclass(frozen=True)
class Video:
    id: str
    split: str
    file: Path
    captions: tuple[str, ...]


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    id: str
    split: Split
    captions: list[str]


class _MsrVtt(BaseModel):
    class Entry(BaseModel):
        video_id: str
        split: Split

    class Sentence(BaseModel):
        video_id: str
        caption: str

    videos: list[Entry]
    sentences: list[Sentence]


class _Vatex(BaseModel):
    id: str = Field(alias="videoID")
    captions: list[str] = Field(alias="enCap", default=[])  # The private test set has none.


def read_videos(sources: Sequence[Path], folder: Path | None = None) -> list[Video]:
    """`sources` are annotation files, or folders of them. Videos lie anywhere under `folder`, or else beside them."""
    records: dict[str, _Record] = {}
    for file in (file for source in sources for file in _annotation_files(source)):
        for record in _READERS[file.suffix.lower()](file):
            known = records.setdefault(record.id, _Record(id=record.id, split=record.split, captions=[]))
            if known.split != record.split:
                raise RoadscribeError(f"{file} puts {record.id} in {record.split}, but it is already in {known.split}.")
            known.captions += filter(None, (" ".join(words_in(caption)) for caption in record.captions))
    folders = [folder] if folder else list(dict.fromkeys(s if s.is_dir() else s.parent for s in sources))
    media = [file for one in folders for file in one.rglob("*") if file.suffix.lower() in MEDIA_SUFFIXES]
    media.sort(key=lambda file: (MEDIA_SUFFIXES.index(file.suffix.lower()), file), reverse=True)
    files = {file.stem: file for file in media}
    captioned = [record for record in records.values() if record.captions]
    videos = [Video(r.id, r.split, files[r.id], tuple(r.captions)) for r in captioned if r.id in files]
    if not captioned:
        raise RoadscribeError(f"There are no captions in {sources[0]}.")
    if not videos:
        raise RoadscribeError(f"{folders[0]} has none of the videos, such as {captioned[0].id}.mp4; name --videos.")
    if len(videos) < len(captioned):
        log.warning(
            "%d of %d captioned videos have no file, and are left out.", len(captioned) - len(videos), len(captioned)
        )
    return videos


def in_split(videos: Sequence[Video], split: str) -> list[Video]:
    if chosen := [video for video in videos if video.split == split]:
        return chosen
    raise RoadscribeError(f"None of the {len(videos)} videos is in the {split} split.")


def _annotation_files(source: Path) -> list[Path]:
    if source.is_dir():
        # A data set's folder holds other text too, and may hold MSVD's captions in both forms.
        found = sorted(file for file in source.iterdir() if file.suffix.lower() in (".json", ".jsonl"))
        msvd = [*source.glob("AllVideoDescriptions.txt"), *source.glob("*[Cc]orpus.csv")]
        return [file for file in found if not file.name.startswith(".")] + msvd[:1]
    if source.suffix.lower() not in _READERS:
        raise RoadscribeError(f"{source.name} is not an annotation file: give .json, .jsonl, .csv or .txt.")
    return [source]


def _read_json(file: Path) -> Iterator[_Record]:
    if read_text(file).lstrip().startswith("{"):
        data = read_json(file, TypeAdapter(_MsrVtt))
        yield from _grouped(
            [(s.video_id, s.caption) for s in data.sentences], {v.video_id: v.split for v in data.videos}
        )
        return
    entries = read_json(file, TypeAdapter(list[_Vatex]))
    named: list[Any] = [split for split in ("train", "val", "test") if split in file.stem.lower()]
    if len(named) != 1:
        raise RoadscribeError(f"VATEX's split is in the file's name: put one of train, val or test in {file.name}.")
    yield from (_Record(id=entry.id, split=named[0], captions=entry.captions) for entry in entries)


def _read_msvd_text(file: Path) -> Iterator[_Record]:
    lines = [line.split(maxsplit=1) for line in read_text(file).splitlines() if not line.lstrip().startswith("#")]
    return _split_as_msvd([(line[0], line[1]) for line in lines if len(line) == 2])


def _read_msvd_table(file: Path) -> Iterator[_Record]:
    rows = csv.reader(io.StringIO(read_text(file)), strict=True)
    try:
        header, *body = [[cell.strip() for cell in row] for row in rows if "".join(row).strip()] or [[]]
    except csv.Error as error:
        raise RoadscribeError(f"{file}, line {rows.line_num}: {error}.") from None
    header = [name.lower() for name in header]
    if missing := [name for name in MSVD_COLUMNS if name not in header]:
        raise RoadscribeError(f"{file} is not MSVD's comma-separated table: its first row has no {missing[0]} column.")
    named = [dict.fromkeys(header, "") | dict(zip(header, row, strict=False)) for row in body]
    english = [row for row in named if row["language"].lower() == "english"]
    # pandas saves the seconds as 1.0.
    names = ["{videoid}_{start}_{end}".format(**row).replace(".0", "") for row in english]
    return _split_as_msvd(list(zip(names, (row["description"] for row in english), strict=True)))


def _split_as_msvd(pairs: list[tuple[str, str]]) -> Iterator[_Record]:
    """MSVD's files name no split, so the clips are divided in its usual proportions, in order of name."""
    names = sorted({name for name, _ in pairs})
    train, validate, _ = (round(count * len(names) / sum(MSVD_SPLIT)) for count in MSVD_SPLIT)
    splits = ["train"] * train + ["validate"] * validate + ["test"] * len(names)
    return _grouped(pairs, dict(zip(names, splits, strict=False)))


def _grouped(pairs: list[tuple[str, str]], splits: dict[str, Any]) -> Iterator[_Record]:
    return (_Record(id=name, split=splits[name], captions=[caption]) for name, caption in pairs if name in splits)


_READERS = {
    ".jsonl": lambda file: iter(read_json_lines(file, TypeAdapter(_Record))),
    ".json": _read_json,
    ".txt": _read_msvd_text,
    ".csv": _read_msvd_table,
}
