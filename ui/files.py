"""One visitor's files. Uploads are kept where the server never serves them; only what we make is served."""

import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import cv2
import numpy as np
from numpy.typing import NDArray

from roadscribe.core import public as core


class Files:
    def __init__(self, private: Path, served: Path) -> None:
        # A served file is as secret as its address.
        secret = secrets.token_urlsafe(18)
        self.private, self.served = private / secret, served / secret

    def keep(self, upload: str) -> Path:
        """Move an upload out of Gradio's cache, which all visitors share."""
        source = Path(upload)
        try:
            kept = source.replace(_new_folder(self.private) / source.name)
        except OSError:
            raise core.RoadscribeError(f"{source.name} did not arrive; upload it again.") from None
        with suppress(OSError):
            source.parent.rmdir()
        return kept

    def forget(self, path: Path) -> None:
        """Delete one of this visitor's files. The examples are nobody's, and stay."""
        if path.parent.parent in (self.private, self.served):
            shutil.rmtree(path.parent, ignore_errors=True)

    def new(self, name: str) -> Path:
        """A path to serve that no browser has cached."""
        return _new_folder(self.served) / name

    def picture(self, name: str, picture: NDArray[np.uint8]) -> Path:
        path = self.new(name)
        _, encoded = cv2.imencode(path.suffix, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))
        path.write_bytes(encoded.tobytes())
        return path

    def clear_served(self) -> None:
        shutil.rmtree(self.served, ignore_errors=True)

    def delete(self) -> None:
        self.clear_served()
        shutil.rmtree(self.private, ignore_errors=True)


def url_of(path: Path) -> str:
    """Relative, so that it holds behind a proxy's path prefix."""
    return f"gradio_api/file={quote(path.as_posix())}"


def _new_folder(parent: Path) -> Path:
    folder = parent / secrets.token_hex(6)
    folder.mkdir(parents=True)
    return folder
