"""What the rest of the code may assume of a model."""

from typing import Protocol

import numpy as np
import supervision as sv
from numpy.typing import NDArray

Picture = NDArray[np.uint8]  # height, width, RGB


class Detector(Protocol):
    @property
    def name(self) -> str: ...

    def detect(self, picture: Picture) -> sv.Detections:
        """Boxes in the picture's pixels, with confidence and COCO names in `data["class_name"]`."""
        ...


class FaceFinder(Protocol):
    @property
    def name(self) -> str: ...

    def find(self, picture: Picture) -> sv.Detections:
        """Face boxes in the picture's pixels, with confidence."""
        ...
