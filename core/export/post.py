"""The clip to post: trimmed, blurred, boxed and captioned. moviepy sees only frames from our own decoder."""

import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from subprocess import TimeoutExpired
from typing import Any

import cv2
import numpy as np
from moviepy import CompositeVideoClip, ImageClip, VideoClip

from roadscribe.core.backends.models import Models
from roadscribe.core.backends.seams import Picture
from roadscribe.core.errors import ExportError
from roadscribe.core.export.lettering import GROUND, drawable, lettered
from roadscribe.core.export.options import Post
from roadscribe.core.export.privacy import Cover, Search, hide
from roadscribe.core.export.timeline import happenings
from roadscribe.core.grounding.drawing import draw
from roadscribe.core.grounding.overlay import MAX_FPS
from roadscribe.core.grounding.strategies import Marker
from roadscribe.core.progress import Progress, Work
from roadscribe.core.scene.scene import Scene
from roadscribe.core.video import ffmpeg
from roadscribe.core.video.decode import Frame, read_frames, scaled_size
from roadscribe.core.video.encode import write_video

MP4_SIDE, GIF_SIDE = 1280, 560
# A smaller picture is enlarged, so that its caption can be read.
MIN_SIDE = 480
GIF_FPS = 12.5  # A GIF counts in hundredths of a second.
MAX_GIF_SECONDS = 60
MAX_PANES = 4
GAP = 4
STAGE = "Writing the clip"


def render_post(scene: Scene, text: str, post: Post, destination: Path, models: Models) -> Work[Path]:
    clip, as_gif, seconds = scene.clip, destination.suffix.lower() == ".gif", post.end - post.start
    if as_gif and seconds > MAX_GIF_SECONDS:
        raise ExportError(f"A GIF can last {MAX_GIF_SECONDS} s, not {seconds:.0f}; choose a shorter span, or MP4.")
    if len(post.groundings) > MAX_PANES:
        raise ExportError(f"At most {MAX_PANES} groundings can stand side by side, not {len(post.groundings)}.")
    text = drawable(text)
    fps = min(clip.fps, GIF_FPS if as_gif else MAX_FPS)
    # Side by side, the whole is half as wide again as one pane alone.
    side = post.max_side or round((GIF_SIDE if as_gif else MP4_SIDE) * min(1, 1.5 / len(post.groundings)))
    covers: Sequence[Cover] = ()
    if post.blur:
        yield Progress("Loading the models", 0.0)
        events = [*scene.events, *(one.event for one in happenings(scene))]  # At our times and at the user's.
        search = Search(clip, scene.actors, post.kept, models.detector, models.face_finder, events)
        covers = yield from search.covers(fps, post.start, post.end, scaled_size(clip, side)[0] / clip.width)
    frames = _composed(_panes(scene, post, fps, side, covers), post, text)
    if as_gif:
        return (yield from _write_gif(frames, destination, fps, seconds))
    sound = clip if post.sound else None
    return (yield from write_video(frames, destination, fps=fps, sound_from=sound, stage=STAGE, duration=seconds))


def _panes(
    scene: Scene, post: Post, fps: float, side: int, covers: Sequence[Cover]
) -> Generator[tuple[float, list[Picture]], None, None]:
    clip = scene.clip
    markers = [Marker(scene.actors, grounding) for grounding in post.groundings]
    width, height = scaled_size(clip, side)
    zoom = max(1.0, min(side, MIN_SIDE) / max(width, height))
    with closing(read_frames(clip, fps, max_side=side, start=post.start, end=post.end)) as frames:
        for number, frame in enumerate(frames):
            picture = hide(frame.picture, covers[number], width / clip.width) if post.blur else frame.picture
            if zoom > 1:
                size = round(width * zoom), round(height * zoom)
                picture = np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC), np.uint8)
            marks = (marker.marks_at(frame.time) if marker.draws else () for marker in markers)
            yield frame.time, [draw(picture, one, picture.shape[1] / clip.width, names=True) for one in marks]


def _composed(
    source: Generator[tuple[float, list[Picture]], None, None], post: Post, text: str
) -> Generator[Frame, None, None]:
    with closing(source):
        film = None
        showing: list[Picture] = []
        for time, panes in source:
            showing[:] = panes
            film = film or _film(showing, post, text)
            yield Frame(time, film.get_frame(time))


def _film(showing: list[Picture], post: Post, text: str) -> Any:
    """The panes in a row, each showing what `showing` holds at the time. The caption goes below, hiding nothing."""
    height, pane_width, _ = showing[0].shape
    width = len(showing) * (pane_width + GAP) - GAP
    size = max(13.0, 0.04 * (width * height) ** 0.5 * min(1.0, (200 / max(1, len(text))) ** 0.3))
    layers = []
    for number, grounding in enumerate(post.groundings):
        left = number * (pane_width + GAP)
        layers.append(VideoClip(lambda _, number=number: showing[number]).with_position((left, 0)))
        if len(showing) > 1:
            layers.append(ImageClip(lettered(grounding.upper(), 0.7 * size)).with_position((left, 0)))
    if text:
        layers.append(ImageClip(lettered(text, size, width)).with_position((0, height)))
        height += layers[-1].h
    # H.264 needs even sides, and padding is sharper than scaling to them.
    ground = np.full((height + height % 2, width + width % 2, 3), GROUND, np.uint8)
    return CompositeVideoClip([ImageClip(ground), *layers], use_bgclip=True)


def _write_gif(frames: Iterator[Frame], destination: Path, fps: float, seconds: float) -> Work[Path]:
    """Two passes over a temporary MP4. In one pass, ffmpeg would hold every frame until it had the palette."""
    try:
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=destination.parent) as folder:
            video, palette, gif = (Path(folder).absolute() / name for name in ("video", "palette", "gif"))
            yield from write_video(frames, video, fps=fps, sound_from=None, stage=STAGE, duration=seconds)
            read = ["-f", "mp4", "-i", f"file:{video}"]
            for arguments in (
                [*read, "-vf", "palettegen", "-c:v", "png", "-f", "image2pipe", f"file:{palette}"],
                [
                    *(*read, "-f", "png_pipe", "-i", f"file:{palette}"),
                    *(
                        "-lavfi",
                        "paletteuse=dither=bayer:bayer_scale=4:diff_mode=rectangle",
                        "-f",
                        "gif",
                        f"file:{gif}",
                    ),
                ],
            ):
                with ffmpeg.running(arguments) as process:
                    while process.poll() is None:
                        yield Progress(STAGE, 1.0)
                        with suppress(TimeoutExpired):
                            process.wait(0.25)
                if process.returncode:
                    raise ExportError(f"{destination} cannot be written: the encoder stopped; is the disk full?")
            gif.replace(destination)
    except OSError as error:
        raise ExportError(f"{destination} cannot be written: {str(error.strerror).lower()}.") from None
    return destination
