"""Several clips at once. The batch carries on behind whichever clip is open."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from roadscribe.core import public as core
from roadscribe.ui import work
from roadscribe.ui.jobs.desk import Desk
from roadscribe.ui.records import Pile
from roadscribe.ui.worker import Job

MAX_CLIPS = 500


def add_clips(desk: Desk, paths: Sequence[Path]) -> None:
    pile = desk.state.pile or Pile((), desk.files.new("results", lasting=True))
    if len(pile.clips) + len(paths) > MAX_CLIPS:
        raise core.ClipError(f"The page takes {MAX_CLIPS} clips at once; for more, use the `roadscribe batch` command.")
    desk.update(pile=replace(pile, clips=(*pile.clips, *paths)))
    review(desk)


def review(desk: Desk) -> None:
    """Finished clips are skipped; in a new voice, only their captions are written again."""
    state = desk.state
    if not state.pile:
        return
    pile = replace(state.pile, voice=state.voice, finished=False)

    def grown(step: core.BatchProgress) -> None:
        desk.update(pile=replace(pile, batch=step.batch))

    def done(batch: core.Batch) -> None:
        desk.update(pile=replace(pile, batch=batch, finished=True))

    # One grounding for all, or a toggle of the player would have every clip analysed again.
    reviewing = work.batching(pile.clips, pile.out, state.tone, writer=state.writer)
    desk.update(pile=pile)
    desk.worker.start("batch", Job(reviewing, core.Progress("Opening the clips", 0), None, done, grown))


def clear(desk: Desk) -> None:
    """The clip that is open stays."""
    pile, footage = desk.state.pile, desk.state.footage
    if not pile:
        return
    desk.worker.cancel("batch", "download results")
    desk.update(pile=None)
    for path in {pile.out, *pile.clips} - {footage and footage.path}:
        desk.worker.afterwards(partial(desk.files.forget, path))
