"""Changes to the scene, and what each makes out of date."""

from collections.abc import Callable
from dataclasses import replace

from roadscribe.core import public as core
from roadscribe.ui import work
from roadscribe.ui.jobs import captions, pictures
from roadscribe.ui.jobs.desk import Desk
from roadscribe.ui.worker import Job


def edit(desk: Desk, change: Callable[[core.Scene], core.Scene]) -> None:
    before = desk.state
    desk.update(scene=change(desk.scene))
    after = desk.state
    if after.wanted_overlay != before.wanted_overlay:
        pictures.draw(desk)
        pictures.crop(desk)
    # They are kept by number, and merging two tracks can remove an event.
    renumbered = before.scene and len(before.scene.events) != len(desk.scene.events)
    if renumbered:
        desk.update(event_captions={})
    if renumbered or after.order != before.order:
        captions.rewrite(desk)
    pictures.describe(desk)


def reground(desk: Desk) -> None:
    scene, grounding, looks = desk.state.scene, desk.state.grounding, desk.state.looks
    if not scene or not desk.state.clip:
        return

    def regrounded(seen: core.Scene) -> None:
        desk.update(scene=replace(desk.scene, grounding=seen.grounding))
        reground(desk)
        # Only the model's answers are taken, since the visitor may have edited facts meanwhile.
        edit(desk, lambda scene: replace(scene, views=seen.views).recomposed())

    if scene.grounding != grounding:
        asking = work.analyzing(scene, grounding)
        desk.worker.start("look", Job(asking, core.Progress("Looking again", 0), grounding, regrounded))
    elif not looks or looks[0].grounding != grounding:
        looking, progress = work.looking(scene, desk.files), core.Progress("Collecting what the model saw", 0)
        desk.worker.start("look", Job(looking, progress, on_done=lambda looks: desk.update(looks=looks)))
    else:
        desk.worker.cancel("look")
