"""Receives uploads in Gradio's stead.

Gradio files them by their contents, so two visitors with one clip would share a path. It also keeps the pieces of
an upload that breaks off, and holds form fields of any size in memory.
"""

import asyncio
import secrets
import shutil
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from gradio.route_utils import GradioMultiPartParser
from gradio.routes import file_upload_statuses
from gradio_client.utils import strip_invalid_filename_characters  # type: ignore[import-untyped]
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException
from starlette.requests import Request

from roadscribe.core import public as core
from roadscribe.ui.files import MEGABYTE, check_room
from roadscribe.ui.rates import Rates, address_of

MAX_FILES, MAX_PUBLIC_FILES = 500, 20
FRAMING_BYTES = 2**16
# An upload holds its room on the disk while it arrives, so on a public host it cannot take for ever.
MAX_AT_ONCE, MAX_SECONDS = 10, 30 * 60
UNCLAIMED_SECONDS = 10 * 60


class Uploads:
    def __init__(self, root: Path, settings: core.Settings, rates: Rates) -> None:
        self.folder = root / "uploads"
        self._root, self._settings, self._rates = root, settings, rates
        self._max_bytes = int(settings.max_megabytes * MEGABYTE)
        self._landing = root / "arriving"
        self._arriving, self._senders = 0, Counter[str]()

    def holds(self, path: str) -> bool:
        """Whether `receive` could have given this path. It is only compared, never opened."""
        parts = Path(path).parts
        return Path(path).parent.parent == self.folder and ".." not in parts

    async def receive(self, request: Request) -> list[str]:
        """Each file's path, in a folder whose name only the sender learns."""
        length, sender = self._checked_length(request), address_of(request)
        if self._settings.public and self._senders[sender] >= MAX_AT_ONCE:
            raise HTTPException(429, f"The limit here is {MAX_AT_ONCE} uploads at once.")
        self._rates.spend("files", sender)
        self._arriving += length
        self._senders[sender] += 1
        landing, folders = self._landing / secrets.token_hex(8), list[Path]()
        try:
            await run_in_threadpool(check_room, self._root, self._settings, self._arriving)
            landing.mkdir(parents=True)
            async with asyncio.timeout(MAX_SECONDS if self._settings.public else None):
                files = await self._parse(request, landing)
            self._rates.spend("files", sender, max(len(files) - 1, 0))
            paths = []
            for file in files:
                await file.close()
                folders.append(self.folder / secrets.token_urlsafe(18))
                folders[-1].mkdir(parents=True)
                paths.append(str(Path(file.file.name).rename(folders[-1] / _name_of(file))))
            folders.clear()
            return paths
        except TimeoutError:
            raise HTTPException(408, f"The upload took over {MAX_SECONDS // 60} minutes.") from None
        except OSError as error:
            raise HTTPException(507, f"The upload cannot be stored: {str(error.strerror).lower()}.") from None
        finally:
            self._arriving -= length
            self._senders -= Counter([sender])
            for folder in (landing, *folders):
                shutil.rmtree(folder, ignore_errors=True)

    def sweep(self) -> None:
        """Delete what no listener or call has claimed, and the empty files that Gradio leaves here."""
        for path in self.folder.glob("*"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > min(UNCLAIMED_SECONDS, 60 * self._settings.keep_minutes):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()

    def _checked_length(self, request: Request) -> int:
        """The server reads no more than the stated length, so that is enough to refuse by."""
        if not request.headers.get("content-type", "").startswith("multipart/form-data"):
            raise HTTPException(400, "Send the files as multipart/form-data.")
        if "transfer-encoding" in request.headers or "content-length" not in request.headers:
            raise HTTPException(411, "An upload must state its length.")
        length = int(request.headers["content-length"])
        if self._settings.public and length > self._max_bytes + FRAMING_BYTES:
            limit = f"{self._settings.max_megabytes:g} MB"
            raise HTTPException(413, f"The upload is {length / MEGABYTE:.1f} MB, and the limit is {limit}.")
        return length

    async def _parse(self, request: Request, landing: Path) -> list[UploadFile]:
        most, upload_id = (
            MAX_PUBLIC_FILES if self._settings.public else MAX_FILES,
            request.query_params.get("upload_id"),
        )
        if upload_id:  # The page's progress bar.
            file_upload_statuses.track(upload_id)
        parser = GradioMultiPartParser(
            request.headers,
            request.stream(),
            max_files=most,
            max_fields=0,
            upload_dir=landing,
            upload_id=upload_id,
            upload_progress=file_upload_statuses if upload_id else None,
            max_file_size=self._max_bytes,
        )
        try:
            form = await parser.parse()
        except MultiPartException as error:
            if "File size" in error.message:
                raise HTTPException(413, f"A file is over the limit of {self._settings.max_megabytes:g} MB.") from None
            raise HTTPException(400, f"An upload must hold from 1 to {most} files, and nothing else.") from None
        return [file for file in form.getlist("files") if isinstance(file, UploadFile)]


def _name_of(file: UploadFile) -> str:
    name: str = strip_invalid_filename_characters(Path(file.filename or "").name)
    return name if name.strip(".") else "clip"
