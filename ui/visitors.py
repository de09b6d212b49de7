"""One Visitor for each open tab."""

import threading
from pathlib import Path

from roadscribe.ui.files import Files
from roadscribe.ui.visitor import Visitor

CLOSING_SECONDS = 2


class Visitors:
    def __init__(self, root: Path) -> None:
        self.served, self._private = root / "served", root / "private"
        self._by_session: dict[str, Visitor] = {}
        self._lock = threading.Lock()

    def of(self, session: str) -> Visitor:
        with self._lock:
            if session not in self._by_session:
                self._by_session[session] = Visitor(Files(self._private, self.served))
            return self._by_session[session]

    def leave(self, session: str) -> None:
        """Stop their work and delete their files."""
        with self._lock:
            visitor = self._by_session.pop(session, None)
        if visitor:
            with visitor.lock:
                visitor.leave()

    def close(self) -> None:
        everyone = dict(self._by_session)
        for session in everyone:
            self.leave(session)
        for visitor in everyone.values():
            visitor.worker.wait(CLOSING_SECONDS)
