"""Converting SmolVLM2 into OpenVINO graphs with 8-bit weights."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import nncf
import numpy as np
import openvino as ov
import torch
from transformers import AttentionInterface

from roadscribe.core.backends.graphs import to_graph
from roadscribe.core.backends.smolvlm_torch import decode, load_smolvlm, see


def _attend(module: Any, query: Any, key: Any, value: Any, mask: Any, **_: Any) -> tuple[torch.Tensor, None]:
    """Two matrix products, with the heads that share a key as rows of one.

    OpenVINO's own cached attention takes new tokens one at a time, and is much slower for a tree of them.
    """
    heads, groups, size = module.config.num_attention_heads, module.config.num_key_value_heads, module.head_dim
    scores = (query * module.scaling).reshape(1, groups, -1, size) @ key.transpose(2, 3)
    weights = (scores.reshape(1, heads, -1, mask.shape[3]) + mask).softmax(3)
    mixed = weights.reshape(1, groups, -1, mask.shape[3]) @ value
    return mixed.reshape(1, heads, -1, size).transpose(1, 2), None


class _OutsideCache:
    """Reads each layer's keys and values from one array, and collects the new ones for the caller to store."""

    def __init__(self, past: torch.Tensor) -> None:
        self._past = past.chunk(len(past))
        self.new: list[torch.Tensor] = []

    def update(self, keys: Any, values: Any, layer: int, **_: Any) -> tuple[torch.Tensor, torch.Tensor]:
        self.new += [keys, values]
        return torch.cat([self._past[2 * layer], keys], 2), torch.cat([self._past[2 * layer + 1], values], 2)


class _Decoder(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, embeddings: Any, positions: Any, mask: Any, wanted: Any, past: Any) -> tuple[Any, Any]:
        cache = _OutsideCache(past)
        return decode(self.model, cache, embeddings, positions, mask, wanted), torch.cat(cache.new)


class _Encoder(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return see(self.model, pixels)


def convert_decoder(folder: Path, adapter: Path | None, out: Path) -> None:
    model = load_smolvlm(folder, torch.device("cpu"), adapter)
    AttentionInterface.register("traceable", _attend)
    config = model.config.text_config
    config._attn_implementation = "traceable"
    planes, heads, size = 2 * config.num_hidden_layers, config.num_key_value_heads, config.head_dim
    width, past = config.hidden_size, torch.zeros(planes, heads, 3, size)
    example = (torch.zeros(1, 2, width), torch.tensor([[3, 4]]), torch.zeros(1, 1, 2, 5), torch.tensor([0, 1]), past)
    shapes = [[1, -1, width], [1, -1], [1, 1, -1, -1], [-1], [planes, heads, -1, size]]
    _save(to_graph(_Decoder(model), *example, shapes=shapes), out / "decoder.xml")
    np.save(out / "embeddings.npy", model.get_input_embeddings().weight.detach().half().numpy())


def convert_encoder(folder: Path, adapter: Path | None, side: int, out: Path) -> None:
    encoder = _Encoder(load_smolvlm(folder, torch.device("cpu"), adapter))
    _save(to_graph(encoder, torch.zeros(1, 3, side, side)), out / "encoder.xml")


def _save(graph: ov.Model, file: Path) -> None:
    nncf.disable_logging()
    with redirect_stdout(sys.stderr):  # NNCF draws its progress on standard output.
        ov.save_model(nncf.compress_weights(graph, mode=nncf.CompressWeightsMode.INT8_ASYM), file)
