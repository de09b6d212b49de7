"""What every job works with: one visitor's state, files and workers."""

from dataclasses import replace
from typing import Any

from roadscribe.core import public as core
from roadscribe.ui.files import Files
from roadscribe.ui.jobs.first_look import FirstLook
from roadscribe.ui.state import State
from roadscribe.ui.worker import Worker


class Desk:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.worker = Worker(lambda problem: self.update(problem=problem))
        self.first_look = FirstLook()
        self.lock = self.worker.lock
        self._state = State()

    @property
    def state(self) -> State:
        with self.lock, self.first_look.worker.lock:
            main, beside = self.worker, self.first_look.worker
            jobs, progress = main.names | beside.names, main.progress or beside.progress
            return replace(self._state, jobs=jobs, progress=progress, guess=self.first_look.guess)

    @property
    def scene(self) -> core.Scene:
        if not self._state.scene:
            raise core.SceneError("There is no scene yet; add a clip first.")
        return self._state.scene

    @property
    def filmed_scene(self) -> core.Scene:
        """For work that reads pictures. A loaded scene's own path must never be opened."""
        if self._state.scene and not self._state.clip:
            raise core.SceneError(f"That needs the pictures; upload {self.scene.clip.path.name} first.")
        return self.scene

    def update(self, **fields: Any) -> None:
        self._state = replace(self._state, **fields)

    def stop(self) -> None:
        self.worker.stop()
        self.first_look.worker.stop()

    def wait(self, seconds: float) -> None:
        """Call without the lock."""
        self.worker.wait(seconds)
        self.first_look.worker.wait(seconds)
