"""The stock pipeline: transformers as its model card shows, in bfloat16, on 8 frames, for 40 tokens."""

import time
from functools import cache
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText

from roadscribe.core.backends.hub import fetch
from roadscribe.core.backends.torch_models import best_device, fast_dtype
from roadscribe.core.bench.ours import TONES
from roadscribe.core.settings import load_settings
from roadscribe.core.tone.instructions import instructions
from roadscribe.core.training.video_examples import load_processor, uniform_pictures
from roadscribe.core.video.probe import open_clip

TOKENS = 40


@cache
def _loaded() -> tuple[Any, Any]:
    settings, device = load_settings(), best_device()
    torch.set_num_threads(settings.threads)
    folder = fetch(settings.model)
    model: Any = AutoModelForImageTextToText.from_pretrained(folder, dtype=fast_dtype(device))
    return model.to(device), load_processor(folder)


def caption(path: Path, take: int) -> dict[str, float]:
    """A tone change costs it all but the reading of the frames."""
    _loaded()
    opened = time.perf_counter()
    pictures = uniform_pictures(open_clip(path))
    asked = time.perf_counter()
    words = _generate(pictures, f"Caption this road video. {instructions(TONES[take % len(TONES)])}")
    return {"clip to caption": words[-1] - opened, "tone change": words[-1] - asked, "first word": words[0] - asked}


def _generate(pictures: list[Image.Image], request: str) -> list[float]:
    """When each token came."""
    model, processor = _loaded()
    content = [*({"type": "image"} for _ in pictures), {"type": "text", "text": request}]
    prompt = processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
    inputs = processor(text=prompt, images=[pictures], return_tensors="pt").to(model.device, model.dtype)
    times = []

    def note_time(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        times.append(time.perf_counter())
        return scores

    model.generate(**inputs, min_new_tokens=TOKENS, max_new_tokens=TOKENS, logits_processor=[note_time])
    return times
