"""Files to take away. A clip is shown first, to be checked; any other file downloads as soon as it is made."""

from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from roadscribe.core import public as core
from roadscribe.ui import work
from roadscribe.ui.files import Files
from roadscribe.ui.gpu import on_gpu, seconds_for
from roadscribe.ui.jobs.captions import progress_of
from roadscribe.ui.jobs.desk import Desk
from roadscribe.ui.records import Post, track_of
from roadscribe.ui.state import SIDE_BY_SIDE, State
from roadscribe.ui.worker import Job

# Each document's file name after the clip's own.
DOCUMENTS = {"srt": ".srt", "vtt": ".vtt", "json": ".caption.json", "report": "-report.html"}
# The browser may still be fetching the last few.
KEPT_DOWNLOADS = 4
MAX_STEM = 50
PROJECT_FILES = ("README.md", "app.py", "pyproject.toml", "requirements.txt")


def make_clip(desk: Desk) -> None:
    scene, state = desk.filmed_scene, desk.state
    posting = state.posting
    options = core.ExportOptions(
        span=posting.span,
        boxes=SIDE_BY_SIDE if posting.boxes == "beside" else posting.boxes,
        blur=posting.blur,
        keep=[actor.id for actor in scene.actors if track_of(actor) in posting.kept],
        sound=posting.sound,
    )
    start, end = core.export_span(scene, posting.span)

    def making() -> core.Work[Path]:
        caption = (yield from _caption(scene, state)) if posting.caption else ""
        path = desk.files.new(named_after(scene, f"-post.{posting.format}"))
        export, seconds = partial(core.exporting, **options), seconds_for(replace(scene.clip, duration=end - start))
        # Only the blur needs the detector.
        steps = on_gpu(export, scene, path, caption, seconds=seconds) if posting.blur else export(scene, path, caption)
        return (yield from work.in_turn(steps))

    def made(path: Path) -> None:
        if old := desk.state.post:
            desk.files.forget(old.path)
        desk.update(post=Post(path, path.stat().st_size, posting, state.recipe))

    desk.worker.start("post", Job(making(), core.Progress("Making the clip", 0), state.recipe, made))


def make_document(desk: Desk, kind: str) -> None:
    scene, state = desk.filmed_scene if kind == "report" else desk.scene, desk.state
    if kind == "report":  # The visitor may have typed these beside the voice.
        scene = scene.with_details(place=scene.place or state.tone.place, date=scene.date or state.tone.date)

    def making() -> core.Work[Path]:
        caption = (yield from _caption(scene, state)) if kind == "json" else None
        return (yield from core.exporting(scene, desk.files.new(named_after(scene, DOCUMENTS[kind])), caption))

    _download(desk, kind, making())


def pack(desk: Desk, name: str, packer: Callable[[Files], Path]) -> None:
    """Download what `packer` makes in one step."""

    def packing() -> Generator[core.Progress, None, Path]:
        yield core.Progress("Packing the files", 0.5)
        return packer(desk.files)

    _download(desk, name, packing())


def source_code(files: Files) -> Path:
    """The code that is running, laid out as a checkout, without the large weights."""
    path, root = files.new("roadscribe-source.zip"), core.ASSETS.parent
    assets = (file for file in core.ASSETS.rglob("*.*") if file.is_file() and file.suffix != ".safetensors")
    with ZipFile(path, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in (*root.glob("core/**/*.py"), *root.glob("ui/**/*.py"), *assets):
            archive.write(file, file.relative_to(root))
        # In an installed wheel, the root is the package itself and has no more than this.
        package = root if (root / "__init__.py").exists() else root / "roadscribe"
        for file in package.glob("__*__.py"):
            archive.write(file, f"roadscribe/{file.name}")
        for file in filter(Path.exists, (root / name for name in PROJECT_FILES)):
            archive.write(file, file.name)
    return path


def named_after(scene: core.Scene, ending: str) -> str:
    return scene.clip.path.stem[:MAX_STEM] + ending


def _download(desk: Desk, name: str, making: core.Work[Path]) -> None:
    def made(path: Path) -> None:
        downloads = (*desk.state.downloads, path)
        for old in downloads[:-KEPT_DOWNLOADS]:
            desk.files.forget(old)
        desk.update(downloads=downloads[-KEPT_DOWNLOADS:])

    desk.worker.start(f"download {name}", Job(making, core.Progress("Preparing the download", 0), on_done=made))


def _caption(scene: core.Scene, state: State) -> core.Work[core.Caption]:
    """Never an outdated one. Written here, it has the words that the page is about to show."""
    if state.caption:
        return state.caption
    order = state.order
    assert order
    writing = work.captioning(scene, order.tone, order.seed, writer=order.writer)
    return (yield from core.relay(writing, partial(progress_of, order)))
