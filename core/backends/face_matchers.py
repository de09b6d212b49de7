"""Face matchers: SFace through OpenCV, and DINOv2, which sees likeness but is no face recogniser."""

import threading
from pathlib import Path

import cv2
import numpy as np
import supervision as sv
from numpy.typing import NDArray

from roadscribe.core.backends.seams import Picture


class SFace:
    suggest_from = 0.363  # The cosine threshold in OpenCV's own sample.
    name_from = None  # Until `roadscribe evaluate faces` has been run on its real weights.

    def __init__(self, name: str, file: Path) -> None:
        self.name = name
        self._network = cv2.FaceRecognizerSF.create(str(file), "")
        self._lock = threading.Lock()

    def embed(self, picture: Picture, face: sv.Detections) -> NDArray[np.float32]:
        row = np.concatenate([sv.xyxy_to_xywh(face.xyxy)[0], np.ravel(face.data["landmarks"])]).astype(np.float32)
        with self._lock:
            aligned = self._network.alignCrop(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), row)
            return _unit(np.asarray(self._network.feature(aligned), dtype=np.float32))


class Dino:
    suggest_from = 0.6
    name_from = 0.91  # From `roadscribe evaluate faces`; see docs/people.md.
    _SIDE = 112

    def __init__(self, name: str, folder: Path) -> None:
        from transformers import AutoImageProcessor, AutoModel

        self.name = name
        size = {"height": self._SIDE, "width": self._SIDE}
        self._processor = AutoImageProcessor.from_pretrained(folder, size=size, do_center_crop=False)
        self._network = AutoModel.from_pretrained(folder).eval().requires_grad_(False)

    def embed(self, picture: Picture, face: sv.Detections) -> NDArray[np.float32]:
        box = sv.clip_boxes(sv.scale_boxes(face.xyxy, 1.3), (picture.shape[1], picture.shape[0]))[0]
        inputs = self._processor(
            sv.crop_image(picture, box).copy(), return_tensors="pt", input_data_format="channels_last"
        )
        return _unit(self._network(**inputs).pooler_output.numpy())


def _unit(vector: NDArray[np.float32]) -> NDArray[np.float32]:
    return (vector.ravel() / np.linalg.norm(vector)).astype(np.float32)
