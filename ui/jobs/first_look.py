"""DiffVC's rough guess. With a worker and a state of its own, neither its wait nor its failure reaches the rest."""

import time
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import replace

from PIL import Image

from roadscribe.core import public as core
from roadscribe.ui.records import Guess
from roadscribe.ui.turns import Turns
from roadscribe.ui.worker import Job, Worker

STAGE = "Taking a first look"
# The steps take milliseconds, so they are slowed to where the eye can follow.
EMERGE_SECONDS = 1.2

_in_turn = Turns().taken


class FirstLook:
    def __init__(self) -> None:
        self.worker = Worker(self._failed)
        self.guess = Guess()

    def take(self, clip: core.Clip, seed: int = 0) -> None:
        with self.worker.lock:
            # The last sample's lines stay until they are overwritten, so that the page does not jump.
            self.guess = Guess(seed, self.guess.shots)
            self.worker.start("glance", Job(_emerging(clip, seed), core.Progress(STAGE, 0), on_update=self._glimpsed))

    def forget(self) -> None:
        with self.worker.lock:
            self.worker.stop()
            self.guess = Guess()

    def _glimpsed(self, glimpse: core.Glimpse | core.Progress) -> core.Progress:
        if isinstance(glimpse, core.Progress):
            return core.Progress(STAGE, 0)
        earlier = self.guess.shots.get(glimpse.shot, ())[: glimpse.step]
        self.guess = replace(self.guess, shots={**self.guess.shots, glimpse.shot: (*earlier, glimpse)})
        return core.Progress(STAGE, glimpse.step / glimpse.steps)

    def _failed(self, problem: str) -> None:
        self.guess = Guess(self.guess.seed, problem=problem)


def warm_up() -> None:
    """Load the model before anyone waits for it. If that fails, the panel says why when a clip comes."""
    with suppress(core.RoadscribeError):
        list(core.glancing([Image.new("RGB", (64, 48))], 0))


def _emerging(clip: core.Clip, seed: int) -> Generator[core.Glimpse | core.Progress, None, None]:
    # Loading a model patches torch for every thread, so this one waits until the others are in.
    yield from core.preparing()
    with closing(_in_turn(core.glancing(clip, seed))) as glimpses:
        for glimpse in glimpses:
            yield glimpse
            if isinstance(glimpse, core.Glimpse) and not glimpse.final:
                time.sleep(EMERGE_SECONDS / glimpse.steps)
