"""The one decode path. The frame for a time is the picture that a player shows at that time."""

import io
import math
import subprocess
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import NDArray

from roadscribe.core.errors import ClipError
from roadscribe.core.settings import load_settings
from roadscribe.core.video import ffmpeg
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.container import pixel_limit
from roadscribe.core.video.layout import Picture, layout_for

STAMP_ROUNDING = 0.002  # Some formats round times to a millisecond; a picture due this soon counts as shown.
SEEK_BEYOND_MS = 4000  # Over a shorter gap, decoding on is cheaper than starting again from a keyframe.
TIMES_A_RUN = 400  # Keeps the command line within every system's limit.


@dataclass(frozen=True)
class Frame:
    time: float
    picture: NDArray[np.uint8]  # Rows, columns, RGB.


def scaled_size(clip: Clip, max_side: int | None) -> tuple[int, int]:
    """The width and height of the frames read with this `max_side`."""
    scale = 1.0 if max_side is None else min(1.0, max_side / max(clip.width, clip.height))
    return max(1, round(clip.width * scale)), max(1, round(clip.height * scale))


def frame_numbers(clip: Clip, fps: float, start: float = 0.0, end: float | None = None) -> range:
    """Each n whose time, n / fps, is in the clip, from `start` and before `end`."""
    if not 0 < fps < math.inf:
        raise ValueError(f"fps must be above 0, not {fps}.")
    end = clip.duration if end is None else min(end, clip.duration)
    return range(math.ceil(max(start, 0) * fps - 1e-3), math.ceil(end * fps - 1e-3))


def read_frames(
    clip: Clip,
    fps: float,
    *,
    max_side: int | None = None,
    start: float = 0.0,
    end: float | None = None,
    preview: bool = False,
) -> Generator[Frame, None, None]:
    """Frames at whole multiples of 1 / fps. A window too short to hold one gives the frame at its start.

    A `preview` gives way to the models, and its colours can be a few levels off, which takes a fraction of the time.
    """
    numbers = frame_numbers(clip, fps, start, end)
    if not numbers:
        yield from frames_at(clip, [min(max(start, 0.0), clip.duration)], max_side=max_side)
        return
    with closing(_decode(clip, numbers[0] / fps, _resample(fps), len(numbers), max_side, preview=preview)) as pictures:
        for number, picture in zip(numbers, pictures, strict=True):
            yield Frame(number / fps, picture)


def frames_at(clip: Clip, times: Sequence[float], *, max_side: int | None = None) -> Generator[Frame, None, None]:
    """One frame for each time, in ascending time. A time outside the clip gets the first or the last picture."""
    last = clip.duration - 2 * STAMP_ROUNDING
    by_millisecond: dict[int, list[float]] = {}
    for time in sorted(times):
        by_millisecond.setdefault(round(max(0.0, min(time, last)) * 1000), []).append(time)
    for run in _runs(list(by_millisecond)):
        choose = f"{_resample(1000)},select='{_is_one_of([moment - run[0] for moment in run])}'"
        with closing(_decode(clip, run[0] / 1000, choose, len(run), max_side)) as pictures:
            for moment, picture in zip(run, pictures, strict=True):
                *repeats, final = by_millisecond[moment]
                yield from (Frame(time, picture.copy()) for time in repeats)
                yield Frame(final, picture)


def _runs(moments: list[int]) -> Iterator[list[int]]:
    run: list[int] = []
    for moment in moments:
        if run and (moment - run[-1] > SEEK_BEYOND_MS or len(run) == TIMES_A_RUN):
            yield run
            run = []
        run.append(moment)
    if run:
        yield run


def _is_one_of(numbers: list[int]) -> str:
    """A binary search, as ffmpeg limits how deep an expression may nest."""
    if len(numbers) == 1:
        return f"eq(n,{numbers[0]})"
    half = len(numbers) // 2
    return f"if(lt(n,{numbers[half]}),{_is_one_of(numbers[:half])},{_is_one_of(numbers[half:])})"


def _resample(fps: float) -> str:
    # The default rounding would give the picture of half a step later.
    return f"fps={fps}:start_time=0:round=up"


def _decode(
    clip: Clip, start: float, choose: str, count: int, max_side: int | None, *, preview: bool = False
) -> Generator[NDArray[np.uint8], None, None]:
    """`count` pictures, picked by the filter `choose` from a clock that is 0 at `start`."""
    layout, settings = layout_for(clip), load_settings()
    width, height = scaled_size(clip, max_side)
    time = clip.offset + start
    filters = [
        "tpad=stop=-1:stop_mode=clone",  # The last picture stands in for any that a cut-off file has lost.
        "settb=AVTB",
        "setpts=" + ffmpeg.clock_from(layout, time, time + STAMP_ROUNDING, frame_length=str(1 / layout.timeline.fps)),
        choose,
        *_to_upright_rgb(layout.picture, width, height, preview),
    ]
    arguments = [
        # Rebuilding the filters when the picture changes size would reset their clock; `scale` copes unaided.
        *("-reinit_filter", "0", "-noautorotate", "-threads", str(settings.threads)),
        *("-max_pixels", pixel_limit()["max_pixels"]),
        *ffmpeg.input_from(clip.path, layout, time),
        *("-map", f"0:{layout.video}", "-vf", ",".join(filters), "-fps_mode", "passthrough"),
        *("-frames:v", str(count), "-threads", "1", "-f", "rawvideo", "pipe:1"),
    ]
    with ffmpeg.running(arguments, stdout=subprocess.PIPE, background=preview) as process:
        output = cast(io.BufferedReader, process.stdout)
        for _ in range(count):
            picture = np.empty((height, width, 3), np.uint8)
            if output.readinto(picture.data) < picture.nbytes:
                raise ClipError(f"{clip.path.name} is damaged: some of its pictures cannot be decoded.")
            yield picture


def _to_upright_rgb(picture: Picture, width: int, height: int, preview: bool) -> Iterator[str]:
    """Scales first, so that the rest works on few pixels."""
    size = f"{height}:{width}" if picture.transposed else f"{width}:{height}"
    if picture.interlaced:
        # One field is one instant, and needs no neighbouring frames, so a seek cannot change the result.
        whole = f"{picture.height}:{picture.width}" if picture.transposed else f"{picture.width}:{picture.height}"
        yield f"scale={whole}:interl=1,field=top"
    if picture.hdr_transfer:
        # SDR white is 203 nits. What is darker keeps its level, and highlights up to 1,000 nits roll off.
        yield f"scale={size},format=yuv444p16le"
        yield f"zscale=tin={picture.hdr_transfer}:pin=bt2020:min=bt2020nc:t=linear:npl=203,format=gbrpf32le"
        yield "zscale=p=bt709,tonemap=mobius:param=0.7:peak=4.93:desat=0,zscale=t=bt709,format=gbrp"
    else:
        flags = "bicubic" if preview else "bicubic+accurate_rnd+full_chroma_int"
        yield f"scale={size}:in_color_matrix={picture.matrix}:flags={flags}"
    yield "format=rgb24"
    turns = {"transpose=cclock_flip": picture.transposed, "hflip": picture.mirrored, "vflip": picture.flipped}
    yield from (turn for turn, needed in turns.items() if needed)
