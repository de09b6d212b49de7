"""Clips to try the product on: one made offline from a photo, and two that are fetched on request."""

import hashlib
import http.client
import importlib.util
import math
import tempfile
import urllib.error
import urllib.request
from collections.abc import Callable, Generator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from roadscribe.core.errors import ClipError
from roadscribe.core.progress import finish
from roadscribe.core.video.decode import Frame
from roadscribe.core.video.encode import write_video

EXAMPLE_SIZE, EXAMPLE_SECONDS, EXAMPLE_FPS = (960, 720), 6, 24
# The left, top and width of the view, in the photo's pixels: from the whole bus down to the people, head to foot.
FIRST_VIEW, LAST_VIEW = (0, 215, 808), (20, 345, 756)


@dataclass(frozen=True)
class OpenClip:
    title: str
    credit: str
    url: str
    sha256: str
    size: int  # Bytes.


OPEN_CLIPS = {
    "udacity_highway_cruise": OpenClip(
        title="Cruising on a highway",
        credit="Udacity, CarND-LaneLines-P1 (MIT licence)",
        url="https://raw.githubusercontent.com/udacity/CarND-LaneLines-P1/"
        "ce5681be7ef8140560c0e464ef2da611e40b4fc9/test_videos/solidWhiteRight.mp4",
        sha256="2d8e14b46fe89afbc8ad1f718685cf09b83e85a324095031c38186a9f0535417",
        size=2_641_803,
    ),
    "intel_cars_overhead": OpenClip(
        title="Cars seen from above",
        credit="Intel, sample-videos (CC BY 4.0)",
        url="https://raw.githubusercontent.com/intel-iot-devkit/sample-videos/"
        "57978890822836f2b4743852f04f62fc511757e4/car-detection.mp4",
        sha256="d31e0ebf194cc16e50eea784e7c3b0b1bb7976a4fb9b3fec26cb92a6704cca34",
        size=2_811_553,
    ),
}


def example_clip(folder: Path) -> Path:
    """A slow pan over the street photo that ultralytics ships, rendered the first time it is asked for."""
    path = folder / "street.mp4"
    if not path.is_file():
        finish(write_video(_pan_over(_street_photo()), path, fps=EXAMPLE_FPS, sound_from=None))
    return path


def download_example(name: str, folder: Path) -> Path:
    """Fetch one of OPEN_CLIPS from its own home, unless the folder holds it already."""
    if name not in OPEN_CLIPS:
        raise ClipError(f"There is no example called {name!r}; choose {' or '.join(OPEN_CLIPS)}.")
    clip, path = OPEN_CLIPS[name], folder / f"{name}.mp4"
    if path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == clip.sha256:
        return path
    data = _fetch(clip)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as scratch:
            partial = Path(scratch) / path.name
            partial.write_bytes(data)
            partial.replace(path)
    except OSError as error:
        raise ClipError(f"{path} cannot be written: {str(error.strerror).lower()}.") from None
    return path


def _fetch(clip: OpenClip) -> bytes:
    failure = f"“{clip.title}” could not be downloaded"
    try:
        with urllib.request.urlopen(clip.url, timeout=15) as response:
            data: bytes = response.read(clip.size + 1)
    except urllib.error.HTTPError as error:
        raise ClipError(f"{failure}: its home answered with error {error.code}.") from None
    except (OSError, http.client.HTTPException):
        raise ClipError(f"{failure}: its home cannot be reached, so check the internet connection.") from None
    if hashlib.sha256(data).hexdigest() != clip.sha256:
        raise ClipError(f"{failure}: what arrived is not the expected file.")
    return data


def _street_photo() -> Path:
    # Importing ultralytics would change thread settings and patch Pillow.
    spec = importlib.util.find_spec("ultralytics")
    photo = Path(spec.origin).parent / "assets" / "bus.jpg" if spec and spec.origin else None
    if photo is None or not photo.is_file():
        raise ClipError("The example is made from a photo in the ultralytics package, which is not installed.")
    return photo


def _pan_over(photo: Path) -> Generator[Frame, None, None]:
    from moviepy import ImageClip  # Slow to import, and needed once.

    def view(photo_at: Callable[[float], cv2.typing.MatLike], time: float) -> cv2.typing.MatLike:
        eased = (1 - math.cos(math.pi * time / EXAMPLE_SECONDS)) / 2
        left, top, width = (first + (last - first) * eased for first, last in zip(FIRST_VIEW, LAST_VIEW, strict=True))
        # Cropping to whole pixels would make so slow a pan judder.
        placement = np.array([[1, 0, -left], [0, 1, -top]]) * EXAMPLE_SIZE[0] / width
        return cv2.warpAffine(photo_at(time), placement, EXAMPLE_SIZE, borderMode=cv2.BORDER_REPLICATE)

    with ImageClip(str(photo), duration=EXAMPLE_SECONDS).transform(view) as pan:
        for time, picture in pan.iter_frames(fps=EXAMPLE_FPS, with_times=True, dtype="uint8"):
            yield Frame(float(time), picture)
