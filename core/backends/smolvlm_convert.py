"""Tracing SmolVLM2 into OpenVINO graphs with 8-bit weights."""

import sys
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import nncf
import numpy as np
import openvino as ov
import openvino.opset13 as ops
import torch
from openvino._offline_transformations import apply_make_stateful_transformation
from transformers import AttentionInterface, DynamicCache
from transformers.models.llama.modeling_llama import repeat_kv

from roadscribe.core.backends.smolvlm_torch import decode, load_smolvlm, see


def _attend(module: Any, query: Any, key: Any, value: Any, mask: Any, **_: Any) -> tuple[torch.Tensor, None]:
    """Attention in the one form that OpenVINO fuses with its cache."""
    key, value = (repeat_kv(states, module.num_key_value_groups) for states in (key, value))
    return torch.nn.functional.scaled_dot_product_attention(query, key, value, mask).transpose(1, 2), None


class _Decoder(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, embeddings: Any, positions: Any, mask: Any, wanted: Any, past: list[Any]) -> list[Any]:
        cache: Any = DynamicCache(config=self.model.config)
        for layer, keys, values in zip(cache.layers, past[::2], past[1::2], strict=True):
            layer.lazy_initialization(keys, values)
            layer.keys, layer.values = keys, values
        logits = decode(self.model, cache, embeddings, positions, mask, wanted)
        return [logits, *(states for layer in cache.layers for states in (layer.keys, layer.values))]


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
    heads, head_size, width = config.num_key_value_heads, config.head_dim, config.hidden_size
    past = [torch.zeros(1, heads, 3, head_size) for _ in range(2 * config.num_hidden_layers)]
    example = (torch.zeros(1, 2, width), torch.tensor([[3, 4]]), torch.zeros(1, 1, 2, 5), torch.tensor([0, 1]), past)
    shapes = [[-1, -1, width], [-1, -1], [-1, 1, -1, -1], [-1], *([-1, heads, -1, head_size] for _ in past)]
    graph = _trace(_Decoder(model), example, shapes)
    _keep_cache_inside(graph, [1, heads, 0, head_size])
    _save(graph, out / "decoder.xml")
    np.save(out / "embeddings.npy", model.get_input_embeddings().weight.detach().half().numpy())


def convert_encoder(folder: Path, adapter: Path | None, side: int, out: Path) -> None:
    encoder = _Encoder(load_smolvlm(folder, torch.device("cpu"), adapter))
    _save(_trace(encoder, (torch.zeros(1, 3, side, side),), [[1, 3, side, side]]), out / "encoder.xml")


def _trace(module: torch.nn.Module, example: tuple[Any, ...], shapes: list[list[int]]) -> ov.Model:
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        traced = torch.jit.trace(module.eval(), example, check_trace=False, strict=False)
        return ov.convert_model(traced, example_input=example, input=[ov.PartialShape(shape) for shape in shapes])


def _keep_cache_inside(graph: ov.Model, empty_shape: list[int]) -> None:
    """Turn the past keys and values into state. The CPU plugin fuses them only behind a gather on `beam_idx`."""
    beams = ops.parameter([-1], ov.Type.i32, name="beam_idx")
    beams.output(0).get_tensor().set_names({"beam_idx"})
    pairs = {}
    for number, (past, present) in enumerate(zip(graph.inputs[4:], graph.outputs[1:], strict=True)):
        past.get_tensor().set_names({f"past.{number}"})
        present.get_tensor().set_names({f"present.{number}"})
        pairs[f"past.{number}"] = f"present.{number}"
        readers = past.get_target_inputs()
        gathered = ops.gather(past, beams, ops.constant(0))
        for reader in readers:
            reader.replace_source_output(gathered.output(0))
    graph.add_parameters([beams])
    graph.validate_nodes_and_infer_types()
    apply_make_stateful_transformation(graph, pairs)
    batch = ops.shape_of(beams, output_type="i64")
    for node in graph.get_ops():
        if node.get_type_name() == "ReadValue":
            shape = ops.concat([batch, ops.constant(np.array(empty_shape[1:], dtype=np.int64))], axis=0)
            node.set_arguments([ops.broadcast(ops.constant(0.0, dtype=np.float32), shape)])
    graph.validate_nodes_and_infer_types()


def _save(graph: ov.Model, file: Path) -> None:
    nncf.disable_logging()
    with redirect_stdout(sys.stderr):  # NNCF draws its progress on standard output.
        ov.save_model(nncf.compress_weights(graph, mode=nncf.CompressWeightsMode.INT8_ASYM), file)
