"""One Visitor for each open tab, within limits on their number and on how long their data is kept."""

import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import gradio as gr

from roadscribe.core import public as core
from roadscribe.ui.files import Files
from roadscribe.ui.visitor import Visitor

CLOSING_SECONDS = 2
# On a public host. A classroom shares one address.
TABS_AN_ADDRESS = 30
# A tab with nothing in it gives up its place after this long, if another needs it.
SPARE_AFTER_SECONDS = 120


@dataclass
class Seat:
    visitor: Visitor
    address: str
    last_used: float

    @property
    def empty(self) -> bool:
        state = self.visitor.state
        return not (state.jobs or state.footage or state.scene or any(map(Path.exists, self.visitor.files.folders)))


class Visitors:
    def __init__(self, root: Path) -> None:
        self.served, self._private = root / "served", root / "private"
        # Told each session whose data has gone, by leaving or by idling.
        self.on_leave: Callable[[str], object] = lambda _: None
        self._settings = core.load_settings()
        self._seats: dict[str, Seat] = {}
        self._lock = threading.Lock()

    def __contains__(self, session: str) -> bool:
        return session in self._seats

    def of(self, session: str, address: str = "") -> Visitor:
        if session not in self._seats:
            self._make_room(address)
        with self._lock:
            if session not in self._seats:
                if refusal := self._refusal(address):
                    raise gr.Error(refusal, print_exception=False)
                self._seats[session] = Seat(Visitor(Files(self._private, self.served)), address, 0)
            seat = self._seats[session]
            seat.last_used = time.monotonic()
            return seat.visitor

    def leave(self, session: str) -> None:
        """Stop their work and delete their files."""
        with self._lock:
            seat = self._seats.pop(session, None)
        if seat:
            with seat.visitor.lock:
                seat.visitor.leave()
        self.on_leave(session)

    def sweep(self) -> None:
        """Delete the data of those who have done nothing for `keep_minutes`, and any file that has no owner."""
        # Listed before the seats are, so that a new visitor's folder is never taken for an ownerless one.
        folders = {folder for parent in (self._private, self.served) for folder in parent.glob("*")}
        minutes = self._settings.keep_minutes
        for session, seat in self._seats.copy().items():
            folders -= set(seat.visitor.files.folders)
            with seat.visitor.lock:
                if seat.visitor.state.jobs:
                    seat.last_used = time.monotonic()
                elif time.monotonic() - seat.last_used > 60 * minutes and not seat.empty:
                    seat.visitor.leave()
                    seat.visitor.update(problem=f"Your clip and its facts were deleted after {minutes:g} idle minutes.")
                    self.on_leave(session)
        for folder in folders:
            with suppress(OSError):
                shutil.rmtree(folder)

    def close(self) -> None:
        everyone = self._seats.copy()
        for session in everyone:
            self.leave(session)
        for seat in everyone.values():
            seat.visitor.worker.wait(CLOSING_SECONDS)

    def _refusal(self, address: str) -> str | None:
        seats = self._seats.copy().values()
        if self._settings.public and sum(seat.address == address for seat in seats) >= TABS_AN_ADDRESS:
            return f"Your network has {TABS_AN_ADDRESS} tabs open here, which is the limit; close one."
        if len(seats) >= self._settings.max_visitors:
            return "The server has as many visitors as it can take; try again in a few minutes."
        return None

    def _make_room(self, address: str) -> None:
        for session, seat in sorted(self._seats.copy().items(), key=lambda entry: entry[1].last_used):
            if not self._refusal(address) or time.monotonic() - seat.last_used < SPARE_AFTER_SECONDS:
                return
            if seat.empty:
                self.leave(session)
