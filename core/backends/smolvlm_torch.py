"""SmolVLM2 on torch: the GPU path, the reference, and the graphs that OpenVINO's copies are traced from."""

from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import DynamicCache

from roadscribe.core.backends.language import Floats, Integers, Step
from roadscribe.core.backends.text import Vocabulary
from roadscribe.core.backends.torch_models import best_device, load_model, to_numpy, to_tensor
from roadscribe.core.errors import ModelError


def load_smolvlm(folder: Path, device: torch.device, adapter: Path | None = None) -> Any:
    model = load_model(folder, device, adapter)
    if model.config.model_type != "smolvlm":
        raise ModelError(f"ROADSCRIBE_MODEL must name a SmolVLM2 model, not one of type {model.config.model_type}.")
    return model


def decode(model: Any, cache: Any, *inputs: torch.Tensor) -> torch.Tensor:
    embeddings, positions, mask, wanted = inputs
    hidden = model.model.text_model(
        inputs_embeds=embeddings, position_ids=positions, attention_mask=mask, cache=cache, use_cache=True
    ).last_hidden_state
    logits: torch.Tensor = model.lm_head(hidden[0, wanted])
    return logits


def see(model: Any, pixels: torch.Tensor) -> torch.Tensor:
    embeddings: torch.Tensor = model.model.connector(model.model.vision_model(pixels).last_hidden_state)[0]
    return embeddings


class TorchSmolVLM:
    def __init__(self, name: str, folder: Path, adapter: Path | None = None) -> None:
        self.name = name
        self._model = load_smolvlm(folder, best_device(), adapter)
        self.vocabulary = Vocabulary(folder)

    @torch.inference_mode()
    def embed(self, tokens: Sequence[int]) -> Floats:
        return to_numpy(self._model.get_input_embeddings()(to_tensor(np.array(tokens, dtype=np.int64), self._model)))

    def see(self, pixels: Floats) -> Generator[None, None, Floats]:
        yield
        with torch.inference_mode():
            return to_numpy(see(self._model, to_tensor(pixels, self._model)))

    def begin(self) -> Step:
        cache = DynamicCache()

        @torch.inference_mode()
        def step(embeddings: Floats, positions: Integers, visible: NDArray[np.bool_], wanted: Integers) -> Floats:
            inputs: list[NDArray[Any]] = [embeddings[None], positions[None], visible[None, None], wanted]
            return to_numpy(decode(self._model, cache, *(to_tensor(array, self._model) for array in inputs)))

        return step
