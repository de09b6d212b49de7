"""Core's long work, in the shapes that the page needs."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from roadscribe.core import public as core
from roadscribe.ui.files import Files
from roadscribe.ui.state import Footage, Look, Overlay

BUILT_IN = "street"
OVERLAY_SIDE, SIDE_BY_SIDE_SIDE = 960, 720
SAME_LENGTH_SECONDS = 0.1


def opening(footage: Footage, files: Files) -> core.Work[tuple[Footage, core.Clip, Path]]:
    """The footage with its file, its clip, and a still to show until there is an overlay."""
    path = footage.path
    if not path:
        yield core.Progress("Fetching the example", 0.0)
        folder, name = core.load_settings().cache / "examples", footage.example or BUILT_IN
        path = core.example_clip(folder) if name == BUILT_IN else core.download_example(name, folder)
    yield core.Progress("Opening the clip", 0.0)
    clip = core.open_clip(path, *footage.trim)
    (frame,) = core.frames_at(clip, [0.0], max_side=OVERLAY_SIDE)
    return replace(footage, path=path), clip, files.picture("poster.jpg", frame.picture)


def drawing(scene: core.Scene, overlay: Overlay, files: Files) -> core.Work[Path]:
    path = files.new(f"overlay-{'-'.join(overlay.groundings)}.mp4")
    side = OVERLAY_SIDE if len(overlay.groundings) == 1 else SIDE_BY_SIDE_SIDE
    return (yield from core.overlaying(scene, path, overlay.groundings, max_side=side))


def looking(scene: core.Scene, files: Files) -> core.Work[tuple[Look, ...]]:
    looks = []
    for number, view in enumerate(scene.views):
        yield core.Progress("Collecting what the model saw", number / len(scene.views))
        (seen,) = core.grounded_frames(replace(scene, views=(view,)))
        paths = [files.picture("frame.png", picture) for picture in seen.pictures]
        looks.append(Look(scene.grounding, tuple(zip(seen.times, paths, strict=True)), seen.legend))
    return tuple(looks)


def captioning(
    scene: core.Scene, tone: core.Tone, seed: int, event: core.Event | None = None
) -> Generator[core.Draft, None, core.Caption]:
    with closing(core.writing(scene.focus(event) if event else scene, tone, seed)) as updates:
        for update in updates:
            if isinstance(update, core.Caption):
                return update
            yield update
    raise core.ModelError("The writer ended without a caption.")


def read_scene(path: Path) -> core.Scene:
    """A visitor's scene file. Of the clip path in it, only the name is kept, to be compared and never opened."""
    return portable(core.load_scene(path))


def portable(scene: core.Scene) -> core.Scene:
    """The scene with its clip's name in place of its path."""
    return replace(scene, clip=replace(scene.clip, path=Path(scene.clip.path.name)))


def matching_clip(scene: core.Scene, path: Path | None) -> core.Clip | None:
    """The part of the visitor's own file that the scene describes, if it is that file."""
    described = scene.clip
    # One dashcam's files all have the same size and length, so the name must agree too.
    if not path or path.name != described.path.name:
        return None
    try:
        clip = core.open_clip(path, described.offset, described.offset + described.duration)
    except core.ClipError:
        return None
    same_size = (clip.width, clip.height) == (described.width, described.height)
    return clip if same_size and abs(clip.duration - described.duration) <= SAME_LENGTH_SECONDS else None
