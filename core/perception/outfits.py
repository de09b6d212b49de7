"""What tells people in a crowd apart: the colours of the top and of the legs, finest among the dark ones."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from roadscribe.core.backends.seams import Picture

# Of unit length. The product of two is their Bhattacharyya coefficient: about 0.9 for one person, and 0.7 for two.
Outfit = NDArray[np.float16]

WIDTH, HEIGHT = 16, 40
TOP_ROWS, LEG_ROWS = slice(6, 20), slice(22, 36)
# The bins' centres in CIELAB.
LIGHTNESS, CHROMA = (0, 8, 16, 26, 40, 60, 90), (-20, -6, 0, 6, 20)
# A box's sides are mostly scenery.
_COLUMN_WEIGHTS = np.exp(-0.5 * (np.linspace(-0.5, 0.5, WIDTH) / 0.18) ** 2)


def outfit_in(picture: Picture, box: Sequence[float]) -> Outfit:
    (x1, y1), (x2, y2) = np.floor(box[:2]).astype(int).clip(0), np.ceil(box[2:]).astype(int)
    small = cv2.resize(picture[y1:y2, x1:x2], (WIDTH, HEIGHT))
    light, green_red, blue_yellow = cv2.split(cv2.cvtColor(small.astype(np.float32) / 255, cv2.COLOR_RGB2Lab))
    shades = _shared_out(light, LIGHTNESS) * _COLUMN_WEIGHTS[:, None]
    hues = _shared_out(green_red, CHROMA)[..., None] * _shared_out(blue_yellow, CHROMA)[..., None, :]
    parts = [np.tensordot(shades[rows], hues[rows], ((0, 1), (0, 1))).ravel() for rows in (TOP_ROWS, LEG_ROWS)]
    return np.array(np.sqrt(np.concatenate([part / part.sum() / len(parts) for part in parts])), np.float16)


def alike(first: Sequence[Outfit], second: Sequence[Outfit], *, legs: bool) -> float:
    """The mean of each sighting's best match on the other side, so that a few hidden ones count for little."""
    length = len(first[0]) // (1 if legs else 2)
    products = np.array(first, np.float32)[:, :length] @ np.array(second, np.float32)[:, :length].T * (1 if legs else 2)
    return float(products.max(axis=0).mean() + products.max(axis=1).mean()) / 2


def _shared_out(values: cv2.typing.MatLike, centres: Sequence[int]) -> NDArray[np.float64]:
    """Each value's shares of the two nearest bins, so that a slight change of light moves little."""
    return np.stack([np.interp(values, centres, shares) for shares in np.eye(len(centres))], axis=-1)
