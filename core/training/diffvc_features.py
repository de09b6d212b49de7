"""Each video's visual features, computed once and kept in the cache."""

import hashlib
import uuid
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch

from roadscribe.core.backends.hub import fetch
from roadscribe.core.backends.seams import Picture
from roadscribe.core.backends.torch_models import best_device, fast_dtype
from roadscribe.core.diffvc import pictures
from roadscribe.core.diffvc.encoder import FrameEncoder
from roadscribe.core.errors import RoadscribeError
from roadscribe.core.progress import Progress, Work
from roadscribe.core.settings import load_settings
from roadscribe.core.training.diffvc_annotations import STRIP_SUFFIXES
from roadscribe.core.video.decode import frames_at
from roadscribe.core.video.probe import open_clip

STRIP_FRAME_SHAPE = 4 / 3


def read_features(files: Sequence[Path]) -> Work[torch.Tensor]:
    """Videos, frames, features. An interrupted run loses nothing."""
    folder = load_settings().cache / "features" / f"diffvc-1-{pictures.WIDTH}x{pictures.HEIGHT}"
    folder.mkdir(parents=True, exist_ok=True)
    features = []
    for number, file in enumerate(files):
        status = file.stat()
        identity = repr((str(file.resolve()), status.st_size, status.st_mtime_ns))
        kept = folder / f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}.npy"
        if not kept.exists():
            partial = folder / f"{uuid.uuid4().hex}.partial.npy"
            np.save(partial, _encode(_frames(file)).numpy())
            partial.replace(kept)
            yield Progress("Encoding the videos", number / len(files))
        features.append(np.load(kept))
    return torch.from_numpy(np.stack(features)).float()


def _frames(file: Path) -> list[Picture]:
    if file.suffix.lower() not in STRIP_SUFFIXES:
        clip = open_clip(file)
        times = pictures.times_in(0, clip.duration)
        return [frame.picture for frame in frames_at(clip, times, max_side=pictures.DECODED_SIDE)]
    data = np.fromfile(file, dtype=np.uint8)
    strip = cv2.imdecode(data, cv2.IMREAD_COLOR_RGB) if data.size else None
    if strip is None:
        raise RoadscribeError(f"{file} is not a picture that can be read; replace it or remove it.")
    count = max(1, round(strip.shape[1] / strip.shape[0] / STRIP_FRAME_SHAPE))
    frames = np.array_split(np.asarray(strip, dtype=np.uint8), count, axis=1)
    return frames if count <= pictures.FRAMES else pictures.evenly(frames)


def _encode(frames: Sequence[Picture]) -> torch.Tensor:
    encoder = _encoder()
    with torch.inference_mode():
        features = encoder(torch.from_numpy(pictures.as_pixels(frames)).to(encoder.mean))
    return torch.stack(pictures.evenly(features.half().cpu()))


@cache
def _encoder() -> FrameEncoder:
    device = best_device()
    return FrameEncoder(fetch(pictures.ENCODER)).to(device, fast_dtype(device))
