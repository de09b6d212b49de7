"""How long DiffVC and the autoregressive model take from cached features to words, one caption at a time."""

import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from roadscribe.core.diffvc.blocks import KeysValues
from roadscribe.core.diffvc.checkpoint import with_weights
from roadscribe.core.diffvc.config import END, load_config
from roadscribe.core.diffvc.glance import stages
from roadscribe.core.diffvc.pictures import FRAMES
from roadscribe.core.diffvc.runtime import load_glancer, load_network
from roadscribe.core.diffvc.trunk import Trunk
from roadscribe.core.evaluation.captions import Figures, load_model, noise_for
from roadscribe.core.progress import Progress, Work
from roadscribe.core.settings import Settings
from roadscribe.core.training.diffvc import folder_of
from roadscribe.core.training.diffvc_annotations import Video, in_split
from roadscribe.core.training.diffvc_baselines import Autoregressive
from roadscribe.core.training.diffvc_features import read_features

VIDEOS, ROUNDS = 100, 3

Floats = NDArray[np.float32]
# Features and noise for one video.
Decode = Callable[[Floats, Floats], object]


def measure_latency(videos: Sequence[Video], split: str, folder: Path, seed: int, settings: Settings) -> Work[Figures]:
    """On OpenVINO, as the first look runs, and in eager torch; both in float32. The models take turns."""
    features = yield from read_features([video.file for video in in_split(videos, split)[:VIDEOS]])
    settings = settings.model_copy(update={"diffvc": str(folder), "runtime": "openvino"})
    glancer, rival = load_glancer(settings), folder_of("autoregressive", folder)
    noise = noise_for(len(features), glancer.config, seed)
    runtimes: dict[str, tuple[Decode, Decode]] = {
        "OpenVINO": (partial(stages, glancer), autoregressive_on_openvino(rival, settings)),
        "torch": (
            partial(_eager, load_model(folder, glancer.config)),
            partial(_eager, load_model(rival, load_config(rival))),
        ),
    }
    cases = list(zip(features.numpy()[:, None], noise.numpy()[:, None], strict=True))
    figures = Figures()
    for name, pair in runtimes.items():
        yield Progress("Timing", len(figures) / len(runtimes))
        torch.set_num_threads(1)  # Waking a second thread takes torch longer than a layer this small.
        times = [[_milliseconds(decode, *case) for decode in pair] for case in cases * (1 + ROUNDS)][len(cases) :]
        torch.set_num_threads(settings.threads)
        ours, theirs = map(statistics.median, zip(*times, strict=True))
        figures[name] = {
            "diffvc, ms": round(ours, 2),
            "autoregressive, ms": round(theirs, 2),
            "times faster": round(theirs / ours, 2),
        }
    return figures


def autoregressive_on_openvino(folder: Path, settings: Settings) -> Callable[[Floats, Floats], list[int]]:
    """With cached keys and values, and static shapes, which OpenVINO runs fastest."""
    model = with_weights(Autoregressive(load_config(folder)), folder).requires_grad_(False)
    config, codes, places = model.config, model.codes().numpy(), model.positions.numpy()
    cache = (len(model.stack.blocks), 2, 1, config.heads, config.max_words, config.width // config.heads)
    masks = np.where(np.tri(config.max_words, config.max_words + 1, -1), 0, -1e4).astype(np.float32)
    masks[:, -1] = 0
    features = (1, FRAMES, config.feature_size)
    watch = load_network("timed-watch-1", folder, partial(_Watch, model), [features], settings)
    video = watch(np.zeros(features, np.float32)).shape
    shapes = [(1, 1, config.code_size), (config.width,), (1, config.max_words + 1), video, cache]
    step = load_network("timed-step-1", folder, partial(_Step, model), shapes, settings)

    def decode(features: Floats, _: Floats) -> list[int]:
        video, past, words = watch(features), np.zeros(cache, np.float32), [END]
        for number in range(config.max_words):
            out = step(codes[words[-1]][None, None], places[number], masks[number, None], video, past)
            if (word := int(out[: len(codes)].argmax())) == END:
                break
            words.append(word)
            past[..., number, :] = out[len(codes) :].reshape(*cache[:4], -1)
        return words[1:]

    return decode


class _Part(torch.nn.Module):
    def __init__(self, model: Autoregressive) -> None:
        super().__init__()
        self.model = model


class _Watch(_Part):
    def forward(self, features: Tensor) -> Tensor:
        return torch.stack([torch.stack(pair) for pair in self.model.stack.watch(self.model.video_tokens(features))])


class _Step(_Part):
    def forward(self, code: Tensor, place: Tensor, mask: Tensor, video: Tensor, past: Tensor) -> Tensor:
        """The next word's logits, then this word's keys and values."""
        cache: list[KeysValues | None] = [(layer[0], layer[1]) for layer in past]
        logits = self.model.head(self.model.stack(code, place, [(one[0], one[1]) for one in video], mask, cache))
        return torch.cat([logits.flatten(), *(half[:, :, -1].flatten() for pair in cache for half in pair or ())])


@torch.inference_mode()
def _eager(model: Trunk, features: Floats, noise: Floats) -> Tensor:
    return model.caption(torch.from_numpy(features), torch.from_numpy(noise))


def _milliseconds(decode: Decode, features: Floats, noise: Floats) -> float:
    started = time.perf_counter()
    decode(features, noise)
    return 1000 * (time.perf_counter() - started)
