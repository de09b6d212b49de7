"""Clips of a given length and size, made by repeating one."""

from pathlib import Path

from roadscribe.core.errors import ClipError
from roadscribe.core.progress import Work
from roadscribe.core.video import ffmpeg
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import read_frames
from roadscribe.core.video.encode import write_video

FPS = 30
PIECE_SECONDS = 10


def repeated(source: Clip, seconds: int, height: int, folder: Path) -> Work[Path]:
    """The source's opening, scaled to `height` and encoded once, then copied end to end."""
    plain, piece, whole = (folder / f"{name}.mp4" for name in ("source", f"{height}p", f"{seconds}s-{height}p"))
    if not plain.exists():
        frames = read_frames(source, FPS, end=PIECE_SECONDS)
        yield from write_video(frames, plain, fps=FPS, sound_from=None, stage="Making the clips")
    if not piece.exists():
        _run(["-i", f"file:{plain}", "-vf", f"scale=-2:{height}", "-preset", "veryfast", "-g", str(FPS)], piece)
    _run(["-stream_loop", "-1", "-i", f"file:{piece}", "-t", str(seconds), "-c", "copy"], whole)
    return whole


def _run(arguments: list[str], out: Path) -> None:
    with ffmpeg.running([*arguments, "-y", f"file:{out}"]) as process:
        if process.wait():
            raise ClipError(f"{out.name} could not be made; check the free space in {out.parent}.")
