"""Any ultralytics detection model as a Detector."""

import threading
from pathlib import Path

import cv2
import numpy as np
import supervision as sv
import torch
from PIL import Image

from roadscribe.core.backends.hub import fetch
from roadscribe.core.backends.seams import Picture
from roadscribe.core.errors import ModelError
from roadscribe.core.settings import Settings

HUB_NAME, HUB_FILE = "Ultralytics/YOLO11", "yolo11n.pt"
MIN_CONFIDENCE = 0.05
# The tracker's thresholds suit DETR, whose scores crowd near 1. This maps YOLO's usual levels onto them.
YOLO_LEVELS, DETR_LEVELS = (0.0, 0.1, 0.25, 0.5, 0.7, 1.0), (0.0, 0.3, 0.6, 0.88, 0.96, 1.0)


class Yolo:
    def __init__(self, name: str, weights: Path, settings: Settings) -> None:
        self.name = name
        self._threads = settings.threads
        self._device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self._one_at_a_time = threading.Lock()
        # Importing ultralytics patches Pillow and OpenCV's threads for the whole process.
        pillow_open, opencv_threads = Image.open, cv2.getNumThreads()
        from ultralytics.models import YOLO

        Image.open = pillow_open
        cv2.setNumThreads(opencv_threads)
        try:
            self._model = YOLO(weights)
            self.detect(np.zeros((64, 64, 3), np.uint8))  # Exported formats are only read at first use.
        except Exception as error:  # Each weights format has its own loader, with its own errors.
            raise ModelError(f"{weights.name} could not be loaded as an ultralytics detection model.") from error

    def detect(self, picture: Picture) -> sv.Detections:
        with self._one_at_a_time:
            bgr = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
            (result,) = self._model.predict(bgr, conf=MIN_CONFIDENCE, device=self._device, verbose=False)
            torch.set_num_threads(self._threads)  # The predictor sets its own count.
        detections = sv.Detections.from_ultralytics(result)
        assert detections.confidence is not None
        detections.confidence = np.interp(detections.confidence, YOLO_LEVELS, DETR_LEVELS).astype(np.float32)
        return detections


def load_yolo(settings: Settings) -> Yolo:
    if settings.detector == "yolo":
        return Yolo(HUB_NAME, fetch(HUB_NAME, [HUB_FILE]) / HUB_FILE, settings)
    # Given a name that is no file, ultralytics would download into the current folder.
    weights = Path(settings.detector).expanduser().absolute()
    if not weights.exists():
        raise ModelError(f"The detector {settings.detector!r} is not detr, yolo or the path of ultralytics weights.")
    return Yolo(weights.name, weights, settings)
