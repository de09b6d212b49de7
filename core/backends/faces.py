"""Face finders: YuNet through OpenCV, and what stands in when its weights cannot be had."""

from pathlib import Path

import cv2
import numpy as np
import supervision as sv

from roadscribe.core.backends.seams import Picture
from roadscribe.core.errors import ModelError
from roadscribe.core.forks import fork_safe_lock

YUNET_FILE = "face_detection_yunet_2023mar.onnx"
MIN_CONFIDENCE = 0.7


class YuNet:
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        # It warns of an option that it sets itself.
        level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        try:
            self._network = cv2.FaceDetectorYN.create(str(folder / YUNET_FILE), "", (320, 320), MIN_CONFIDENCE)
        except cv2.error:
            raise ModelError(f"{name} holds no readable {YUNET_FILE}.") from None
        finally:
            cv2.utils.logging.setLogLevel(level)
        self._lock = fork_safe_lock()  # The input size is state of the network.

    def find(self, picture: Picture) -> sv.Detections:
        size = picture.shape[1], picture.shape[0]
        with self._lock:
            self._network.setInputSize(size)
            _, found = self._network.detect(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))
        rows = np.zeros((0, 15)) if found is None else np.asarray(found, dtype=np.float64)
        boxes = sv.clip_boxes(sv.xywh_to_xyxy(rows[:, :4]), size)
        return sv.Detections(boxes, confidence=rows[:, 14], data={"landmarks": rows[:, 4:14].reshape(-1, 5, 2)})


class NoFaces:
    """Captions need no faces, and the blur finds heads from people's boxes."""

    name = "none"

    def find(self, picture: Picture) -> sv.Detections:
        return sv.Detections.empty()
