"""A batch's folder. Each file is replaced whole, and a clip's record is written last, so any crash can be resumed."""

import hashlib
import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from roadscribe.core.batch.inputs import RESULT_FILES, Item
from roadscribe.core.batch.results import CSV, INDEX, JSONL, Row
from roadscribe.core.batch.review import Outcome
from roadscribe.core.batch.tables import VERSION, row_to_dict
from roadscribe.core.documents import read_document, write_document, write_file
from roadscribe.core.errors import RoadscribeError, SceneError
from roadscribe.core.scene.scene import Scene
from roadscribe.core.scene.storage import load_scene

_ROW = TypeAdapter(Row)


class Recipe(NamedTuple):
    """Whatever decides a clip's scene, and whatever then decides its caption."""

    seeing: Mapping[str, Any]
    writing: Mapping[str, Any]


class Store:
    def __init__(self, folder: Path, recipe: Recipe) -> None:
        self.folder, self._files = folder, folder / RESULT_FILES
        self._manifest = self._files / "batch.json"
        # As it will read back.
        self._recipe: dict[str, Any] = json.loads(json.dumps(recipe._asdict(), default=str))
        self._digests: list[str] = []

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder for one run."""
        lock = FileLock(self._files / ".lock", blocking=False, thread_local=False)
        try:
            taken = [name for name in (CSV, JSONL, INDEX) if (self.folder / name).exists()]
            if taken and not self._files.is_dir():
                raise RoadscribeError(f"{self.folder / taken[0]} is not a batch's own; choose another folder.")
            self._files.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise RoadscribeError(f"Another batch is writing to {self.folder}.") from None
        except OSError as error:
            raise RoadscribeError(f"{self.folder} cannot be written: {str(error.strerror).lower()}.") from None
        try:
            if self._manifest.is_file() and self._manifest.stat().st_size:  # A power cut can leave it empty.
                self._digests = read_document(self._manifest, "batch", VERSION, _digests, RoadscribeError, 1)
            for folder in (self.folder, self._files):
                for leftover in folder.glob(f".{'[0-9a-f]' * 32}.partial"):
                    leftover.unlink()
            yield
        finally:
            lock.release()

    def row(self, item: Item) -> Row | None:
        """What an earlier run made of the file, if it was asked the same and all that it made is still there."""
        record = self._record(item)
        if not record or record.get("recipe") != self._recipe:
            return None
        with suppress(ValueError, SceneError):
            row = self._with_files(item, _ROW.validate_python({**record, "path": item.path}))
            if all(path.is_file() and path.stat().st_size for path in (row.scene, row.thumbnail) if path):
                return row if record.get("clip") == str(item.path) else self._repointed(item, row, record)
        return None

    def scene(self, item: Item) -> Scene | None:
        """An earlier run's, if it saw the clip in the same way."""
        record = self._record(item)
        with suppress(RoadscribeError, LookupError, TypeError):
            if record and record["scene"] and record["recipe"]["seeing"] == self._recipe["seeing"]:
                return load_scene(self._path(item, "scene.json"))
        return None

    def begin(self, item: Item) -> None:
        """Leave a trace, in case this file is what ends the process."""
        write_file(b"", self._path(item, "begun"), RoadscribeError)

    def begun_at(self, item: Item) -> float:
        """When a run last began the file and did not end it; 0 if none did."""
        trace = self._path(item, "begun")
        return trace.stat().st_mtime if trace.exists() else 0

    def save(self, outcome: Outcome) -> Row:
        item, row = outcome.item, self._with_files(outcome.item, outcome.row)
        if outcome.scene and outcome.thumbnail:
            outcome.scene.save(self._path(item, "scene.json"))
            write_file(outcome.thumbnail, self._path(item, "jpg"), RoadscribeError)
        # A failure, as when a card is pulled out, must not cost what an earlier run found.
        if row.status == "done" or (self._record(item) or {}).get("status") != "done":
            record = {**row_to_dict(row, self.folder), "recipe": self._recipe, "clip": str(item.path)}
            write_document(record, self._path(item, "json"), RoadscribeError)
        self._path(item, "begun").unlink(missing_ok=True)
        return row

    def publish(self, tables: Mapping[str, bytes]) -> None:
        """Write the tables. One that the user has changed is kept under another name."""
        ours = [digest for name in tables if (digest := self._keep_if_edited(self.folder / name))]
        # Old and new are both listed first, so that a crash in between makes neither look edited.
        self._digests = [*ours, *map(_digest, tables.values())]
        manifest = {"format": "roadscribe batch", "version": VERSION, "digests": self._digests}
        write_document(manifest, self._manifest, RoadscribeError)
        for name, contents in tables.items():
            write_file(contents, self.folder / name, RoadscribeError)

    def _repointed(self, item: Item, row: Row, record: dict[str, Any]) -> Row:
        """The clip has moved, and its scene must lead to it."""
        if row.scene:
            scene = load_scene(row.scene)
            replace(scene, clip=replace(scene.clip, path=item.path)).save(row.scene)
        write_document(record | {"clip": str(item.path)}, self._path(item, "json"), RoadscribeError)
        return row

    def _keep_if_edited(self, path: Path) -> str | None:
        """Gives the digest of a table that is still as it was written."""
        try:
            if not path.exists():
                return None
            if (digest := _digest(path.read_bytes())) in self._digests:
                return digest
            names = (path.with_stem(f"{path.stem}-edited-{number}") for number in count(1))
            kept = path.rename(next(name for name in names if not name.exists()))
        except OSError as error:
            raise RoadscribeError(f"{path} cannot be replaced: {str(error.strerror).lower()}.") from None
        logging.getLogger("roadscribe").warning("%s has been edited, so it is kept as %s.", path.name, kept.name)
        return None

    def _record(self, item: Item) -> dict[str, Any] | None:
        with suppress(RoadscribeError):
            return read_document(self._path(item, "json"), "batch row", VERSION, dict, RoadscribeError, 1)
        return None

    def _with_files(self, item: Item, row: Row) -> Row:
        if row.status != "done":
            return row
        return replace(row, scene=self._path(item, "scene.json"), thumbnail=self._path(item, "jpg"))

    def _path(self, item: Item, suffix: str) -> Path:
        return self._files / f"{item.key}.{suffix}"


def _digest(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()


def _digests(manifest: dict[str, Any]) -> list[str]:
    return list(manifest["digests"])
