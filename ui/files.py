"""One visitor's files. Uploads are kept where the server never serves them; only what we make is served."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import cv2
import numpy as np
from numpy.typing import NDArray

from roadscribe.core import public as core

MEGABYTE = 2**20
# Left free for everything else on the machine.
SPARE_BYTES = 200 * MEGABYTE
# The part of a limited disk that one visitor may fill.
VISITOR_SHARE = 1 / 20


class Files:
    def __init__(self, private: Path, served: Path) -> None:
        # A served file is as secret as its address.
        secret = secrets.token_urlsafe(18)
        self.private, self.served = private / secret, served / secret
        self._lasting, self._root = served / secrets.token_urlsafe(18), private.parent

    @property
    def folders(self) -> tuple[Path, ...]:
        return self.private, self.served, self._lasting

    def keep(self, upload: str) -> Path:
        """Move an upload into this visitor's own folder."""
        source = Path(upload)
        self._check_share(core.load_settings(), size_of(source.parent))
        try:
            kept = source.replace(_new_folder(self.private) / source.name)
        except OSError:
            raise core.RoadscribeError(f"{source.name} did not arrive; upload it again.") from None
        with suppress(OSError):
            source.parent.rmdir()
        return kept

    def forget(self, path: Path) -> None:
        """Delete one of this visitor's files. The examples are nobody's, and stay."""
        if path.parent.parent in self.folders:
            shutil.rmtree(path.parent, ignore_errors=True)

    def new(self, name: str, *, lasting: bool = False) -> Path:
        """A path to serve that no browser has cached. Unless it is `lasting`, it goes when the clip changes."""
        settings = core.load_settings()
        self._check_share(settings)
        folder = _new_folder(self._lasting if lasting else self.served)
        check_room(self._root, settings)
        return folder / name

    def picture(self, name: str, picture: NDArray[np.uint8]) -> Path:
        path = self.new(name)
        _, encoded = cv2.imencode(path.suffix, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))
        path.write_bytes(encoded.tobytes())
        return path

    def clear_served(self) -> None:
        shutil.rmtree(self.served, ignore_errors=True)

    def delete(self) -> None:
        for folder in self.folders:
            shutil.rmtree(folder, ignore_errors=True)

    def _check_share(self, settings: core.Settings, more: int = 0) -> None:
        if not settings.max_disk_megabytes:
            return
        share = max(VISITOR_SHARE * settings.max_disk_megabytes, 2 * settings.max_megabytes)
        if more + sum(map(size_of, self.folders)) > share * MEGABYTE:
            raise core.RoadscribeError(f"A visitor can keep {share:g} MB here; delete your data to go on.")


def check_room(root: Path, settings: core.Settings, more: int = 0) -> None:
    """Refuse to add `more` bytes to a full disk, or past the host's limit for all visitors together."""
    limit = settings.max_disk_megabytes
    if shutil.disk_usage(root).free < more + SPARE_BYTES or (limit and size_of(root) + more > limit * MEGABYTE):
        raise core.RoadscribeError("The server has no room for more files; try again later.")


def size_of(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # Others delete their files meanwhile.
                total += Path(parent, name).stat().st_size
    return total


def url_of(path: Path) -> str:
    """Relative, so that it holds behind a proxy's path prefix."""
    return f"gradio_api/file={quote(path.as_posix())}"


def _new_folder(parent: Path) -> Path:
    folder = parent / secrets.token_hex(6)
    folder.mkdir(parents=True)
    return folder
