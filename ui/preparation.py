"""Loads the models in the background, once for all visitors."""

import threading

from roadscribe.core import public as core
from roadscribe.ui.jobs.first_look import warm_up
from roadscribe.ui.worker import sentence_for


class Preparation:
    def __init__(self) -> None:
        # None once loading has ended, well or badly.
        self.progress: core.Progress | None = core.Progress("Loading the models", 0.0)
        self.problem: str | None = None

    def start(self) -> None:
        threading.Thread(target=self.run, name="preparation", daemon=True).start()

    def run(self) -> None:
        try:
            core.finish(core.preparing(), self._report)
        except Exception as error:
            self.problem = sentence_for(error)
        self.progress = None
        warm_up()

    def _report(self, progress: core.Progress) -> None:
        self.progress = progress
