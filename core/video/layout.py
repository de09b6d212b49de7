"""What decoding must know of a file. It is measured from the frames and packets, as headers are often wrong."""

import bisect
import hashlib
import re
import struct
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer

from roadscribe.core.errors import ClipError
from roadscribe.core.settings import load_settings
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.container import (
    BARE_STREAMS,
    TRANSPORT_STREAMS,
    demuxer_name,
    open_container,
    pixel_limit,
    video_stream,
)
from roadscribe.core.video.samples import samples_of

# A step of a transport stream's clock outside this range, in seconds, is a join between two recordings.
CLOCK_STEP = (-0.1, 10.0)
# A file that ends more than this before its stated length was cut off; less can be rounding or an edit list.
CUT_OFF_SECONDS = 1.0
HDR_TRANSFERS = {16: "smpte2084", 18: "arib-std-b67"}
UNTAGGED = 2
# Counting a file's pictures takes time, so their number is limited: 2.8 hours at 30 fps for each 200 MB allowed.
PICTURES_A_MEGABYTE = 1500
# What marks a keyframe that no later-stored picture is shown before (IDR, in H.264 and HEVC).
CLEAN_STARTS = {"h264": rb"\x00\x00\x01[\x25\x45\x65]", "hevc": rb"\x00\x00\x01[\x26\x28]", "mjpeg": rb"^"}


class Landmark(NamedTuple):
    """A place where decoding can begin."""

    time: float  # Seconds after the first picture.
    stamp: float  # What the file's own clock says there.
    byte: int


@dataclass(frozen=True)
class Picture:
    width: int  # Upright, in square pixels.
    height: int
    transposed: bool
    mirrored: bool  # The flips come after the transposition.
    flipped: bool
    interlaced: bool
    hdr_transfer: str | None
    matrix: str


@dataclass(frozen=True)
class Timeline:
    duration: float
    fps: float
    landmarks: tuple[Landmark, ...]  # Just the start, unless the format has no index of its own.
    joins: tuple[Landmark, ...] = ()  # Where the file's clock jumps.
    reordering: float = 0.0  # The longest that a keyframe is stored ahead of its showing, in seconds.

    def landmark_before(self, time: float) -> Landmark:
        return self.landmarks[max(0, bisect.bisect_right(self.landmarks, time, key=lambda mark: mark.time) - 1)]


@dataclass(frozen=True)
class Layout:
    demuxer: str
    video: str  # Stream specifiers for ffmpeg.
    audio: str | None
    picture: Picture
    timeline: Timeline
    fingerprint: str
    lost: float  # Seconds that the header lists after the last picture.


def layout_of(path: Path) -> Layout:
    """Costs one pass over the packets, without decoding them, for each version of a file."""
    try:
        status = path.stat()
    except OSError:
        raise ClipError(f"{path.name} is no longer there.") from None
    return _measure(path, (status.st_size, status.st_mtime_ns))


def layout_for(clip: Clip) -> Layout:
    """Cameras reuse their files' names, and one recording's boxes, blur or facts must never be put on another."""
    layout = layout_of(clip.path)
    if clip.fingerprint:
        same = clip.fingerprint == layout.fingerprint
    else:
        same_size = (clip.width, clip.height) == (layout.picture.width, layout.picture.height)
        same = same_size and clip.offset + clip.duration <= layout.timeline.duration + 0.1
    if not same:
        raise ClipError(f"{clip.path.name} has changed since it was analysed; restore it, or analyse it again.")
    return layout


@lru_cache(maxsize=32)
def _measure(path: Path, version: tuple[int, int]) -> Layout:
    with open_container(path) as container:
        stream = video_stream(container, path)
        frame = _first_frame(container, stream)
        if frame is None:
            # A decoder that refuses a picture's size does not tell it.
            large = "" if stream.codec_context.width else f", or past the limit of {load_settings().max_side} a side"
            raise ClipError(f"{path.name} is damaged{large}: none of its pictures can be decoded.")
        picture = _describe(stream, frame)
        origin = 0.0 if demuxer_name(container) == "avi" else frame.time or 0.0
    with open_container(path) as container:
        stream, demuxer = video_stream(container, path), demuxer_name(container)
        sounds = [sound for sound in container.streams.audio if sound.codec_context and sound.codec_context.sample_rate]
        # Streams are numbered as they are met, so only their ids hold when reading begins in mid-file.
        specifiers = [f"i:{s.id}" if demuxer in TRANSPORT_STREAMS else str(s.index) for s in (stream, *sounds)]
        bare = demuxer in BARE_STREAMS
        timeline = _count_packets(container, stream) if bare else _time_packets(container, stream, origin)
        short = _stated_length(demuxer, stream) - max(origin, 0.0) - timeline.duration
    fingerprint, lost = hashlib.sha256(samples_of(path)).hexdigest()[:32], short if short > CUT_OFF_SECONDS else 0.0
    return Layout(demuxer, specifiers[0], specifiers[1] if sounds else None, picture, timeline, fingerprint, lost)


def _stated_length(demuxer: str, stream: av.VideoStream) -> float:
    """Of the pictures alone, since the sound can outlast them. Other formats state none, and give 0."""
    if demuxer == "matroska":
        stated = re.fullmatch(r"(\d{1,3}):(\d\d):(\d\d)\.\d+", stream.metadata.get("DURATION", ""))
        return 3600 * int(stated[1]) + 60 * int(stated[2]) + int(stated[3]) if stated else 0.0
    ticks = {"mov": stream.duration, "avi": stream.frames}.get(demuxer)
    return float(ticks * stream.time_base) if ticks and stream.time_base else 0.0


def _packets(container: InputContainer, stream: av.VideoStream) -> Iterator["av.Packet[av.VideoStream]"]:
    # What comes before the damage in a cut-off file is still a clip.
    most = round(PICTURES_A_MEGABYTE * max(load_settings().max_megabytes, 200))
    with suppress(av.FFmpegError, OSError):
        for count, packet in enumerate(container.demux(stream)):
            if count > most:
                raise ClipError(f"The video has over {most:,} pictures, which is the limit, so cut it shorter.")
            yield packet


def _first_frame(container: InputContainer, stream: av.VideoStream) -> av.VideoFrame | None:
    stream.codec_context.options = {**pixel_limit()}
    for packet in _packets(container, stream):
        with suppress(av.FFmpegError):
            for frame in stream.decode(packet):
                return frame
    return None


def _describe(stream: av.VideoStream, frame: av.VideoFrame) -> Picture:
    # Pixels are made square by stretching, so that no detail is lost.
    aspect = float(stream.sample_aspect_ratio or 1)
    width, height = round(frame.width * max(aspect, 1)), round(frame.height / min(aspect, 1))
    display_matrix = frame.side_data.get("DISPLAYMATRIX")
    a, b, _, c, d = struct.unpack_from("5i", bytes(display_matrix)) if display_matrix else (1, 0, 0, 0, 1)
    transposed = abs(b) > abs(a)
    # Players take untagged HD for BT.709; ffmpeg would take it for BT.601.
    untagged_hd = frame.colorspace == UNTAGGED and min(frame.width, frame.height) >= 720
    return Picture(
        width=height if transposed else width,
        height=width if transposed else height,
        transposed=transposed,
        mirrored=(c if transposed else a) < 0,
        flipped=(b if transposed else d) < 0,
        interlaced=bool(frame.interlaced_frame),
        hdr_transfer=HDR_TRANSFERS.get(frame.color_trc),
        matrix="bt709" if untagged_hd else "auto",
    )


def _count_packets(container: InputContainer, stream: av.VideoStream) -> Timeline:
    """A bare stream has no clock, and can be entered only at a clean start that repeats its opening header."""
    fps = float(stream.codec_context.framerate or 25)
    landmarks, header, count = [Landmark(0.0, 0.0, 0)], b"", 0
    clean_start = CLEAN_STARTS.get(demuxer_name(container))
    for packet in _packets(container, stream):
        if packet.is_keyframe:
            data = bytes(packet)
            header = header or data[:16]
            if count and packet.pos and data.startswith(header) and clean_start and re.search(clean_start, data):
                landmarks.append(Landmark(count / fps, 0.0, packet.pos))
        count += bool(packet.size and header)
    return Timeline(max(count, 1) / fps, fps, tuple(landmarks))


def _time_packets(container: InputContainer, stream: av.VideoStream, origin: float) -> Timeline:
    stated_fps, tick = float(stream.guessed_rate or 25), float(stream.time_base or 1)
    transport = demuxer_name(container) in TRANSPORT_STREAMS
    counted = demuxer_name(container) == "avi"  # It only numbers its frames; the times of showing are guesses.
    landmarks, joins, steps = [Landmark(0.0, origin, 0)], [], Counter[float]()
    shift, end, reordering, previous = -origin, 0.0, 0.0, None
    for packet in _packets(container, stream):
        shown = packet.dts if counted or packet.pts is None else packet.pts
        if shown is None or not packet.size or packet.is_discard:
            continue
        stamp, clock = shown * tick, (shown if packet.dts is None else packet.dts) * tick
        if previous is not None:
            if transport and not CLOCK_STEP[0] <= clock - previous <= CLOCK_STEP[1]:
                shift = end - stamp
                joins.append(Landmark(end, stamp, packet.pos or 0))
            elif clock > previous:
                steps[round(clock - previous, 6)] += 1
        previous = clock
        if packet.is_keyframe:
            reordering = max(reordering, stamp - clock)
        if transport and packet.is_keyframe and packet.pos and stamp + shift > landmarks[-1].time:
            landmarks.append(Landmark(stamp + shift, stamp, packet.pos))
        end = max(end, stamp + shift + ((packet.duration or 0) * tick or 1 / stated_fps))
    usual_fps = 1 / steps.most_common(1)[0][0] if steps else stated_fps
    # The stated rate is the more exact, where it is true at all.
    fps = stated_fps if abs(usual_fps / stated_fps - 1) < 0.07 else usual_fps
    return Timeline(round(end, 6) or 1 / fps, fps, tuple(landmarks), tuple(joins), reordering)
