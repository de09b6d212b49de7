"""Turns a path into a Clip, or says why it cannot."""

import math
import stat
from pathlib import Path

import av

from roadscribe.core.errors import ClipError
from roadscribe.core.settings import Settings, load_settings
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.container import demuxer_name, open_container, video_stream
from roadscribe.core.video.layout import layout_of


def open_clip(path: str | Path, start: float = 0.0, end: float | None = None) -> Clip:
    """Open a video, trimmed to `start` and `end` in seconds. An end past the video's own is the video's own."""
    if not math.isfinite(start) or start < 0:
        raise ClipError(f"The trim starts at {start:g} s, but must start at 0 s or later.")
    if end is not None and not end > start:
        raise ClipError(f"The trim ends at {end:g} s, but must end after its start at {start:g} s.")
    path, settings, stop = Path(path).absolute(), load_settings(), math.inf if end is None else end
    _check_file(path, settings)
    _check_header(path, start, stop, settings)

    layout = layout_of(path)
    timeline = layout.timeline
    if start >= timeline.duration:
        raise ClipError(f"The trim starts at {start:g} s, but {path.name} is only {timeline.duration:.2f} s long.")
    duration = min(stop, timeline.duration) - start
    width, height = layout.picture.width, layout.picture.height
    _check_length(path, duration, settings)
    _check_size(path, width, height, settings)
    lost, has_audio = round(min(max(stop - timeline.duration, 0.0), layout.lost), 1), layout.audio is not None
    return Clip(path, duration, width, height, timeline.fps, float(start), has_audio, layout.fingerprint, lost)


def _check_file(path: Path, settings: Settings) -> None:
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise ClipError(f"There is no file at {path}.") from None
    except OSError as error:
        raise ClipError(f"{path.name} cannot be opened: {str(error.strerror).lower()}.") from None
    if not stat.S_ISREG(status.st_mode):
        kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a device or a pipe"
        raise ClipError(f"{path.name} is {kind}, not a video file.")
    megabytes = status.st_size / 2**20
    if megabytes > settings.max_megabytes:
        raise ClipError(f"{path.name} is {megabytes:.1f} MB, and the limit is {settings.max_megabytes:g} MB.")


def _check_header(path: Path, start: float, stop: float, settings: Settings) -> None:
    """Refuse what can be refused before the whole file is read."""
    with open_container(path) as container:
        stream = video_stream(container, path)
        _check_size(path, stream.codec_context.width, stream.codec_context.height, settings)
        # Only these two state a length; for other formats it is a guess.
        if demuxer_name(container) == "mov" and stream.duration and stream.time_base:
            _check_length(path, min(stop, float(stream.duration * stream.time_base)) - start, settings)
        elif demuxer_name(container) == "matroska" and container.duration and not container.start_time:
            _check_length(path, min(stop, container.duration / av.time_base) - start, settings)


def _check_length(path: Path, seconds: float, settings: Settings) -> None:
    # A camera's "3-minute" file runs a few frames over.
    if seconds > settings.max_minutes * 60 + 0.5:
        length, limit = _minutes_and_seconds(seconds), _minutes_and_seconds(settings.max_minutes * 60)
        raise ClipError(f"{path.name} runs for {length}, and the limit is {limit}, so trim it to the part you need.")


def _minutes_and_seconds(seconds: float) -> str:
    minutes, rest = divmod(math.ceil(round(seconds, 3)), 60)
    return " ".join(f"{amount} {unit}" for amount, unit in ((minutes, "min"), (rest, "s")) if amount)


def _check_size(path: Path, width: int, height: int, settings: Settings) -> None:
    if max(width, height) > settings.max_side:
        raise ClipError(f"{path.name} is {width}×{height} pixels, and the limit is {settings.max_side} a side.")
