"""The caption, and those of single events."""

from collections.abc import Iterable
from functools import partial

from roadscribe.core import public as core
from roadscribe.ui import work
from roadscribe.ui.jobs.desk import Desk
from roadscribe.ui.state import Order, Written
from roadscribe.ui.worker import Job

# Each stage's name on the page, and how much of a caption is done when it begins.
WRITING_STAGES = {
    "event": ("Choosing the facts", 0.05),
    "style": ("Writing the style draft", 0.1),
    "personality": ("Writing the personality draft", 0.5),
}


def rewrite(desk: Desk) -> None:
    order, caption = desk.state.order, desk.state.caption
    if not order:
        return
    desk.worker.cancel("write", *(name for name in desk.worker.names if name.startswith("event ")))
    if caption:
        desk.update(drafts=caption.drafts)
        return

    def drafted(draft: core.Draft) -> core.Progress:
        desk.update(drafts=(*(one for one in desk.state.drafts if one.stage != draft.stage), draft))
        return progress_of(order, draft)

    def done(caption: core.Caption) -> None:
        desk.update(written=Written(order, caption), drafts=caption.drafts)

    desk.update(drafts=())
    writing = work.captioning(desk.scene, order.tone, order.seed, writer=order.writer)
    desk.worker.start("write", Job(writing, core.Progress("Choosing the facts", 0), order, done, drafted))


def caption_events(desk: Desk, numbers: Iterable[int]) -> None:
    """Caption these of the scene's events, in this order."""
    scene, order = desk.scene, desk.state.order
    for number in reversed(list(numbers)):
        done = desk.state.event_captions.get(number)
        if order and 0 <= number < len(scene.events) and not (done and done.order == order):
            event = scene.events[number]
            writing = work.captioning(scene, order.tone, order.seed, event, order.writer)
            title = f"Captioning the event at {core.clock(event.peak)}"
            finish, report = partial(_event_written, desk, number, order), partial(progress_of, order, title=title)
            desk.worker.start(f"event {number}", Job(writing, core.Progress(title, 0), order, finish, report))


def progress_of(order: Order, draft: core.Draft, title: str | None = None) -> core.Progress:
    stage, begins = WRITING_STAGES[draft.stage]
    share = 0 if draft.stage == "event" else min(len(draft.text.split()) / order.tone.words, 1)
    return core.Progress(title or stage, begins + 0.4 * share)


def _event_written(desk: Desk, number: int, order: Order, caption: core.Caption) -> None:
    desk.update(event_captions={**desk.state.event_captions, number: Written(order, caption)})
