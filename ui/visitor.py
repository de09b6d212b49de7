"""One visitor's clip and controls, and the jobs that a change of them starts. Call these holding `lock`."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from roadscribe.core import public as core
from roadscribe.ui import work
from roadscribe.ui.jobs import batches, captions, editing, naming, pictures
from roadscribe.ui.jobs.desk import Desk
from roadscribe.ui.state import Footage, State
from roadscribe.ui.worker import Job

# The jobs that are not about the open clip.
LASTING_JOBS = {"batch", "photos"}


class Visitor(Desk):
    def open(self, footage: Footage) -> None:
        """Start afresh on this footage, unless it is the clip that a loaded scene lacks."""
        if footage.path and self._state.scene:
            core.open_clip(footage.path, 0, 1)  # A bad file must not cost the scene; a long one can be trimmed.
        waiting = None if self._state.clip else self._state.scene
        clip = work.matching_clip(waiting, footage.path) if waiting else None
        self._reset(footage)
        if waiting and clip:
            self._adopt(replace(waiting, clip=clip), clip)
        else:
            opening = work.opening(footage, self.files)
            self.worker.start("open", Job(opening, core.Progress("Opening the clip", 0), on_done=self._analyze))

    def open_row(self, name: str) -> None:
        """One of the batch's clips, without analysing it again."""
        rows = self._state.pile.rows if self._state.pile else ()
        row = next((row for row in rows if row.file == name), None)
        if not row or not row.scene:
            raise core.ClipError("That clip has no result yet.")
        scene, footage = core.load_scene(row.scene), Footage(row.file, row.path)
        self._reset(footage)

        def opened(result: tuple[Footage, core.Clip, Path]) -> None:
            self.update(poster=result[2])
            self._adopt(scene, scene.clip)

        opening = work.opening(footage, self.files)
        self.worker.start("open", Job(opening, core.Progress("Opening the clip", 0), on_done=opened))

    def trim(self, start: float, end: float | None) -> None:
        footage = self._state.footage
        if not footage or not footage.path:
            raise core.ClipError("There is no clip to trim yet.")
        core.open_clip(footage.path, start, end)  # A bad trim must not cost the scene that is there.
        trimmed = replace(footage, trim=(start, end), earlier=self._state.scene or footage.earlier)
        self._reset(footage)
        self.open(trimmed)

    def load_scene(self, path: Path) -> None:
        scene, footage = work.read_scene(path), self._state.footage
        clip = work.matching_clip(scene, footage.path if footage else None)
        self._reset(footage if clip else None)
        self.update(grounding=scene.grounding)
        self._adopt(replace(scene, clip=clip) if clip else scene, clip)

    def show(self, grounding: str, side_by_side: bool) -> None:
        self.update(grounding=grounding, side_by_side=side_by_side)
        editing.reground(self)
        pictures.draw(self)

    def set_tone(self, tone: core.Tone) -> None:
        # Leaving a text box sends the same tone again, which must not undo a Stop.
        if tone != self._state.tone:
            self.update(tone=tone)
            captions.rewrite(self)

    def set_writer(self, writer: str) -> None:
        self.update(writer=writer)
        captions.rewrite(self)

    def another_take(self) -> None:
        self.update(seed=self._state.seed + 1)
        captions.rewrite(self)

    def carry_on(self) -> None:
        """Start whatever Stop or a failure left undone."""
        if self._state.pile and not self._state.pile.finished:
            batches.review(self)
        if self._state.scene:
            self._adopt(self._state.scene, self._state.clip)
        elif self._state.footage:
            self.open(self._state.footage)
        naming.match(self)

    def leave(self) -> None:
        """Drop all but the voice, which says nothing of anyone once its mentions, place and date are gone."""
        self.worker.stop()
        self.first_look.forget()
        old = self._state
        tone = replace(old.tone, mentions=(), place=None, date=None)
        self._state = State(tone, 0, old.grounding, old.side_by_side, old.writer, deleted=True)
        self.worker.afterwards(self.files.delete)

    def _reset(self, footage: Footage | None) -> None:
        self.worker.cancel(*self.worker.names - LASTING_JOBS)
        self.first_look.forget()
        self.worker.afterwards(self.files.clear_served)
        old = self._state
        needed = {footage and footage.path, *(old.pile.clips if old.pile else ())}
        for path in (old.footage and old.footage.path, old.descriptions):
            if path and path not in needed:
                self.worker.afterwards(partial(self.files.forget, path))
        self._state = old.without_scene(footage)

    def _analyze(self, opened: tuple[Footage, core.Clip, Path]) -> None:
        footage, clip, poster = opened
        self.update(footage=footage, clip=clip, poster=poster)
        self.first_look.take(clip)

        def adopt(scene: core.Scene) -> None:
            self._adopt(scene.with_edits_of(footage.earlier) if footage.earlier else scene, clip)

        analyzing = work.analyzing(clip, self._state.grounding)
        self.worker.start("analyze", Job(analyzing, core.Progress("Watching the clip", 0), on_done=adopt))

    def _adopt(self, scene: core.Scene, clip: core.Clip | None) -> None:
        self.update(scene=scene, clip=clip)
        # The last one started runs first: names, words, thumbnails, then the overlay.
        editing.reground(self)
        pictures.draw(self)
        pictures.crop(self)
        captions.rewrite(self)
        naming.match(self)
        pictures.describe(self)
