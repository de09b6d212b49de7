"""Loading a vision-language model with transformers."""

from pathlib import Path
from typing import Any

import torch
from peft import PeftModel
from transformers import AutoModelForImageTextToText

from roadscribe.core.errors import ModelError


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def load_model(folder: Path, device: torch.device, adapter: Path | None = None) -> Any:
    """The model, with any adapter merged in. CPUs get float32: many have no fast bfloat16."""
    dtype = torch.bfloat16 if device.type == "cuda" else torch.float32
    try:
        model: Any = AutoModelForImageTextToText.from_pretrained(folder, dtype=dtype)
        if adapter:
            model = PeftModel.from_pretrained(model, str(adapter), torch_device="cpu").merge_and_unload()
    except (OSError, ValueError, RuntimeError) as error:
        raise ModelError(
            f"The model in {adapter or folder} could not be loaded: {str(error).splitlines()[0]}"
        ) from error
    return model.to(device).eval()
