"""Running a trained DiffVC, always on the CPU. With OpenVINO only the first run imports torch, which costs 600 MB."""

import hashlib
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from roadscribe.core.backends.hub import fetch
from roadscribe.core.diffvc.config import CONFIG_FILE, SHIPPED, WEIGHTS_FILE, Config, load_config
from roadscribe.core.diffvc.pictures import ENCODER, FRAMES, HEIGHT, WIDTH
from roadscribe.core.diffvc.wording import Wording
from roadscribe.core.errors import ModelError
from roadscribe.core.settings import Settings

if TYPE_CHECKING:
    from torch.nn import Module

Network = Callable[..., NDArray[Any]]
Shapes = list[tuple[int, ...]]


@dataclass(frozen=True)
class Glancer:
    name: str
    config: Config
    wording: Wording
    encode: Network  # FrameEncoder.forward
    sample: Network  # DiffVC.forward, for one video


def model_folder(settings: Settings) -> Path:
    return fetch(settings.diffvc, (CONFIG_FILE, WEIGHTS_FILE)) if settings.diffvc else SHIPPED


def load_glancer(settings: Settings) -> Glancer:
    folder = model_folder(settings)
    config, dino = load_config(folder), fetch(ENCODER)
    if config.variant != "diffvc":
        raise ModelError(f"{folder} holds the {config.variant} comparison, not DiffVC.")
    # The sampling setting is traced into the graph.
    setting = hashlib.sha256(config.model_dump_json().encode()).hexdigest()[:8]
    inputs: Shapes = [(1, FRAMES, config.feature_size), (1, config.max_words, config.code_size)]
    return Glancer(
        f"DiffVC ({settings.diffvc or 'MSR-VTT subset'}) on {ENCODER}",
        config,
        Wording(config),
        load_network("first-look-encoder-2", dino, partial(_encoder, dino), [(FRAMES, 3, HEIGHT, WIDTH)], settings),
        load_network(f"first-look-3-{setting}", folder, partial(_sampler, config, folder), inputs, settings),
    )


def _encoder(folder: Path) -> "Module":
    from roadscribe.core.diffvc.encoder import FrameEncoder

    return FrameEncoder(folder)


def _sampler(config: Config, folder: Path) -> "Module":
    from roadscribe.core.diffvc.checkpoint import with_weights
    from roadscribe.core.diffvc.model import DiffVC

    return with_weights(DiffVC(config), folder).requires_grad_(False)


def load_network(
    label: str, source: Path, build: Callable[[], "Module"], shapes: Shapes, settings: Settings
) -> Network:
    if settings.runtime == "torch":
        import torch

        module = build()
        return lambda *arrays: np.asarray(module(*map(torch.from_numpy, arrays)))

    from roadscribe.core.backends.converted import compile_model, converted

    folder = converted(label, [source], partial(_convert, build, shapes), settings)
    # In bfloat16, near ties between words would fall differently from one processor to the next.
    request = compile_model(folder / "model.xml", settings, INFERENCE_PRECISION_HINT="f32").create_infer_request()
    one_at_a_time = threading.Lock()

    def run(*arrays: NDArray[np.float32]) -> NDArray[Any]:
        with one_at_a_time:
            return np.asarray(request.infer(arrays, share_inputs=True)[0])

    return run


def _convert(build: Callable[[], "Module"], shapes: Shapes, target: Path) -> None:
    import openvino as ov
    import torch

    from roadscribe.core.backends.graphs import to_graph

    graph = to_graph(build(), *map(torch.zeros, shapes))
    ov.save_model(graph, target / "model.xml", compress_to_fp16=False)
