"""Which model plays each role. Each loads on first use, and is then shared by every thread."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from roadscribe.core.backends.detectors import load_detector, runs_on_torch
from roadscribe.core.backends.face_matchers import Dino, SFace
from roadscribe.core.backends.faces import YuFace, YuNet
from roadscribe.core.backends.hub import fetch, fetch_adapter
from roadscribe.core.backends.language import LanguageModel
from roadscribe.core.backends.seams import Detector, FaceFinder, FaceMatcher, VisionModel
from roadscribe.core.backends.smolvlm_vision import SmolVision, SmolVLM
from roadscribe.core.errors import ModelError
from roadscribe.core.settings import ASSETS, Settings

T = TypeVar("T")

YUNET = "opencv/face_detection_yunet", "face_detection_yunet_2026may.onnx"
SFACE = "opencv/face_recognition_sface", "face_recognition_sface_2021dec.onnx"
DINO = "facebook/dinov2-small"
TONE_ADAPTER = ASSETS / "tone" / "adapter"


class Models:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._loaded: dict[str, Any] = {}
        self._locks: dict[str, threading.Lock] = {}

    @property
    def detector(self) -> Detector:
        return self._first("detector", lambda: load_detector(self.settings))

    @property
    def face_finder(self) -> FaceFinder:
        choices: list[Callable[[], FaceFinder]] = [lambda: YuNet(YUNET[0], _file(*YUNET)), YuFace]
        return self._first("face finder", *choices)

    @property
    def face_matcher(self) -> FaceMatcher:
        choices: list[Callable[[], FaceMatcher]] = [
            lambda: SFace(SFACE[0], _file(*SFACE)),
            lambda: Dino(DINO, fetch(DINO)),
        ]
        return self._first("face matcher", *choices)

    @property
    def vision(self) -> VisionModel:
        return self._first("vision", lambda: SmolVision(self.load_smolvlm(self.settings.vision_adapter)))

    @property
    def writer(self) -> LanguageModel:
        return self._first("writer", lambda: self.load_smolvlm(self.settings.adapter))

    def load_smolvlm(self, adapter_name: str | None = None) -> SmolVLM:
        folder = fetch(self.settings.model)
        name, adapter = self.settings.model, None
        if adapter_name:
            name += f" + {adapter_name} adapter"
            adapter = TONE_ADAPTER if adapter_name == "tone" else fetch_adapter(adapter_name)
        if runs_on_torch(self.settings):
            from roadscribe.core.backends.smolvlm_torch import TorchSmolVLM

            return TorchSmolVLM(name, folder, adapter)
        from roadscribe.core.backends.smolvlm_openvino import OpenVinoSmolVLM

        return OpenVinoSmolVLM(name, folder, adapter, self.settings)

    def _first(self, role: str, *choices: Callable[[], T]) -> T:
        """The first choice that can be had; if none can, the first one's error."""
        with self._locks.setdefault(role, threading.Lock()):
            errors = []
            for choice in choices:
                if role in self._loaded:
                    break
                try:
                    self._loaded[role] = choice()
                except ModelError as error:
                    errors.append(error)
            if role not in self._loaded:
                raise errors[0]
            model: T = self._loaded[role]
            return model


def _file(repository: str, name: str) -> Path:
    return fetch(repository, [name]) / name
