"""Names: typed, or matched from reference photos. No face is kept but in the photos, which go with the visit."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from roadscribe.core import public as core
from roadscribe.ui.jobs.desk import Desk
from roadscribe.ui.jobs.editing import edit
from roadscribe.ui.records import Mend, Photo, track_of
from roadscribe.ui.worker import Job

MAX_PHOTOS = 100


def rename(desk: Desk, actor_id: str, name: str) -> None:
    before = desk.scene.actor(actor_id)
    edit(desk, lambda scene: scene.rename(actor_id, name))
    if before.name and before.name != desk.scene.actor(actor_id).name:
        refuse(desk, before.id, before.name)


def refuse(desk: Desk, actor_id: str, name: str) -> None:
    """No later match gives or suggests this name for this actor."""
    desk.update(refused=desk.state.refused | {(actor_id, name)})


def merge(desk: Desk, kept: str, gone: str) -> None:
    _mend(desk, Mend(f"{gone} is now part of {kept}.", desk.scene, desk.scene.merge(kept, gone)))


def split(desk: Desk, whole: str, seconds: float) -> None:
    parted = desk.scene.split(whole, seconds)
    rest = parted.actors[-1].id
    if name := parted.actor(whole).name:  # The visitor has just said that this is someone else.
        refuse(desk, rest, name)
    _mend(desk, Mend(f"From {seconds:g} s on, {whole} is now {rest}.", desk.scene, parted))


def undo_mend(desk: Desk) -> None:
    if mended := desk.state.undoable:
        _retrack(desk, mended.before)


def add_photos(desk: Desk, name: str, paths: Sequence[Path]) -> None:
    if len(desk.state.photos) + len(paths) > MAX_PHOTOS:
        raise core.SceneError(f"The page takes at most {MAX_PHOTOS} reference photos; remove some first.")
    desk.update(photos=(*desk.state.photos, *(Photo(name, path) for path in paths)), photo_problems=())
    match(desk)


def remove_photos(desk: Desk, name: str) -> None:
    """Names that were set stay, and suggestions go."""
    state = desk.state
    desk.worker.cancel("photos", "faces")
    for photo in state.photos:
        if photo.name == name:
            desk.worker.afterwards(partial(desk.files.forget, photo.path))
    photos, matched = (tuple(one for one in some if one.name != name) for some in (state.photos, state.matched))
    desk.update(photos=photos, matched=matched, photo_problems=())
    if state.scene:
        actors = [replace(a, suggestions=tuple(s for s in a.suggestions if s != name)) for a in state.scene.actors]
        edit(desk, lambda scene: scene.with_actors(actors))
    match(desk)


def match(desk: Desk) -> None:
    """Check the new photos, then look for their people in the clip."""
    state = desk.state
    if unchecked := [photo for photo in state.photos if not photo.checked]:
        checking, progress = _checking(unchecked), core.Progress("Checking the photos", 0)
        desk.worker.start("photos", Job(checking, progress, unchecked, lambda _: match(desk), partial(_checked, desk)))
    elif state.scene and state.unmatched:
        people = {name: [photo.path for photo in photos] for name, photos in state.gallery.items()}
        # Not `work.analyzing`: this needs no GPU.
        matching, done = core.analyzing(state.scene, None, people), partial(_matched, desk, state.photos)
        desk.worker.start("faces", Job(matching, core.Progress("Matching faces", 0), state.photos, done))


def _mend(desk: Desk, mend: Mend) -> None:
    desk.update(mending=None, mended=mend)
    _retrack(desk, mend.after)


def _retrack(desk: Desk, scene: core.Scene) -> None:
    """Matches were of the old tracks."""
    desk.worker.cancel("faces")
    desk.update(matched=())
    edit(desk, lambda _: scene)
    match(desk)


def _checking(photos: Sequence[Photo]) -> Generator[tuple[Photo, Photo | str], None, None]:
    """Each photo, with its checked form or the reason against it."""
    for photo in photos:
        try:
            yield photo, Photo(core.check_photo(photo.name, photo.path), photo.path, checked=True)
        except core.SceneError as error:
            yield photo, str(error)


def _checked(desk: Desk, checked: tuple[Photo, Photo | str]) -> None:
    (photo, verdict), state = checked, desk.state
    others = tuple(one for one in state.photos if one != photo)
    if isinstance(verdict, Photo):
        desk.update(photos=(*others, verdict))
    else:
        desk.files.forget(photo.path)
        desk.update(photos=others, photo_problems=tuple(dict.fromkeys([*state.photo_problems, verdict])))


def _matched(desk: Desk, photos: tuple[Photo, ...], seen: core.Scene) -> None:
    """The visitor may have named, merged or refused meanwhile, and their word holds."""
    found, refused = {track_of(actor): actor for actor in seen.actors}, desk.state.refused

    def with_match(actor: core.Actor) -> core.Actor:
        matched = found.get(track_of(actor))
        if actor.name or not matched or (actor.id, matched.name) in refused:
            return actor
        return replace(actor, name=matched.name, suggestions=matched.suggestions)

    undoable = desk.state.undoable
    edit(desk, lambda scene: replace(scene, models=seen.models).with_actors([with_match(a) for a in scene.actors]))
    desk.update(matched=photos, mended=undoable and replace(undoable, after=desk.scene))
