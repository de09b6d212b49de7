"""Qwen3-VL on torch, as vision model and as writer. One copy of the weights serves both."""

import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoProcessor, DynamicCache

from roadscribe.core.backends.chat import Completion
from roadscribe.core.backends.language import Branch, Floats, Integers, Step, TokenTree
from roadscribe.core.backends.replies import STAGE
from roadscribe.core.backends.seams import Picture
from roadscribe.core.backends.text import Vocabulary
from roadscribe.core.backends.torch_models import best_device, load_model, loading, to_numpy, to_tensor
from roadscribe.core.backends.tree_viewing import TreeViewing, Turns, text_so_far
from roadscribe.core.errors import ModelError
from roadscribe.core.progress import Progress, Work, relay
from roadscribe.core.writing.sampling import draw

# A token covers 32 x 32 pixels. Small crops are enlarged, and no picture takes more than 768 tokens.
PIXELS = {"shortest_edge": 256 * 256, "longest_edge": 1024 * 768}
_USER_TEXT = "\0"


class Qwen:
    large = True

    def __init__(self, name: str, folder: Path, adapter: Path | None = None) -> None:
        device = best_device()
        dtype = torch.float32 if device.type == "cpu" else torch.bfloat16
        self.name = name
        # Unmerged, since the writer runs without the adapter.
        self._adapted = load_model(folder, device, adapter, dtype, merge=False)
        self.network = self._adapted.get_base_model() if adapter else self._adapted
        if (kind := self.network.config.model_type) != "qwen3_vl":
            raise ModelError(f"ROADSCRIBE_LARGE_MODEL must name a Qwen3-VL model, not one of type {kind}.")
        with loading(folder):
            self._processor = AutoProcessor.from_pretrained(folder)
            self.vocabulary = Vocabulary(folder)
            opening, handover = (self._processor.tokenizer.encode(part) for part in self._template(pictures=0))
        self._opening, self._turns = opening, Turns(tuple(handover), self.vocabulary.special("<|im_end|>"), lead="")
        self._lock, self._has_adapter, self._seeing = threading.Lock(), bool(adapter), True

    def look(self, pictures: Sequence[Picture], legend: str = "") -> Work[TreeViewing]:
        yield Progress(STAGE, 0.0)
        cache = DynamicCache()
        with self.running(seeing=True):
            inputs = self._processor(
                text=self._template(len(pictures))[0],
                images=[np.array(picture) for picture in pictures],
                images_kwargs={"size": PIXELS, "input_data_format": "channels_last"},
                return_tensors="pt",
            ).to(self.network.device)
            # Given its positions, the network keeps none of its own, so viewings cannot disturb each other.
            positions, _ = self.network.model.get_rope_index(**inputs)
            self.network.model(**inputs, position_ids=positions, cache=cache, use_cache=True)
        tree = TokenTree(_Sequel(self, cache, int(positions.max()) + 1, seeing=True))
        reading = tree.read(self.vocabulary.encode(legend and legend + "\n"))
        branch = yield from relay(reading, lambda _: Progress(STAGE, 1.0))
        return TreeViewing(tree, branch, self.vocabulary, self._turns)

    def complete(
        self, prompt: str, max_tokens: int, temperature: float, seeds: Sequence[int]
    ) -> Generator[str, None, list[Completion]]:
        tree = TokenTree(_Sequel(self, DynamicCache(), 0, seeing=False))
        root = yield from relay(tree.read([*self._opening, *self.vocabulary.encode(prompt)]), lambda _: "")
        shoots: dict[int, tuple[Branch, Sequence[int]]] = dict.fromkeys(range(len(seeds)), (root, self._turns.handover))
        randoms = [np.random.default_rng(seed) for seed in seeds]
        tokens: list[list[int]] = [[] for _ in seeds]
        log_probabilities: list[list[float]] = [[] for _ in seeds]
        for _ in range(max_tokens):
            branches, logits = tree.grow(list(shoots.values()))
            for number, branch, row in zip(list(shoots), branches, logits, strict=True):
                token, log_probability = draw(row, np.zeros_like(row), temperature, randoms[number])
                tokens[number].append(token)
                log_probabilities[number].append(log_probability)
                shoots[number] = branch, [token]
                if token == self._turns.end:
                    del shoots[number]
            yield text_so_far(self.vocabulary, tokens[0])
            if not shoots:
                break
        return [
            Completion(text_so_far(self.vocabulary, written), number not in shoots, fmean(log_probabilities[number]))
            for number, written in enumerate(tokens)
        ]

    @contextmanager
    def running(self, *, seeing: bool) -> Iterator[None]:
        """One pass at a time, with the adapter on for pictures and off for writing."""
        with self._lock:
            if self._has_adapter and seeing != self._seeing:
                layers = self._adapted.base_model
                layers.enable_adapter_layers() if seeing else layers.disable_adapter_layers()
                self._seeing = seeing
            try:
                with torch.inference_mode():
                    yield
            except torch.OutOfMemoryError:
                raise ModelError(
                    f"The GPU ran out of memory for {self.name}; name a smaller one in ROADSCRIBE_LARGE_MODEL."
                ) from None

    def _template(self, pictures: int) -> list[str]:
        """The model's own chat template, before and after the user's text, which must not be read for markup."""
        content = [*[{"type": "image"}] * pictures, {"type": "text", "text": _USER_TEXT}]
        text = self._processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
        return list(text.split(_USER_TEXT))


class _Sequel:
    """The language model for one token tree, which goes on from whatever the cache holds already."""

    def __init__(self, qwen: Qwen, cache: Any, position: int, *, seeing: bool) -> None:
        self.name, self.vocabulary = qwen.name, qwen.vocabulary
        self._qwen, self._cache, self._position, self._seeing = qwen, cache, position, seeing
        self._held = int(cache.get_seq_length())

    def embed(self, tokens: Sequence[int]) -> Floats:
        network = self._qwen.network
        with self._qwen.running(seeing=self._seeing):
            return to_numpy(network.get_input_embeddings()(to_tensor(np.array(tokens, dtype=np.int64), network)))

    def begin(self) -> Step:
        return self._step

    def _step(self, embeddings: Floats, positions: Integers, visible: NDArray[np.bool_], wanted: Integers) -> Floats:
        network = self._qwen.network
        mask = np.pad(visible, ((0, 0), (self._held, 0)), constant_values=True)
        with self._qwen.running(seeing=self._seeing):
            hidden = network.model.language_model(
                inputs_embeds=to_tensor(embeddings[None], network),
                position_ids=to_tensor(positions[None] + self._position, network),
                attention_mask=to_tensor(mask[None, None], network),
                cache=self._cache,
                use_cache=True,
            ).last_hidden_state
            return to_numpy(network.lm_head(hidden[0, to_tensor(wanted, network)]))
