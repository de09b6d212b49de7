"""What a visitor can do, and the work that each thing starts. Call these holding `lock`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from roadscribe.core import public as core
from roadscribe.ui import work
from roadscribe.ui.files import Files
from roadscribe.ui.state import Footage, Order, State, Written
from roadscribe.ui.worker import Job, Worker

# Each stage's name on the page, and how much of a caption is done when it begins.
WRITING_STAGES = {
    "event": ("Choosing the facts", 0.05),
    "style": ("Writing the style draft", 0.1),
    "personality": ("Writing the personality draft", 0.5),
}


class Visitor:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.worker = Worker(lambda problem: self.update(problem=problem))
        self.lock = self.worker.lock
        self._state = State()

    @property
    def state(self) -> State:
        with self.lock:
            return replace(self._state, jobs=self.worker.names, progress=self.worker.progress)

    @property
    def scene(self) -> core.Scene:
        if not self._state.scene:
            raise core.SceneError("There is no scene yet; add a clip first.")
        return self._state.scene

    def update(self, **fields: Any) -> None:
        self._state = replace(self._state, **fields)

    def open(self, footage: Footage) -> None:
        """Start afresh on this footage, unless it is the clip that a loaded scene lacks."""
        waiting = None if self._state.clip else self._state.scene
        clip = work.matching_clip(waiting, footage.path) if waiting else None
        self._reset(footage)
        if waiting and clip:
            self._adopt(replace(waiting, clip=clip), clip)
        else:
            opening = work.opening(footage, self.files)
            self.worker.start("open", Job(opening, core.Progress("Opening the clip", 0), on_done=self._analyze))

    def trim(self, start: float, end: float | None) -> None:
        footage = self._state.footage
        if not footage or not footage.path:
            raise core.ClipError("There is no clip to trim yet.")
        core.open_clip(footage.path, start, end)  # A bad trim must not cost the scene that is there.
        self._reset(footage)
        self.open(replace(footage, trim=(start, end)))

    def load_scene(self, path: Path) -> None:
        scene, footage = work.read_scene(path), self._state.footage
        clip = work.matching_clip(scene, footage.path if footage else None)
        self._reset(footage if clip else None)
        self.update(grounding=scene.grounding)
        self._adopt(replace(scene, clip=clip) if clip else scene, clip)

    def show(self, grounding: str, side_by_side: bool) -> None:
        self.update(grounding=grounding, side_by_side=side_by_side)
        self._reground()
        self._draw()

    def set_tone(self, tone: core.Tone) -> None:
        # Leaving a text box sends the same tone again, which must not undo a Stop.
        if tone != self._state.tone:
            self.update(tone=tone)
            self._rewrite()

    def another_take(self) -> None:
        self.update(seed=self._state.seed + 1)
        self._rewrite()

    def edit(self, change: Callable[[core.Scene], core.Scene]) -> None:
        before = self._state
        self.update(scene=change(self.scene))
        if self._state.wanted_overlay != before.wanted_overlay:
            self._draw()
        if self._state.order != before.order:
            self._rewrite()

    def caption_events(self, numbers: Iterable[int]) -> None:
        """Caption these of the scene's events, in this order."""
        scene, order = self.scene, self._state.order
        for number in reversed(list(numbers)):
            done = self._state.event_captions.get(number)
            if order and 0 <= number < len(scene.events) and not (done and done.order == order):
                event = scene.events[number]
                writing = work.captioning(scene, order.tone, order.seed, event)
                title = f"Captioning the event at {core.clock(event.peak)}"
                finish, report = partial(self._event_written, number, order), partial(_progress, order, title=title)
                self.worker.start(f"event {number}", Job(writing, core.Progress(title, 0), order, finish, report))

    def carry_on(self) -> None:
        """Start whatever Stop or a failure left undone."""
        if self._state.scene:
            self._adopt(self._state.scene, self._state.clip)
        elif self._state.footage:
            self.open(self._state.footage)

    def leave(self) -> None:
        self._reset(None)
        self.worker.afterwards(self.files.delete)

    def _reset(self, footage: Footage | None) -> None:
        self.worker.stop()
        self.worker.afterwards(self.files.clear_served)
        old = self._state.footage
        if old and old.path and not (footage and footage.path == old.path):
            self.worker.afterwards(partial(self.files.forget, old.path))
        self._state = self._state.without_scene(footage)

    def _analyze(self, opened: tuple[Footage, core.Clip, Path]) -> None:
        footage, clip, poster = opened
        self.update(footage=footage, clip=clip, poster=poster)
        analyzing, adopt = work.analyzing(clip, self._state.grounding), partial(self._adopt, clip=clip)
        self.worker.start("analyze", Job(analyzing, core.Progress("Watching the clip", 0), on_done=adopt))

    def _adopt(self, scene: core.Scene, clip: core.Clip | None) -> None:
        self.update(scene=scene, clip=clip)
        # The last one started runs first: words, then the overlay.
        self._reground()
        self._draw()
        self._rewrite()

    def _reground(self) -> None:
        scene, grounding, looks = self._state.scene, self._state.grounding, self._state.looks
        if not scene or not self._state.clip:
            return
        if scene.grounding != grounding:
            asking = work.analyzing(scene, grounding)
            self.worker.start("look", Job(asking, core.Progress("Looking again", 0), grounding, self._regrounded))
        elif not looks or looks[0].grounding != grounding:
            looking, progress = work.looking(scene, self.files), core.Progress("Collecting what the model saw", 0)
            self.worker.start("look", Job(looking, progress, on_done=lambda looks: self.update(looks=looks)))
        else:
            self.worker.cancel("look")

    def _regrounded(self, seen: core.Scene) -> None:
        self.update(scene=replace(self.scene, grounding=seen.grounding))
        self._reground()
        # Only the model's answers are taken, since the visitor may have edited facts meanwhile.
        self.edit(lambda scene: replace(scene, views=seen.views).recomposed())

    def _draw(self) -> None:
        wanted = self._state.wanted_overlay
        if not wanted:
            return
        if wanted in self._state.overlays:
            self.worker.cancel("draw")
            self.update(playing=wanted)
            return

        def drawn(path: Path) -> None:
            self.update(overlays={**self._state.overlays, wanted: path}, playing=wanted)

        drawing = work.drawing(self.scene, wanted, self.files)
        self.worker.start("draw", Job(drawing, core.Progress("Drawing the overlay", 0), wanted, drawn))

    def _rewrite(self) -> None:
        order, written = self._state.order, self._state.written
        if not order:
            return
        self.worker.cancel("write", *(name for name in self.worker.names if name.startswith("event ")))
        if written and written.order == order:
            self.update(drafts=written.caption.drafts)
            return

        def drafted(draft: core.Draft) -> core.Progress:
            self.update(drafts=(*(one for one in self._state.drafts if one.stage != draft.stage), draft))
            return _progress(order, draft)

        def done(caption: core.Caption) -> None:
            self.update(written=Written(order, caption), drafts=caption.drafts)

        self.update(drafts=())
        writing = work.captioning(self.scene, order.tone, order.seed)
        self.worker.start("write", Job(writing, core.Progress("Choosing the facts", 0), order, done, drafted))

    def _event_written(self, number: int, order: Order, caption: core.Caption) -> None:
        self.update(event_captions={**self._state.event_captions, number: Written(order, caption)})


def _progress(order: Order, draft: core.Draft, title: str | None = None) -> core.Progress:
    stage, begins = WRITING_STAGES[draft.stage]
    share = 0 if draft.stage == "event" else min(len(draft.text.split()) / order.tone.words, 1)
    return core.Progress(title or stage, begins + 0.4 * share)
