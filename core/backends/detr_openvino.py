"""DETR's network on OpenVINO, with most of the ResNet in 8 bits. Only the first run imports torch."""

import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from queue import SimpleQueue

import cv2
import numpy as np
import openvino as ov

from roadscribe.core.backends.converted import compile_model, converted
from roadscribe.core.backends.detr import Floats, Network, prepare
from roadscribe.core.backends.seams import DETECTIONS_AT_ONCE
from roadscribe.core.settings import Settings

FILE = "detr.xml"
# The convolutions of the ResNet's stem and first stage.
FIRST_CONVOLUTIONS = 11


def load_network(folder: Path, settings: Settings) -> Network:
    prepared = converted("detr-3", [folder], partial(_convert, folder), settings)
    streams = min(DETECTIONS_AT_ONCE, settings.threads)
    model = compile_model(prepared / FILE, settings, NUM_STREAMS=str(streams))
    idle: SimpleQueue[ov.InferRequest] = SimpleQueue()
    for _ in range(streams):
        idle.put(model.create_infer_request())

    def run(pixels: Floats) -> tuple[Floats, Floats]:
        request = idle.get()
        try:
            logits, boxes = request.infer(pixels, share_inputs=True).to_tuple()
        finally:
            idle.put(request)
        return logits, boxes

    return run


def _convert(source: Path, target: Path) -> None:
    # NNCF draws its progress on standard output, which is kept for results.
    with redirect_stdout(sys.stderr), warnings.catch_warnings(action="ignore"):
        ov.save_model(_quantize(_trace(source)), target / FILE)


def _trace(source: Path) -> ov.Model:
    import torch

    from roadscribe.core.backends.detr_torch import PlainDetr
    from roadscribe.core.backends.graphs import to_graph

    return to_graph(PlainDetr(source), torch.zeros(1, 3, 96, 160), shapes=[[1, 3, -1, -1]])


def _quantize(model: ov.Model) -> ov.Model:
    import nncf

    nncf.set_log_level(logging.ERROR)
    # 8 bits would hurt the transformer and the first layers: boxes shift, and grow less sure.
    convolutions = [node for node in model.get_ordered_ops() if node.get_type_name() == "Convolution"]
    inside = _feeding(model, convolutions[-1]) - _feeding(model, convolutions[FIRST_CONVOLUTIONS])
    outside = [name for node in model.get_ops() if (name := node.get_friendly_name()) not in inside]
    pictures = list(_calibration_pictures())
    return nncf.quantize(
        model,
        nncf.Dataset(pictures),
        subset_size=len(pictures),
        preset=nncf.QuantizationPreset.MIXED,
        ignored_scope=nncf.IgnoredScope(names=outside, validate=False),
        # Without VNNI, x86 processors overflow on full 8-bit weights.
        advanced_parameters=nncf.AdvancedQuantizationParameters(overflow_fix=nncf.OverflowFix.ENABLE),
    )


def _feeding(model: ov.Model, layer: ov.Node) -> set[str]:
    """The names of all that comes before a layer's input. An exported graph keeps no module's name."""
    before = ov.Model([layer.input_value(0)], model.get_parameters())
    return {node.get_friendly_name() for node in before.get_ops()}


def _calibration_pictures() -> Iterator[Floats]:
    """Bands of the two photos that ultralytics ships, by day and darkened."""
    for name in ("bus.jpg", "zidane.jpg"):
        file = Path(str(distribution("ultralytics").locate_file(f"ultralytics/assets/{name}")))
        photo = cv2.imdecode(np.fromfile(file, dtype=np.uint8), cv2.IMREAD_COLOR_RGB)
        assert photo is not None
        third = len(photo) // 3
        for band in (photo, photo[: 2 * third], photo[third:]):
            for gamma in (1.0, 2.2):
                yield prepare((255 * (band / 255) ** gamma).astype(np.uint8))
