"""Core's long work, in the shapes that the page needs."""

import json
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from zipfile import ZipFile

from roadscribe.core import public as core
from roadscribe.ui.files import MEGABYTE, Files
from roadscribe.ui.gpu import on_gpu, seconds_for
from roadscribe.ui.state import Footage, Look, Overlay
from roadscribe.ui.turns import Turns

BUILT_IN = "street"
OVERLAY_SIDE, SIDE_BY_SIDE_SIDE = 960, 720
SAME_LENGTH_SECONDS = 0.1
# Parsed, a scene takes many times its size.
SCENE_MEGABYTES_A_MINUTE, SCENE_ENTRIES_A_MINUTE = 5, 1500

# Wrap any work that decodes a whole clip at full size.
in_turn = Turns().taken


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


def analyzing(source: core.Clip | core.Scene, grounding: str) -> core.Work[core.Scene]:
    """A clip waits for a turn. A scene needs only a few looks, and does not."""
    seeing = on_gpu(core.analyzing, source, grounding, seconds=seconds_for(source))
    return in_turn(seeing) if isinstance(source, core.Clip) else seeing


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


def writing(
    scene: core.Scene | str, tone: core.Tone, seed: int, writer: str = "auto"
) -> Generator[core.Draft | core.Caption, None, None]:
    """On ZeroGPU only the large writer spends quota; the small one runs on the CPU."""
    write = core.writing if writer == "auto" else partial(core.writing, writer=writer)
    large = (core.load_settings().writer if writer == "auto" else writer) == "large"
    return on_gpu(write, scene, tone, seed) if large else write(scene, tone, seed)


def captioning(
    scene: core.Scene | str, tone: core.Tone, seed: int, event: core.Event | None = None, writer: str = "auto"
) -> Generator[core.Draft, None, core.Caption]:
    if event and isinstance(scene, core.Scene):
        scene = scene.focus(event)
    with closing(writing(scene, tone, seed, writer)) as updates:
        for update in updates:
            if isinstance(update, core.Caption):
                return update
            yield update
    raise core.ModelError("The writer ended without a caption.")


def batching(
    clips: Sequence[Path], out: Path, tone: core.Tone, seed: int = 0, grounding: str = "auto", writer: str = "auto"
) -> Generator[core.BatchProgress, None, core.Batch]:
    """Each clip waits for a turn of its own, so that other visitors get theirs in between. The same `out` resumes."""
    stages = core.Stages(analyzing, partial(writing, writer=writer), writer)
    return core.batching(clips, out, tone, seed, grounding, stages=stages)


def zipped(batch: core.Batch, files: Files) -> Path:
    """The tables, thumbnails and scenes as one download, without the server's paths."""
    path = files.new("roadscribe-results.zip")
    with ZipFile(path, "w") as archive:
        for file in (batch.index, batch.csv, batch.jsonl, *(row.thumbnail for row in batch.rows if row.thumbnail)):
            archive.write(file, file.relative_to(batch.folder))
        for file in (row.scene for row in batch.rows if row.scene):
            scene = portable(core.load_scene(file)).to_dict()
            archive.writestr(file.relative_to(batch.folder).as_posix(), json.dumps(scene))
    return path


def read_scene(path: Path) -> core.Scene:
    """A visitor's scene file. Of the clip path in it, only the name is kept, to be compared and never opened."""
    minutes = core.load_settings().max_minutes
    limit, most = SCENE_MEGABYTES_A_MINUTE * minutes, round(SCENE_ENTRIES_A_MINUTE * minutes)
    if path.stat().st_size > limit * MEGABYTE:
        raise core.SceneError(f"{path.name} is larger than a scene can be here ({limit:g} MB).")
    scene = core.load_scene(path)
    if len(scene.actors) + len(scene.events) + len(scene.facts) + len(scene.views) > most:
        raise core.SceneError(f"{path.name} has over {most:,} actors, events and facts, which is the limit here.")
    return portable(scene)


def portable(scene: core.Scene) -> core.Scene:
    """The scene with its clip's name in place of its path."""
    return replace(scene, clip=replace(scene.clip, path=Path(scene.clip.path.name)))


def matching_clip(scene: core.Scene, path: Path | None) -> core.Clip | None:
    """The part of the visitor's own file that the scene describes, if it is that file."""
    described = scene.clip
    # One dashcam's files all have the same size and length, so without a fingerprint the name must agree too.
    if not path or not (described.fingerprint or path.name == described.path.name):
        return None
    try:
        clip = core.open_clip(path, described.offset, described.offset + described.duration + described.lost)
    except core.ClipError:
        return None
    if described.fingerprint not in (None, clip.fingerprint):
        return None
    same_size = (clip.width, clip.height) == (described.width, described.height)
    return clip if same_size and abs(clip.duration - described.duration) <= SAME_LENGTH_SECONDS else None
