"""The first look: a rough sentence for each shot, which is never used as a fact."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from roadscribe.core.backends.seams import Picture
from roadscribe.core.diffvc.config import END
from roadscribe.core.diffvc.neutral import neutral
from roadscribe.core.diffvc.pictures import DECODED_SIDE, as_pixels, evenly, times_in
from roadscribe.core.diffvc.runtime import Glancer
from roadscribe.core.errors import ClipError
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import Frame, frames_at, read_frames
from roadscribe.core.video.probe import open_clip
from roadscribe.core.video.shots import ShotSplitter

Footage = str | Path | Clip | Sequence[Image.Image]

SCAN_FPS = 4
# Finding cuts means decoding everything. Past either limit a clip is read in equal parts, by seeking.
MAX_SCANNED_SECONDS = 60
MAX_SCANNED_PIXELS = 1920 * 1080 * 30 * 31
PART_SECONDS, MAX_PARTS = 30, 4
MAX_SHOTS = 12


@dataclass(frozen=True)
class Glimpse:
    """A shot's sentence so far: words nearest the noise at step 0, and the caption at step `steps`."""

    shot: int
    start: float
    end: float
    step: int
    steps: int
    text: str
    model: str

    @property
    def final(self) -> bool:
        return self.step == self.steps


@dataclass(frozen=True)
class Shot:
    start: float
    end: float
    pixels: NDArray[np.float32] = field(repr=False)


# So that another sample decodes nothing. Kept only while someone holds the clip, so frames never outlive a visit.
_kept: WeakKeyDictionary[Clip, tuple[int | None, list[Shot]]] = WeakKeyDictionary()


def read_shots(footage: Footage) -> Sequence[Shot]:
    if isinstance(footage, str | Path):
        footage = open_clip(footage)
    if not isinstance(footage, Clip):
        return [Shot(0.0, 0.0, as_pixels(_pictures(footage)))]
    modified, kept = footage.path.stat().st_mtime_ns if footage.path.exists() else None, _kept.get(footage)
    if not kept or kept[0] != modified:
        kept = _kept[footage] = modified, _clip_shots(footage)
    return kept[1]


def glimpses(shots: Sequence[Shot], seed: int, glancer: Glancer) -> Generator[Glimpse, None, None]:
    config, random = glancer.config, np.random.default_rng(seed % 2**64)
    for number, shot in enumerate(shots):
        noise = random.standard_normal((1, config.max_words, config.code_size), dtype=np.float32)
        *drafts, caption = map(config.sentence, stages(glancer, glancer.encode(shot.pixels)[None], noise))
        for step, text in enumerate([*drafts, tidied(caption)]):
            yield Glimpse(number, shot.start, shot.end, step, len(drafts), text, glancer.name)


def stages(glancer: Glancer, features: NDArray[np.float32], noise: NDArray[np.float32]) -> list[list[int]]:
    """Word numbers: those nearest the noise, each step's guess, and the caption."""
    logits = glancer.sample(features, noise)[:, 0]
    best = logits.argmax(axis=2)
    return [*best[:-1].tolist(), glancer.wording.choose(logits[-1, best[-1] != END])]


def longest(shots: Sequence[Glimpse]) -> Glimpse:
    """The caption that stands for the whole clip."""
    return max(
        (glimpse for glimpse in shots if glimpse.final), key=lambda glimpse: round(glimpse.end - glimpse.start, 3)
    )


def tidied(caption: str) -> str:
    return " ".join(word for word, _ in groupby(neutral(caption).split())).capitalize() + "."


def _pictures(images: Sequence[Image.Image]) -> list[Picture]:
    if not (
        isinstance(images, Sequence) and images and all(isinstance(i, Image.Image) and min(i.size) for i in images)
    ):
        raise ClipError("A first look takes a video, or a list of one or more PIL images.")
    try:
        return [np.asarray(_upright_rgb(image)) for image in evenly(images)]
    except (OSError, ValueError) as error:
        raise ClipError(f"One of the images cannot be read: {str(error).lower().rstrip('.')}.") from None


def _upright_rgb(image: Image.Image) -> Image.Image:
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):  # Pillow would clip these levels, not scale them.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return image.convert("RGB")


def _clip_shots(clip: Clip) -> list[Shot]:
    """Of very many shots, the longest."""
    if clip.duration > MAX_SCANNED_SECONDS or clip.duration * clip.fps * clip.width * clip.height > MAX_SCANNED_PIXELS:
        return list(_equal_parts(clip))
    splitter, groups = ShotSplitter(), list[list[Frame]]()
    with closing(read_frames(clip, SCAN_FPS, max_side=DECODED_SIDE)) as frames:
        for frame in frames:
            if splitter.push(frame) or not groups:
                groups.append([])
            groups[-1].append(frame)
    ends = [*(group[0].time for group in groups[1:]), clip.duration]
    kept = sorted(sorted(range(len(groups)), key=lambda number: -len(groups[number]))[:MAX_SHOTS])
    return [Shot(groups[n][0].time, ends[n], as_pixels([frame.picture for frame in evenly(groups[n])])) for n in kept]


def _equal_parts(clip: Clip) -> Iterator[Shot]:
    count = min(max(1, round(clip.duration / PART_SECONDS)), MAX_PARTS)
    for number in range(count):
        start, end = clip.duration * number / count, clip.duration * (number + 1) / count
        frames = frames_at(clip, times_in(start, end), max_side=DECODED_SIDE)
        yield Shot(start, end, as_pixels([frame.picture for frame in frames]))
