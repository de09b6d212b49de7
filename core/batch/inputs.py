"""The files of a batch, and the key that each one's results are kept under."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath

from roadscribe.core.errors import RoadscribeError
from roadscribe.core.video.samples import samples_of

MAX_FILES = 10_000
RESULT_FILES = "results-files"
CLUTTER = {"thumbs.db", "desktop.ini", "system volume information", "$recycle.bin", "__macosx", "lost+found"}

Source = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


@dataclass(frozen=True)
class Item:
    name: str
    path: Path
    key: str


def list_files(source: Source, out: Path) -> dict[str, Path]:
    """Each file by the name that its row gets: every file under a folder, or those of a list."""
    if isinstance(source, str | os.PathLike):
        folder = Path(source).absolute()
        if not folder.is_dir():
            raise RoadscribeError(f"There is no folder at {folder}.")
        if out.exists() and out.samefile(folder):
            raise RoadscribeError(f"The results need a folder of their own, such as {out / 'results'}.")
        try:
            found = [(path.relative_to(folder).as_posix(), path) for path in islice(_walk(folder, out), MAX_FILES + 1)]
        except OSError as error:
            raise RoadscribeError(f"{folder} cannot be read: {str(error.strerror).lower()}.") from None
    else:
        found = [(Path(path).name, Path(path).absolute()) for path in source]
    if not found:
        raise RoadscribeError("There are no files to caption.")
    if len(found) > MAX_FILES:
        raise RoadscribeError(f"A batch takes at most {MAX_FILES:,} files; run it on one subfolder at a time.")
    files, uses = dict[str, Path](), Counter[str]()
    for name, path in found:
        unique = name = printable(name)
        while unique in files:
            uses[name] += 1
            unique = f"{name} ({uses[name] + 1})"
        files[unique] = path
    return files


def identify(name: str, path: Path) -> Item:
    """The key holds when the folder is moved or copied, and changes when a camera reuses a file's name."""
    digest = hashlib.sha256(name.encode())
    with suppress(OSError, ValueError):  # Opening the clip will say what is wrong.
        if path.is_file():
            digest.update(samples_of(path))
    stem = re.sub(r"[^A-Za-z0-9_]+", "-", PurePosixPath(name).stem).strip("-")[:40]
    return Item(name, path, f"{stem or 'clip'}-{digest.hexdigest()[:16]}")


def printable(text: str) -> str:
    """A file's name need not be valid Unicode, but a table must be."""
    return text.encode(errors="backslashreplace").decode()


def _walk(folder: Path, out: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    real = folder.resolve()
    if real in above or real == out.resolve() or (above and (folder / RESULT_FILES).is_dir()):
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name.lower() in CLUTTER:
            continue
        try:
            yield from _walk(path, out, above | {real}) if path.is_dir() else [path]
        except OSError:
            yield path  # A folder that cannot be read gets a row, so that nothing is left out in silence.
