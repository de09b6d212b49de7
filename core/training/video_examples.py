"""Records with clips as examples of RoadTones' video-conditioned chain of thought, for any chat model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from transformers import AutoProcessor

from roadscribe.core.tone import structure
from roadscribe.core.tone.controls import MAX_WORDS, MIN_WORDS, Tone
from roadscribe.core.tone.corpus import Record, Sheet
from roadscribe.core.tone.instructions import instructions
from roadscribe.core.training.loop import Batch
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import frames_at

FRAMES = 8
MAX_SIDE = 512


def load_processor(folder: Path) -> Any:
    processor = AutoProcessor.from_pretrained(folder)
    if hasattr(processor.image_processor, "do_image_splitting"):
        processor.image_processor.do_image_splitting = False
    return processor


def chain_example(processor: Any, clip: Clip, sheet: Sheet, record: Record) -> Batch:
    final = record.personality_draft
    tone = Tone(
        record.personality,
        record.style,
        informativeness=min(1.0, record.facts_used / len(sheet.facts)),
        words=min(max(structure.count_words(final), MIN_WORDS), MAX_WORDS),
        hashtags=bool(structure.hashtags(final)),
        emojis=bool(structure.emojis(final)),
        first_person=structure.is_first_person(final),
        mentions=structure.mentions(final),
    )
    chain = (
        f"Key event: {' '.join(sheet.facts[: record.facts_used])}\nStyle draft: {record.style_draft}\n"
        f"Personality draft: {final}\nSelection: {final}"
    )
    request = f"Caption this road video, step by step. {instructions(tone)}"
    return chat_example(processor, uniform_pictures(clip), request, chain)


def uniform_pictures(clip: Clip) -> list[Image.Image]:
    times = [clip.duration * (number + 0.5) / FRAMES for number in range(FRAMES)]
    return [Image.fromarray(frame.picture) for frame in frames_at(clip, times, max_side=MAX_SIDE)]


def chat_example(processor: Any, pictures: Sequence[Image.Image], request: str, answer: str) -> Batch:
    """One turn, of which only the answer is learned."""
    user = {"role": "user", "content": [*({"type": "image"} for _ in pictures), {"type": "text", "text": request}]}
    whole = processor.apply_chat_template([user, {"role": "assistant", "content": [{"type": "text", "text": answer}]}])
    prompt = processor.apply_chat_template([user], add_generation_prompt=True)
    inputs = processor(text=whole, images=[list(pictures)], return_tensors="pt")
    length = inputs["input_ids"].shape[1]
    first = length - len(processor.tokenizer.encode(whole.removeprefix(prompt), add_special_tokens=False))
    return {**inputs, "logits_to_keep": torch.arange(first - 1, length - 1), "targets": inputs["input_ids"][0, first:]}
