"""Runs the bundled ffmpeg, and puts a file's picture and sound on one clock."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import imageio_ffmpeg

from roadscribe.core.settings import load_settings
from roadscribe.core.video.container import BARE_STREAMS, FORMATS, SEEKABLE, TRANSPORT_STREAMS
from roadscribe.core.video.layout import CLOCK_STEP, Layout

CLOCK_WRAP = 2**33 / 90_000


@contextmanager
def running(
    arguments: Sequence[str],
    *,
    stdin: int = subprocess.DEVNULL,
    stdout: int = subprocess.DEVNULL,
    stderr: int | IO[bytes] = subprocess.DEVNULL,
) -> Iterator["subprocess.Popen[bytes]"]:
    """An ffmpeg that does not outlive the block."""
    program = [imageio_ffmpeg.get_ffmpeg_exe(), "-nostdin", "-v", "error", "-copyts"]
    command = [*program, "-filter_threads", str(load_settings().threads), *arguments]
    # Closing stdin flushes it, to a process that has gone.
    with suppress(BrokenPipeError), subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=stderr) as process:
        try:
            yield process
        finally:
            process.kill()
            process.wait()


def input_from(path: Path, layout: Layout, time: float) -> list[str]:
    """The arguments that open the file at or shortly before `time`, in seconds after its first picture."""
    landmark = layout.landmark_before(time)
    arguments = ["-protocol_whitelist", "file", "-format_whitelist", FORMATS, "-f", layout.demuxer]
    if layout.demuxer in BARE_STREAMS:
        arguments += ["-r", str(layout.fps)]
    if landmark.byte:
        arguments += ["-skip_initial_bytes", str(landmark.byte)]
    elif layout.demuxer in SEEKABLE and time > 0:
        arguments += ["-seek_timestamp", "1", "-noaccurate_seek", "-ss", f"{landmark.stamp + time:.6f}"]
    return [*arguments, "-i", f"file:{path}"]


def clock_from(layout: Layout, time: float, zero: float, frame_length: str) -> str:
    """A setpts expression for what `input_from` opened at `time`, by which `zero` becomes 0."""
    landmark = layout.landmark_before(time)
    if layout.demuxer not in TRANSPORT_STREAMS:
        return f"'(T+({landmark.time - landmark.stamp - zero:.6f}))/TB'"
    # Register 0 holds the shift: set by the first frame, whichever side of a wrap it is, and again at each join.
    since_landmark = f"mod(T-({landmark.stamp:.6f})+{CLOCK_WRAP / 2},{CLOCK_WRAP})-{CLOCK_WRAP / 2}"
    first = f"{landmark.time - zero:.6f}+{since_landmark}-T"
    later = f"if(between(T-PREV_INT,{CLOCK_STEP[0]},{CLOCK_STEP[1]}),ld(0),PREV_OUTT+{frame_length}-T)"
    return f"'(T+st(0,if(N,{later},{first})))/TB'"
