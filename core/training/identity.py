"""`roadscribe train identity`: BAC's LoRA, which learns from captions alone."""

from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image

from roadscribe.core.asking.prompting import with_names
from roadscribe.core.asking.prompts import PROMPTS
from roadscribe.core.backends.hub import fetch
from roadscribe.core.backends.torch_models import best_device, fast_dtype, load_model
from roadscribe.core.errors import RoadscribeError
from roadscribe.core.grounding.frames import MAX_SIDE
from roadscribe.core.grounding.strategies import Grounding
from roadscribe.core.progress import Work
from roadscribe.core.scene.actors import spread
from roadscribe.core.training.identity_shots import FILE_NAME, Shot, read_shots, shot_folders
from roadscribe.core.training.loop import Batch, Example, Outcome, Recipe, train_lora
from roadscribe.core.training.video_examples import chat_example, load_processor

HELD_OUT_SHARE, MAX_HELD_OUT = 0.1, 100


def train_identity(data: Path, model_name: str, grounding: Grounding, recipe: Recipe, out: Path) -> Work[Outcome]:
    shots = {folder: shot for folder, shot in read_shots(shot_folders(data)) if shot.caption.strip()}
    if len(shots) < 2:
        raise RoadscribeError(f"{data} needs at least two shots with a caption in their {FILE_NAME}.")
    model_folder = fetch(model_name)
    processor, kept_back = load_processor(model_folder), held_out(list(shots))
    examples: dict[Path, Example] = {
        folder: partial(shot_example, processor, folder, shot, grounding) for folder, shot in shots.items()
    }
    train = [example for folder, example in examples.items() if folder not in kept_back]
    measured = [examples[folder] for folder in spread(sorted(kept_back), MAX_HELD_OUT)]
    device = best_device()
    model = load_model(model_folder, device, dtype=fast_dtype(device))
    model.name_or_path = model_name  # The adapter's config names its base, not our cache folder.
    return (yield from train_lora(model, train, measured, recipe, out))


def held_out(folders: list[Path]) -> set[Path]:
    """Whole videos where the shots lie in a folder for each, since neighbouring shots are nearly the same."""
    videos = sorted({folder.parent for folder in folders})
    units = videos if len(videos) > 1 else folders
    chosen = set(spread(units, max(1, round(HELD_OUT_SHARE * len(units)))))
    return {folder for folder in folders if (folder.parent if len(videos) > 1 else folder) in chosen}


def shot_example(processor: Any, folder: Path, shot: Shot, grounding: Grounding) -> Batch:
    shown = with_names(shot.pictures(folder, MAX_SIDE), shot.clip(folder), shot.known_people(folder), grounding)
    pictures = [Image.fromarray(picture) for picture in shown.pictures]
    return chat_example(processor, pictures, f"{shown.legend}\n{PROMPTS['caption']}".lstrip(), shot.caption)
