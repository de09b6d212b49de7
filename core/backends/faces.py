"""Face finders: YuNet through OpenCV, or its makers' own build of it."""

import importlib.util
from pathlib import Path

import cv2
import numpy as np
import supervision as sv
from numpy.typing import NDArray

from roadscribe.core.backends.seams import Picture
from roadscribe.core.errors import ModelError
from roadscribe.core.forks import fork_safe_lock

MIN_CONFIDENCE = 0.7


class YuNet:
    def __init__(self, name: str, file: Path) -> None:
        self.name = name
        self._network = cv2.FaceDetectorYN.create(str(file), "", (320, 320), MIN_CONFIDENCE)
        self._lock = fork_safe_lock()  # The input size is state of the network.

    def find(self, picture: Picture) -> sv.Detections:
        with self._lock:
            self._network.setInputSize((picture.shape[1], picture.shape[0]))
            _, found = self._network.detect(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))
        rows = np.zeros((0, 15)) if found is None else np.asarray(found, dtype=np.float64)
        return _detections(rows[:, :4], rows[:, 14], rows[:, 4:14], picture)


class YuFace:
    name = "yuface"

    def __init__(self) -> None:
        if not importlib.util.find_spec("yuface"):
            raise ModelError("The yuface package is not installed; it has a wheel for Python 3.11 only.")
        self._lock = fork_safe_lock()  # Its results come from one shared buffer.

    def find(self, picture: Picture) -> sv.Detections:
        import yuface

        with self._lock:
            percent, boxes, landmarks = yuface.detect(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), conf=MIN_CONFIDENCE)
        # Its 16-bit coordinates wrap round for a face that reaches past the top or the left edge.
        boxes, landmarks = (values.astype(np.int16).astype(np.float64) for values in (boxes, landmarks))
        return _detections(boxes, percent / 100, landmarks, picture)


def _detections(
    xywh: NDArray[np.float64], confidence: NDArray[np.float64], landmarks: NDArray[np.float64], picture: Picture
) -> sv.Detections:
    xyxy = sv.clip_boxes(sv.xywh_to_xyxy(xywh), (picture.shape[1], picture.shape[0]))
    return sv.Detections(xyxy, confidence=confidence, data={"landmarks": landmarks.reshape(-1, 5, 2)})
