"""`roadscribe train tone`: the tone adapter, or RoadTones' video-conditioned chain of thought."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from roadscribe.core.backends.hub import fetch, fetch_adapter
from roadscribe.core.backends.text import Vocabulary
from roadscribe.core.backends.torch_models import best_device, fast_dtype, load_model
from roadscribe.core.errors import RoadscribeError
from roadscribe.core.progress import Work
from roadscribe.core.tone.corpus import Sheet, read_sheets
from roadscribe.core.training.loop import Example, Outcome, Recipe, train_lora
from roadscribe.core.training.tone_examples import pack, scripts
from roadscribe.core.training.video_examples import chain_example, load_processor
from roadscribe.core.video.probe import open_clip

# More records a step share more of their facts, but attention grows with the square of the length.
RECORDS_A_STEP = 4


def train_tone(records: Path, model_name: str, recipe: Recipe, out: Path, start: Path | None = None) -> Work[Outcome]:
    """`start` is an adapter to go on training, whose shape then overrules the recipe's."""
    sheets = read_sheets(records)
    if len({sheet.clip is None for sheet in sheets}) > 1:
        raise RoadscribeError(f"Some sheets in {records} have a clip and some do not; train the two kinds apart.")
    if start and (start := fetch_adapter(str(start.resolve()))) == out.resolve():
        raise RoadscribeError(
            f"Training would overwrite the adapter that it starts from; choose another folder than {out}."
        )
    folder = fetch(model_name)
    train, held_out = (_examples([s for s in sheets if s.split == split], folder) for split in ("train", "validation"))
    if not train:
        raise RoadscribeError(f"Every sheet in {records} falls in a held-out split; add more sheets.")
    device = best_device()
    model = load_model(folder, device, start, fast_dtype(device), merge=False)
    if not sheets[0].clip:
        model.set_attn_implementation("eager")  # On texts this short, a quarter faster than fused attention on a CPU.
    model.name_or_path = model_name  # The adapter's config names its base, not our cache folder.
    return (yield from train_lora(model, train, held_out, recipe, out))


def _examples(sheets: Sequence[Sheet], folder: Path) -> list[Example]:
    if any(sheet.clip for sheet in sheets):
        processor = load_processor(folder)
        clips = [(sheet, open_clip(sheet.clip)) for sheet in sheets if sheet.clip]
        return [
            partial(chain_example, processor, clip, sheet, record) for sheet, clip in clips for record in sheet.records
        ]
    vocabulary = Vocabulary(folder)
    steps = [
        [one for record in sheet.records[first : first + RECORDS_A_STEP] for one in scripts(sheet, record)]
        for sheet in sheets
        for first in range(0, len(sheet.records), RECORDS_A_STEP)
    ]
    return [partial(pack, step, vocabulary) for step in steps]
