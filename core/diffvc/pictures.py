"""What the visual encoder is shown of a shot. Training and the product share it."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from roadscribe.core.backends.seams import Picture

ENCODER = "facebook/dinov2-small"
FRAMES = 3
# Every shape is squeezed to this, as MSR-VTT's videos are.
WIDTH, HEIGHT = 168, 126
# Frames are decoded no larger than the data set's.
DECODED_SIDE = 256


def times_in(start: float, end: float) -> list[float]:
    return [start + (end - start) * (number + 0.5) / FRAMES for number in range(FRAMES)]


def evenly[T](items: Sequence[T]) -> list[T]:
    """Exactly FRAMES of the items, repeating some if there are too few."""
    return [items[int(time)] for time in times_in(0, len(items))]


def as_pixels(pictures: Sequence[Picture]) -> NDArray[np.float32]:
    """Frames, channels, rows, columns; from 0 to 1."""
    small = np.stack([cv2.resize(picture, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA) for picture in pictures])
    return np.ascontiguousarray(small.transpose(0, 3, 1, 2) / 255, dtype=np.float32)
