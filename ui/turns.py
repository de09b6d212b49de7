"""The line for heavy work. A few run at once, in order of arrival, so memory is bounded and the first ends soon."""

import math
import threading
import time
from collections import Counter
from collections.abc import Generator
from contextlib import closing

from roadscribe.core import public as core

MAX_WAITING = 32
POLL_SECONDS = 0.1


class Turns:
    def __init__(self) -> None:
        # Each thread's count of works, in order of arrival. A visitor has one thread, and so one place: otherwise
        # a paused job could hold the turn that the same visitor's newer job waits for.
        self._line: Counter[int] = Counter()
        self._lock = threading.Lock()

    def taken[Update, Result](
        self, work: Generator[Update, None, Result]
    ) -> Generator[Update | core.Progress, None, Result]:
        """Wait for a turn, then do the work within the time limit."""
        settings, thread = core.load_settings(), threading.get_ident()
        with closing(work):
            with self._lock:
                if thread not in self._line and len(self._line) >= settings.max_analyses + MAX_WAITING:
                    raise core.RoadscribeError("The server is too busy for another clip; try again in a few minutes.")
                self._line[thread] += 1
            try:
                while (place := self._ahead_of(thread) - settings.max_analyses + 1) > 0:
                    yield core.Progress(f"Waiting for a turn: number {place} in line", 0.0)
                    time.sleep(POLL_SECONDS)
                return (yield from _within(work, settings.max_work_minutes or math.inf))
            finally:
                with self._lock:
                    self._line -= Counter([thread])

    def _ahead_of(self, thread: int) -> int:
        with self._lock:
            return list(self._line).index(thread)


def _within[Update, Result](work: Generator[Update, None, Result], minutes: float) -> Generator[Update, None, Result]:
    deadline = time.monotonic() + 60 * minutes

    def checked(update: Update) -> Update:
        if time.monotonic() > deadline:
            raise core.ClipError(f"The clip took over {minutes:g} minutes of work, which is the limit; trim it.")
        return update

    return core.relay(work, checked)
