"""What is made from the scene without a model: the overlay, its timed descriptions, and the thumbnails."""

from collections.abc import Generator, Sequence
from pathlib import Path

from roadscribe.core import public as core
from roadscribe.ui import work
from roadscribe.ui.files import Files
from roadscribe.ui.jobs.desk import Desk
from roadscribe.ui.records import Track, listed, track_of
from roadscribe.ui.worker import Job

THUMBNAIL_SIDE = 160
# Stop is heard between one handful and the next.
THUMBNAILS_A_STEP = 16


def draw(desk: Desk) -> None:
    wanted = desk.state.wanted_overlay
    if not wanted:
        return
    if wanted in desk.state.overlays:
        desk.worker.cancel("draw")
        desk.update(playing=wanted)
        return

    def drawn(path: Path) -> None:
        desk.update(overlays={**desk.state.overlays, wanted: path}, playing=wanted)

    drawing = work.drawing(desk.scene, wanted, desk.files)
    desk.worker.start("draw", Job(drawing, core.Progress("Drawing the overlay", 0), wanted, drawn))


def describe(desk: Desk) -> None:
    """Takes no time, so it is no job."""
    if not desk.state.clip:
        return
    old, cues = desk.state.descriptions, core.to_webvtt(desk.scene).encode(errors="replace")
    if old and old.read_bytes() == cues:
        return
    # Lasting, since a change of clip deletes the others later, on the worker's thread.
    (path := desk.files.new("descriptions.vtt", lasting=True)).write_bytes(cues)
    desk.update(descriptions=path)
    if old:
        desk.files.forget(old)


def crop(desk: Desk) -> None:
    state = desk.state
    missing = [actor for actor in listed(desk.scene) if track_of(actor) not in state.thumbnails]
    if not state.clip or not missing:
        return

    def cropped(update: tuple[float, dict[Track, Path]]) -> core.Progress:
        desk.update(thumbnails={**desk.state.thumbnails, **update[1]})
        return core.Progress("Making thumbnails", update[0])

    cropping, tracks = _cropping(desk.scene, missing, desk.files), [track_of(actor) for actor in missing]
    desk.worker.start("crop", Job(cropping, core.Progress("Making thumbnails", 0), tracks, on_update=cropped))


def _cropping(
    scene: core.Scene, actors: Sequence[core.Actor], files: Files
) -> Generator[tuple[float, dict[Track, Path]], None, None]:
    in_order = sorted(actors, key=lambda actor: actor.start)  # Each handful then decodes only its own stretch.
    for first in range(0, len(in_order), THUMBNAILS_A_STEP):
        some = in_order[first : first + THUMBNAILS_A_STEP]
        pictures = core.thumbnails(scene, some, THUMBNAIL_SIDE)
        paths = {track_of(actor): files.picture("actor.jpg", pictures[actor.id]) for actor in some}
        yield (first + len(some)) / len(in_order), paths
