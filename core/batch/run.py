"""Runs a batch: skips what is finished, does the rest, and keeps the tables up to date."""

import os
import time
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path

from roadscribe.core.batch.inputs import Item, Source, identify, list_files
from roadscribe.core.batch.results import Batch, BatchProgress, Row
from roadscribe.core.batch.review import Outcome, Stages, Task, reviewing
from roadscribe.core.batch.store import Recipe, Store
from roadscribe.core.batch.tables import render_tables
from roadscribe.core.errors import RoadscribeError, ToneError
from roadscribe.core.progress import Progress, relay
from roadscribe.core.settings import load_settings
from roadscribe.core.tone.controls import Tone

# Rewriting the tables after every file would take time with the square of their number.
TABLES_EVERY_SECONDS = 5
SEEING_SETTINGS = {"detector", "model", "vision", "vision_adapter", "large_model", "server_model"}
WRITING_SETTINGS = {"adapter", "writer"}


def run_batch(
    source: Source, out: Path, tone: Tone, seed: int, grounding: str, stages: Stages, ray: str | None = None
) -> Generator[BatchProgress, None, Batch]:
    if not isinstance(seed, int) or seed < 0:
        raise ToneError(f"The seed must be a whole number from 0 up, not {seed!r}.")
    files, settings = list_files(source, out.absolute()), load_settings()
    recipe = Recipe(
        {"grounding": grounding, **settings.model_dump(include=SEEING_SETTINGS)},
        {"tone": asdict(tone), "seed": seed, "choice": stages.writer, **settings.model_dump(include=WRITING_SETTINGS)},
    )
    store = Store(out.absolute(), recipe)
    with store.claimed():
        run = _Run(store, files, link_clips=isinstance(source, str | os.PathLike))
        items = yield from run.unfinished()

        def task_for(item: Item) -> Task:
            return Task(item, tone, seed, grounding, store.scene(item))

        try:
            run.publish()
            if ray and items:
                from roadscribe.core.batch.cluster import outcomes_on_ray

                yield from run.collect(outcomes_on_ray(ray, [task_for(item) for item in items], stages))
            else:
                for item in items:
                    yield from run.review(task_for(item), stages)
        except BaseException:
            with suppress(RoadscribeError):  # The first failure is the one to tell.
                run.publish()
            raise
        run.publish()
        return run.batch


class _Run:
    def __init__(self, store: Store, files: dict[str, Path], link_clips: bool) -> None:
        self._store, self._link_clips = store, link_clips
        self._rows = {name: Row(name, path) for name, path in files.items()}
        self._ended = self._skipped = 0
        self._published = 0.0
        self.batch = self._sorted()

    def unfinished(self) -> Generator[BatchProgress, None, Sequence[Item]]:
        """A file that an earlier run died on comes last, so that it cannot hold up the others again."""
        items = []
        for name, waiting in self._rows.items():
            yield self._progress("Looking for finished clips")
            item = identify(name, waiting.path)
            if (row := self._store.row(item)) and row.status == "done":
                self._rows[name] = row
            else:
                items.append(item)
        self._ended = self._skipped = len(self._rows) - len(items)
        self.batch = self._sorted()
        return sorted(items, key=self._store.begun_at)

    def review(self, task: Task, stages: Stages) -> Generator[BatchProgress, None, None]:
        title, furthest = f"{self._ended + 1} of {len(self._rows)}: {task.item.name}", 0.0

        def overall(progress: Progress) -> BatchProgress:
            nonlocal furthest
            furthest = max(furthest, 0.8 * progress.fraction)  # Each stage counts from 0 again.
            return self._progress(title, furthest)

        yield self._progress(title)
        self._store.begin(task.item)
        self._keep((yield from relay(reviewing(task, stages), overall)))

    def collect(self, outcomes: Generator[Outcome, None, None]) -> Generator[BatchProgress, None, None]:
        yield self._progress("Sending the clips to the cluster")
        with closing(outcomes):
            for outcome in outcomes:
                self._keep(outcome)
                yield self._progress(f"{self._ended} of {len(self._rows)}: {outcome.item.name}")

    def publish(self) -> None:
        self._published = time.monotonic()
        self._store.publish(render_tables(self.batch, self._link_clips))

    def _keep(self, outcome: Outcome) -> None:
        self._rows[outcome.item.name] = self._store.save(outcome)
        self._ended += 1
        self.batch = self._sorted()
        if time.monotonic() - self._published > TABLES_EVERY_SECONDS:
            with suppress(RoadscribeError):  # Excel locks the file while it shows it, which is no reason to stop.
                self.publish()

    def _progress(self, stage: str, share: float = 0.0) -> BatchProgress:
        return BatchProgress(stage, (self._ended + share) / len(self._rows), self.batch)

    def _sorted(self) -> Batch:
        return Batch(self._store.folder, tuple(sorted(self._rows.values(), key=lambda row: row.rank)), self._skipped)
