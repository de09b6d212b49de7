"""Picks the road-user detector that the settings name. Runtimes are imported only once chosen."""

import platform
import shutil
import sys

from roadscribe.core.backends.detr import Detr
from roadscribe.core.backends.hub import fetch
from roadscribe.core.backends.seams import Detector
from roadscribe.core.settings import Settings

DETR = "facebook/detr-resnet-50"


def load_detector(settings: Settings) -> Detector:
    """`settings.detector` is "detr", "yolo" or the path of ultralytics weights."""
    if settings.detector != "detr":
        from roadscribe.core.backends.yolo import load_yolo

        return load_yolo(settings)
    folder = fetch(DETR)
    if runs_on_torch(settings):
        from roadscribe.core.backends.detr_torch import load_network
    else:
        from roadscribe.core.backends.detr_openvino import load_network
    return Detr(DETR, folder, load_network(folder, settings))


def runs_on_torch(settings: Settings) -> bool:
    return settings.runtime == "torch" or (settings.runtime == "auto" and has_gpu())


def has_gpu() -> bool:
    # Importing torch takes seconds, so it is asked only where a GPU is plausible.
    apple_silicon = sys.platform == "darwin" and platform.machine() == "arm64"
    if not (apple_silicon or shutil.which("nvidia-smi") or "torch" in sys.modules):
        return False
    import torch

    return torch.accelerator.is_available()
