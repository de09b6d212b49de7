"""Loading a vision-language model with transformers."""

from pathlib import Path
from typing import Any

import torch
from peft import PeftModel
from transformers import AutoModelForImageTextToText

from roadscribe.core.errors import ModelError


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it; emulated, it is several times slower than float32."""
    native = device.type == "cuda" or (device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def load_model(
    folder: Path, device: torch.device, adapter: Path | None = None, dtype: torch.dtype | None = None
) -> Any:
    """The model, with any adapter merged in. A CPU gets float32 unless told otherwise."""
    dtype = dtype or (torch.bfloat16 if device.type == "cuda" else torch.float32)
    try:
        model: Any = AutoModelForImageTextToText.from_pretrained(folder, dtype=dtype)
        if adapter:
            model = PeftModel.from_pretrained(model, str(adapter), torch_device="cpu").merge_and_unload()
    except (OSError, ValueError, RuntimeError) as error:
        raise ModelError(
            f"The model in {adapter or folder} could not be loaded: {str(error).splitlines()[0]}"
        ) from error
    return model.to(device).eval()
