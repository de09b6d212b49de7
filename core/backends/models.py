"""Which model plays each role. Each loads on first use, and is then shared by every thread."""

import logging
import threading
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any, get_args

from roadscribe.core.backends.chat import ChatModel
from roadscribe.core.backends.client import is_on_this_machine
from roadscribe.core.backends.detectors import load_detector, runs_on_torch
from roadscribe.core.backends.face_matchers import Dino, SFace
from roadscribe.core.backends.faces import YUNET_FILE, NoFaces, YuNet
from roadscribe.core.backends.hub import fetch, fetch_adapter
from roadscribe.core.backends.language import LanguageModel
from roadscribe.core.backends.large import Backends, large_names, load_large
from roadscribe.core.backends.seams import Detector, FaceFinder, FaceMatcher, LargeModel, VisionModel
from roadscribe.core.backends.smolvlm_vision import SmolVision, SmolVLM
from roadscribe.core.diffvc.runtime import Glancer, load_glancer
from roadscribe.core.errors import ModelError, ToneError
from roadscribe.core.settings import ASSETS, Settings, Size

log = logging.getLogger("roadscribe")

YUNET = "opencv/face_detection_yunet"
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
        """For work that can do without faces. What the host named must load."""
        return self._first("face finder", self._yunet_or_none)

    @property
    def yunet(self) -> YuNet:
        """For work that is about faces."""
        name = self.settings.faces or YUNET
        return self._first("YuNet", lambda: YuNet(name, fetch(name, [YUNET_FILE])))

    @property
    def face_matcher(self) -> FaceMatcher:
        choices: list[Callable[[], FaceMatcher]] = [
            lambda: SFace(SFACE[0], _file(*SFACE)),
            lambda: Dino(DINO, fetch(DINO)),
        ]
        return self._first("face matcher", *choices)

    @property
    def first_look(self) -> Glancer:
        return self._first("first look", lambda: load_glancer(self.settings))

    @property
    def vision(self) -> VisionModel:
        small = partial(self._first, "vision", lambda: SmolVision(self.load_smolvlm(self.settings.vision_adapter)))
        return self._large(self.settings.vision) or small()

    @property
    def writer(self) -> LanguageModel | ChatModel:
        return self.writer_for("auto")

    @property
    def small_writer(self) -> LanguageModel:
        # ZeroGPU shows CUDA all the time, and lends it only inside a call that costs quota.
        return self._first("writer", lambda: self.load_smolvlm(self.settings.adapter, on_cpu=self.settings.zero_gpu))

    def writer_for(self, choice: str) -> LanguageModel | ChatModel:
        return self._large(self._writer_size(choice)) or self.small_writer

    def backends(self) -> Backends:
        """Loads nothing. Until the large model has loaded, it names the one that will be tried first."""
        url, offered = self.settings.server_url, next(iter(self._large_names), None)
        if "large" in self._loaded:
            offered = self._loaded["large"] and self._loaded["large"].name
        default = "large" if offered and self._writer_size("auto") != "small" else "small"
        if not url:
            return Backends(offered, default, frames_leave=False, notice=None)
        sees, here = self.settings.vision != "small", is_on_this_machine(url)
        sent = "Frames, questions and facts" if sees else "With the large writer, facts (but no frames)"
        where = "go to a model server on this machine" if here else f"leave this machine for the server at {url.host}"
        return Backends(offered, default, frames_leave=sees and not here, notice=f"{sent} {where}.")

    def load_smolvlm(self, adapter_name: str | None = None, *, on_cpu: bool = False) -> SmolVLM:
        folder = fetch(self.settings.model)
        name, adapter = self.settings.model, None
        if adapter_name:
            name += f" + {adapter_name} adapter"
            adapter = TONE_ADAPTER if adapter_name == "tone" else fetch_adapter(adapter_name)
        if runs_on_torch(self.settings) and not on_cpu:
            from roadscribe.core.backends.smolvlm_torch import TorchSmolVLM

            return TorchSmolVLM(name, folder, adapter)
        from roadscribe.core.backends.smolvlm_openvino import OpenVinoSmolVLM

        return OpenVinoSmolVLM(name, folder, adapter, self.settings)

    def _yunet_or_none(self) -> FaceFinder:
        try:
            return self.yunet
        except ModelError as error:
            if self.settings.faces:
                raise
            log.warning("%s Until ROADSCRIBE_FACES names it, no faces are found.", error)
            return NoFaces()

    @cached_property
    def _large_names(self) -> list[str]:
        # Kept, since they depend on the free memory, which loading changes.
        return large_names(self.settings)

    def _large(self, size: Size) -> LargeModel | None:
        """None for the small one. What the host named must load; what the hardware suggests may give way."""
        if size == "small":
            return None
        named = self.settings.server_model or self.settings.large_model
        choices: list[Callable[[], LargeModel | None]]
        choices = [partial(load_large if named else _load_or_warn, name, self.settings) for name in self._large_names]
        large = self._first("large", *choices, *([] if named else [lambda: None]))
        if size == "large" and not large:
            raise ModelError("No large model can be had here; it takes a GPU with 7 GiB free, or a model server.")
        return large

    def _writer_size(self, choice: str) -> Size:
        if choice not in get_args(Size):
            raise ToneError(f"The writer must be auto, small or large, not {choice!r}.")
        size: Size = self.settings.writer if choice == "auto" else "small" if choice == "small" else "large"
        # There, only the visitor's own choice may spend their GPU quota.
        return "small" if size == "auto" and self.settings.zero_gpu else size

    def _first[T](self, role: str, *choices: Callable[[], T]) -> T:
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


def _load_or_warn(name: str, settings: Settings) -> LargeModel:
    try:
        return load_large(name, settings)
    except ModelError as error:
        log.warning("%s Trying a smaller model.", error)
        raise


def _file(repository: str, name: str) -> Path:
    return fetch(repository, [name]) / name
