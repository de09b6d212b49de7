"""Loading a vision-language model with transformers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from peft import PeftModel
from safetensors import SafetensorError
from transformers import AutoModelForImageTextToText

from roadscribe.core.errors import ModelError

_LOAD_ERRORS = OSError, ValueError, RuntimeError, KeyError, SafetensorError


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it; emulated, it is several times slower than float32."""
    native = device.type == "cuda" or (device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def free_gibibytes() -> float:
    """What a model may take of the GPU's memory; 0 without a CUDA or Apple GPU."""
    sizes = {"cuda": lambda: torch.cuda.mem_get_info()[0], "mps": torch.mps.recommended_max_memory}
    return float(sizes.get(best_device().type, lambda: 0)() / 2**30)


def load_model(
    folder: Path,
    device: torch.device,
    adapter: Path | None = None,
    dtype: torch.dtype | None = None,
    *,
    merge: bool = True,
) -> Any:
    """The model with any adapter. A CPU gets float32 unless told otherwise."""
    dtype = dtype or (torch.bfloat16 if device.type == "cuda" else torch.float32)
    with loading(folder):
        model: Any = AutoModelForImageTextToText.from_pretrained(folder, dtype=dtype)
    if adapter:
        model = _adapted(model, adapter)
        model = model.merge_and_unload() if merge else model
    with loading(folder):
        return model.to(device).eval()


def _adapted(model: Any, adapter: Path) -> Any:
    try:
        # By default peft only warns of weights that find no layer, and the adapter then does nothing.
        adapted = PeftModel.from_pretrained(model, str(adapter), torch_device="cpu", strict_adapter_check="error")
    except (*_LOAD_ERRORS, TypeError) as error:
        kind = model.config.model_type
        raise ModelError(f"The adapter in {adapter} is damaged, or fits another model than this {kind}.") from error
    if adapted.active_peft_config.is_prompt_learning:
        raise ModelError(
            f"The adapter in {adapter} learns a prompt; only those that change weights, as LoRA does, work."
        )
    return adapted


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    try:
        yield
    except _LOAD_ERRORS as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"The model in {folder} could not be loaded: {cause}") from error


def to_tensor(array: NDArray[Any], model: Any) -> torch.Tensor:
    tensor = torch.from_numpy(array).to(model.device)
    return tensor.to(model.dtype) if tensor.is_floating_point() else tensor


def to_numpy(tensor: torch.Tensor) -> NDArray[np.float32]:
    return tensor.float().cpu().numpy()
