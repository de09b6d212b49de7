"""Runs one visitor's long work, a step at a time.

The newest job runs first and the others wait where they are, so a slider gets the whole CPU without costing a
half-drawn overlay. A job that is replaced or stopped is closed after its current step, and is never heard from again.
"""

import contextvars
import logging
import threading
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any

from roadscribe.core import public as core


def sentence_for(error: Exception) -> str:
    if isinstance(error, core.RoadscribeError):
        return str(error)
    logging.getLogger("roadscribe").error("Unexpected failure", exc_info=error)
    return f"Something went wrong ({type(error).__name__}); the server's log has the details."


def _ignore(_: object) -> None:
    return None


@dataclass(eq=False)
class Job[Update, Result]:
    """`inputs` is whatever decides the result. `on_update` hears all that the work yields, and may give progress."""

    work: Generator[Update, None, Result]
    progress: core.Progress
    inputs: object = None
    on_done: Callable[[Result], None] = _ignore
    on_update: Callable[[Update], core.Progress | None] = _ignore
    # That of the request which led to the job. ZeroGPU finds in it whose quota to spend.
    context: contextvars.Context = field(default_factory=contextvars.copy_context)


class Worker:
    """Callbacks run under `lock`, and only while their job is still wanted."""

    def __init__(self, on_problem: Callable[[str], None]) -> None:
        self.lock = threading.RLock()
        self._on_problem = on_problem
        self._jobs: dict[str, Job[Any, Any]] = {}
        self._chores: list[Callable[[], object]] = []
        self._thread: threading.Thread | None = None

    @property
    def names(self) -> frozenset[str]:
        with self.lock:
            return frozenset(self._jobs)

    @property
    def progress(self) -> core.Progress | None:
        """That of the job being run; None when there is none."""
        with self.lock:
            return next((job.progress for job in reversed(self._jobs.values())), None)

    def start(self, name: str, job: Job[Any, Any]) -> None:
        """Replace the job of this name, unless it is at work on the same inputs."""
        with self.lock:
            if name in self._jobs and job.inputs is not None and self._jobs[name].inputs == job.inputs:
                return
            self.cancel(name)
            self._jobs[name] = job
            self._wake()

    def cancel(self, *names: str) -> None:
        with self.lock:
            for name in names:
                if job := self._jobs.pop(name, None):
                    self.afterwards(job.work.close)

    def stop(self) -> None:
        with self.lock:
            self.cancel(*self._jobs)

    def afterwards(self, chore: Callable[[], object]) -> None:
        """Do this once the jobs cancelled so far are closed."""
        with self.lock:
            self._chores.append(chore)
            self._wake()

    def wait(self, seconds: float) -> None:
        if thread := self._thread:
            thread.join(seconds)

    def _wake(self) -> None:
        if not self._thread:
            self._thread = threading.Thread(target=self._run, name="visitor", daemon=True)
            self._thread.start()

    def _run(self) -> None:
        while True:
            with self.lock:
                chore = self._chores.pop(0) if self._chores else None
                newest = next(reversed(self._jobs.items()), None)
                if not chore and not newest:
                    self._thread = None
                    return
            try:
                if chore:
                    chore()
                elif newest:
                    newest[1].context.run(self._step, *newest)
            except Exception as error:
                problem = sentence_for(error)
                with self.lock:
                    if not chore and newest and self._jobs.get(newest[0]) is newest[1]:
                        self.cancel(newest[0])
                        self._on_problem(problem)

    def _step(self, name: str, job: Job[Any, Any]) -> None:
        try:
            update = next(job.work)
        except StopIteration as end:
            with self.lock:
                if self._jobs.get(name) is job:
                    job.on_done(end.value)
                if self._jobs.get(name) is job:
                    del self._jobs[name]
        else:
            with self.lock:
                if self._jobs.get(name) is job:
                    plain = update if isinstance(update, core.Progress) else job.progress
                    job.progress = job.on_update(update) or plain
