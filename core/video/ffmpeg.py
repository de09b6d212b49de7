"""Runs the bundled ffmpeg, and puts a file's picture and sound on one clock."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import imageio_ffmpeg
import psutil

from roadscribe.core.forks import unshared
from roadscribe.core.settings import load_settings
from roadscribe.core.video.container import BARE_STREAMS, FORMATS, SEEKABLE, TRANSPORT_STREAMS
from roadscribe.core.video.layout import CLOCK_STEP, Landmark, Layout

CLOCK_WRAP = 2**33 / 90_000
JOINS_A_RUN = 300  # Keeps the command line within every system's limit.
NICENESS = 16  # Beside a busy model, a thread then gets about a fortieth of a core.


@contextmanager
def running(
    arguments: Sequence[str],
    *,
    stdin: int = subprocess.DEVNULL,
    stdout: int = subprocess.DEVNULL,
    stderr: int | IO[bytes] = subprocess.DEVNULL,
    background: bool = False,
) -> Iterator["subprocess.Popen[bytes]"]:
    """An ffmpeg that does not outlive the block. In the `background`, it gives way to the models."""
    program = [imageio_ffmpeg.get_ffmpeg_exe(), "-nostdin", "-v", "error", "-copyts"]
    settings = load_settings()
    if settings.max_work_minutes:
        program += ["-timelimit", str(max(1, round(60 * settings.max_work_minutes)))]
    command = [*program, "-filter_threads", str(settings.threads), *arguments]
    # If it stops reading, its exit status tells the caller.
    with suppress(BrokenPipeError), unshared(command, stdin=stdin, stdout=stdout, stderr=stderr) as process:
        try:
            if background:
                _lower_priority(process.pid)
            yield process
        finally:
            process.kill()
            process.wait()
            if process.stdin:
                with suppress(BrokenPipeError):  # Closing flushes, and that error would hide the one being raised.
                    process.stdin.close()


def _lower_priority(pid: int) -> None:
    with suppress(psutil.Error):  # It has already failed, or a sandbox forbids this.
        process = psutil.Process(pid)
        process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else process.nice() + NICENESS)


def input_from(path: Path, layout: Layout, time: float) -> list[str]:
    """The arguments that open the file at or shortly before `time`, in seconds after its first picture."""
    landmark = layout.timeline.landmark_before(time)
    arguments = ["-protocol_whitelist", "file", "-format_whitelist", FORMATS, "-f", layout.demuxer]
    if layout.demuxer in BARE_STREAMS:
        arguments += ["-r", str(layout.timeline.fps)]
    if landmark.byte:
        arguments += ["-skip_initial_bytes", str(landmark.byte)]
    elif layout.demuxer in SEEKABLE and (target := time - layout.timeline.reordering) > 0:
        arguments += ["-seek_timestamp", "1", "-noaccurate_seek", "-ss", f"{landmark.stamp + target:.6f}"]
    return [*arguments, "-i", f"file:{path}"]


def clock_from(layout: Layout, time: float, zero: float, frame_length: str) -> str:
    """A setpts expression for what `input_from` opened at `time`, by which `zero` becomes 0."""
    landmark = layout.timeline.landmark_before(time)
    if layout.demuxer not in TRANSPORT_STREAMS:
        return f"'(T+({landmark.time - landmark.stamp - zero:.6f}))/TB'"
    # Registers: 0 is the shift, set at the first frame and at each jump; 1 and 2 are the time and stamp of the place
    # it is taken from; 3 is when the frame was due. Sound takes the picture's joins, so that no drift builds up.
    shift = f"ld(1)+mod(T-ld(2)+{CLOCK_WRAP / 2},{CLOCK_WRAP})-{CLOCK_WRAP / 2}-T"
    at_jump = "if(gt(T,PREV_INT),ld(0),ld(3)-T)"  # Where there is no join, a jump forward is a dropout.
    if joins := [join for join in layout.timeline.joins if join.time > landmark.time][:JOINS_A_RUN]:
        at_jump = f"{_load_nearest(joins, zero)};if(lt(abs(ld(1)-ld(3)),1),{shift},{at_jump})"
    steady = f"between(T-PREV_INT,{CLOCK_STEP[0]},{CLOCK_STEP[1]})"
    later = f"if({steady},ld(0),st(3,PREV_OUTT+{frame_length});{at_jump})"
    return f"'(T+st(0,if(N,{later},{_load_nearest([landmark], zero)};{shift})))/TB'"


def _load_nearest(places: list[Landmark], zero: float) -> str:
    if len(places) == 1:
        return f"st(1,{places[0].time - zero:.6f});st(2,{places[0].stamp:.6f})"
    half = len(places) // 2
    between = (places[half - 1].time + places[half].time) / 2 - zero
    return f"if(lt(ld(3),{between:.2f}),{_load_nearest(places[:half], zero)},{_load_nearest(places[half:], zero)})"
