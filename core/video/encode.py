"""The one encode path: H.264 and AAC in an MP4 that browsers play."""

import itertools
import subprocess
import tempfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, cast

import numpy as np

from roadscribe.core.errors import ClipError
from roadscribe.core.progress import Progress, Work
from roadscribe.core.settings import load_settings
from roadscribe.core.video import ffmpeg
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.container import open_container
from roadscribe.core.video.decode import Frame
from roadscribe.core.video.layout import layout_for

OUR_MARK = "Written by Roadscribe"
SOUND_LEAD = 2.0  # Sound can be stored this many seconds ahead of its picture.
TO_BROWSER_PICTURE = (
    "scale='max(2,iw-mod(iw,2))':'max(2,ih-mod(ih,2))':out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,"
    "format=yuv420p,setsar=1,setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv"
)


def write_video(
    frames: Iterable[Frame],
    destination: Path,
    *,
    fps: float,
    sound_from: Clip | None,
    stage: str = "Writing the video",
    duration: float | None = None,
    preset: str = "veryfast",
) -> Work[Path]:
    """Write frames that are 1 / fps apart, with the sound that `sound_from` has from the first frame's time on.

    Progress is measured against `duration`, by default that of `sound_from`. A generator of frames is closed.
    `preset` is x264's.
    """
    destination = Path(destination)
    duration = duration or (sound_from.duration if sound_from else None)
    with ExitStack() as cleanup:
        source = iter(frames)
        if isinstance(source, Generator):
            cleanup.callback(source.close)
        check_destination(destination, sound_from)
        try:
            folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix=".writing-", dir=destination.parent))
        except OSError as error:
            raise _unwritable(destination, error.strerror) from None
        partial = Path(folder).absolute() / "video"
        with partial.with_name("log").open("w+b") as log:
            written = yield from _encode(source, partial, log, fps, sound_from, stage, duration, preset)
            if not written:
                log.seek(0)
                complaint = log.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise _unwritable(destination, complaint.rpartition(": ")[2].rstrip("."))
        try:
            partial.replace(destination)
        except OSError as error:
            raise _unwritable(destination, error.strerror) from None
    return destination


def check_destination(destination: Path, source: Clip | None) -> None:
    """Make the destination's folder, and refuse what must not be replaced."""
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        taken = destination.exists()
    except OSError as error:
        raise _unwritable(destination, error.strerror) from None
    if taken and not destination.is_file():
        raise _unwritable(destination, "it is a folder" if destination.is_dir() else "it is a device or a pipe")
    if source and taken and source.path.exists() and destination.samefile(source.path):
        raise ClipError(f"{destination.name} is the clip being read, so choose another name for the result.")


def written_by_us(path: Path) -> bool:
    with suppress(ClipError), open_container(path) as container:
        return container.metadata.get("comment") == OUR_MARK
    return False


def _unwritable(destination: Path, cause: str | None) -> ClipError:
    return ClipError(f"{destination} cannot be written: {(cause or 'the encoder stopped').lower()}.")


def _encode(
    frames: Iterator[Frame],
    path: Path,
    log: IO[bytes],
    fps: float,
    sound_from: Clip | None,
    stage: str,
    duration: float | None,
    preset: str,
) -> Work[bool]:
    first = next(frames, None)
    if first is None:
        raise ClipError("There are no frames to write.")
    height, width, _ = first.picture.shape
    sound_input, sound_output = _sound(sound_from, first.time)
    arguments = [
        *("-f", "rawvideo", "-pixel_format", "rgb24", "-video_size", f"{width}x{height}", "-framerate", str(fps)),
        *("-i", "pipe:0", *sound_input, "-map", "0:v", *sound_output),
        *("-vf", TO_BROWSER_PICTURE, "-c:v", "libx264", "-preset", preset, "-crf", "21"),
        *("-g", str(max(1, round(2 * fps))), "-threads", str(load_settings().threads)),
        *("-map_metadata", "-1", "-map_chapters", "-1", "-fflags", "+bitexact", "-movflags", "+faststart"),
        *("-metadata", f"comment={OUR_MARK}", "-f", "mp4", f"file:{path}"),
    ]
    with ffmpeg.running(arguments, stdin=subprocess.PIPE, stderr=log, background=True) as process:
        pipe = cast(IO[bytes], process.stdin)
        for count, frame in enumerate(itertools.chain([first], frames), 1):
            if frame.picture.shape != (height, width, 3) or frame.picture.dtype != np.uint8:
                found = f"{frame.picture.dtype} {frame.picture.shape}"
                raise ValueError(f"Every picture must be uint8 {(height, width, 3)}, but one is {found}.")
            pipe.write(np.ascontiguousarray(frame.picture).data)
            yield Progress(stage, min(1.0, count / fps / duration) if duration else 0.0)
        pipe.close()
        while process.poll() is None:
            yield Progress(stage, 1.0)
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
    return process.returncode == 0


def _sound(clip: Clip | None, start: float) -> tuple[list[str], list[str]]:
    """The input and the output arguments that add the clip's sound."""
    if clip is None or not clip.has_audio:
        return [], []
    layout = layout_for(clip)
    zero = clip.offset + start
    clock = ffmpeg.clock_from(layout, zero - SOUND_LEAD, zero, frame_length="NB_SAMPLES/SR")
    # Silence fills in wherever the sound starts late, drops out or ends early.
    filters = f"asetpts={clock},atrim=start=0,aresample=48000:async=1:min_hard_comp=0.02:first_pts=0,apad"
    output = ["-map", f"1:{layout.audio}", "-af", filters, "-ac", "2", "-c:a", "aac", "-aac_coder", "fast", "-shortest"]
    return ffmpeg.input_from(clip.path, layout, zero - SOUND_LEAD), output
