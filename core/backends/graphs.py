"""Turning a torch module into an OpenVINO graph."""

import warnings
from collections.abc import Sequence

import openvino as ov
import torch


def to_graph(module: torch.nn.Module, *example: torch.Tensor, shapes: Sequence[Sequence[int]] = ()) -> ov.Model:
    """A side that is -1 in `shapes` may vary, and must be 2 or more in the example. Without them, none varies."""
    inputs = [ov.PartialShape(list(shape)) for shape in shapes or [tensor.shape for tensor in example]]
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        return ov.convert_model(module.eval(), example_input=example, input=inputs, dynamo=True)
