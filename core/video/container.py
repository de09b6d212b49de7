"""Opens a file with PyAV in such a way that it can lead to no other file or address."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer

from roadscribe.core.errors import ClipError
from roadscribe.core.settings import load_settings

# Only formats that hold their own data: no playlist, script or file-name pattern.
BARE_STREAMS = ("h264", "hevc", "m4v", "mpegvideo", "mjpeg")
TRANSPORT_STREAMS = ("mpegts", "mpeg")
SEEKABLE = ("mov", "matroska", "avi", "flv", "asf", "ogg", "mxf", "dv", "ivf", "nut", "yuv4mpegpipe")
UNSEEKABLE = ("dhav", "gif", "apng", "png_pipe", "jpeg_pipe", "webp_pipe", "bmp_pipe")
SOUND_ONLY = ("mp3", "wav", "flac", "aac")  # Opened only to say that they have no picture.
FORMATS = ",".join(BARE_STREAMS + TRANSPORT_STREAMS + SEEKABLE + UNSEEKABLE + SOUND_ONLY)

PLAYLIST_MARKS = (b"#extm3u", b"ffconcat version", b"<mpd", b"[playlist]", b"<asx", b"<playlist", b"v=0\n", b"v=0\r")


@contextmanager
def open_container(path: Path) -> Iterator[InputContainer]:
    try:
        file = io.FileIO(path)
    except OSError as error:
        raise ClipError(f"{path.name} cannot be opened: {str(error.strerror).lower()}.") from None
    with file:
        file.name = "clip"  # The format is told from the bytes; a name could be taken for a pattern.
        options = {"format_whitelist": FORMATS, "protocol_whitelist": "none"}
        try:
            container = av.open(file, "r", container_options=options, options=pixel_limit())
        except (av.FFmpegError, OSError):
            file.seek(0)
            raise ClipError(f"{path.name} {_why_unreadable(file.read(4096))}.") from None
        with container:
            yield container


def pixel_limit() -> dict[str, str]:
    """The option by which a decoder refuses a picture past the limit before it takes the memory."""
    return {"max_pixels": str(min((load_settings().max_side + 64) ** 2, 2**31 - 1))}


def video_stream(container: InputContainer, path: Path) -> av.VideoStream:
    """The first picture stream that is not cover art: the road camera, where a dashcam records two."""
    for stream in container.streams.video:
        if not stream.disposition & av.stream.Disposition.attached_pic:
            if stream.codec_context is None:
                raise ClipError(f"{path.name} uses a video codec that cannot be read.")
            return stream
    raise ClipError(f"{path.name} has {'sound but ' if container.streams.audio else ''}no video in it.")


def demuxer_name(container: InputContainer) -> str:
    return container.format.name.split(",")[0]


def _why_unreadable(head: bytes) -> str:
    if not head:
        return "is empty"
    if not any(head):
        return "holds zeros where the video should be, as when a camera loses power"
    if head[4:8] == b"ftyp":
        return "is cut short or damaged: its index is missing, as when a recording or a copy is interrupted"
    if any(mark in head.lower() for mark in PLAYLIST_MARKS):
        return "is a playlist that points to other files, not a video"
    if b"\0" not in head:
        return "is text, not a video"
    return "is damaged, or is not in a video format that can be read"
