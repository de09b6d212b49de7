import json

import pytest
import torch
from safetensors.torch import load_file

import roadscribe as rs
from roadscribe.core.backends.models import Models
from roadscribe.core.backends.text import Vocabulary
from roadscribe.core.backends.torch_models import load_model
from roadscribe.core.tone.corpus import Sample, read_sheets
from roadscribe.core.training import loop
from roadscribe.core.training.loop import Recipe
from roadscribe.core.training.tone import train_tone
from roadscribe.core.training.tone_dataset import build_tone_dataset, least_alike
from roadscribe.core.training.tone_examples import VERDICT_WEIGHT, pack, scripts
from roadscribe.core.training.video_examples import chat_example, load_processor

TRAIN = [sheet for sheet in read_sheets() if sheet.split == "train"]
HELD_OUT = next(sheet for sheet in read_sheets() if sheet.split == "validation")
RECIPE = Recipe(learning_rate=0.02)


def saved(sheets, folder):
    (folder / "records.jsonl").write_text("\n".join(sheet.model_dump_json() for sheet in sheets), encoding="utf-8")
    return folder / "records.jsonl"


def test_packed_records_lose_as_they_would_apart(tiny_model):
    model, vocabulary = load_model(tiny_model, torch.device("cpu")), Vocabulary(tiny_model)
    texts = [scripts(TRAIN[0], record)[0] for record in TRAIN[0].records[:2]]

    def total_loss(batch):
        return loop._loss(model, batch, model.device).item() * len(batch["targets"])

    together, apart = pack(texts, vocabulary), [pack([text], vocabulary) for text in texts]
    assert together["input_ids"].numel() < sum(batch["input_ids"].numel() for batch in apart)
    causal = [{name: value for name, value in batch.items() if name != "attention_mask"} for batch in apart]
    assert total_loss(together) == pytest.approx(sum(map(total_loss, causal)), abs=0.01)


@pytest.mark.parametrize(
    ("marks", "learned"),
    [
        ({}, " Go on." + "\n" * VERDICT_WEIGHT + " Stop." + "\n" * VERDICT_WEIGHT),
        ({"weak": True}, "\n" * 2 * VERDICT_WEIGHT),
        ({"struck": [0]}, "~" * VERDICT_WEIGHT + "\n" * VERDICT_WEIGHT),
    ],
)
def test_only_a_faultless_sample_is_imitated(tiny_model, marks, learned):
    vocabulary = Vocabulary(tiny_model)
    record = TRAIN[0].records[0].model_copy(update={"style_samples": [Sample(text="Go on. Stop.", **marks)]})
    batch = pack(scripts(TRAIN[0], record)[1:], vocabulary)
    assert vocabulary.decode(batch["targets"].tolist()) == learned
    assert vocabulary.decode(batch["input_ids"][0].tolist()).endswith("3 Go on.\n1 Stop.\n")


def test_training_learns_resumes_exactly_and_loads(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    records = saved([*TRAIN[:4], HELD_OUT], tmp_path)
    whole = rs.finish(train_tone(records, str(tiny_model), RECIPE, tmp_path / "whole"))
    assert whole.held_out_loss_after < whole.held_out_loss_before

    work = train_tone(records, str(tiny_model), RECIPE, tmp_path / "cut")
    next(step for step in work if step.stage.startswith("Training") and step.fraction >= 0.5)
    work.close()
    resumed = [
        step for step in train_tone(records, str(tiny_model), RECIPE, tmp_path / "cut") if "Training" in step.stage
    ]
    assert len(resumed) == whole.steps // 2
    torch.testing.assert_close(
        *(load_file(tmp_path / run / "adapter_model.safetensors") for run in ("whole", "cut")), atol=1e-3, rtol=0
    )

    more = rs.finish(train_tone(records, str(tiny_model), RECIPE, tmp_path / "more", start=whole.adapter))
    assert more.held_out_loss_before == pytest.approx(whole.held_out_loss_after, abs=0.02)
    assert more.held_out_loss_after != more.held_out_loss_before
    for start, out, cause in (
        (more.adapter, "more", "overwrite"),
        (more.adapter, "whole", "other records or settings"),
    ):
        with pytest.raises(rs.RoadscribeError, match=cause):
            rs.finish(train_tone(records, str(tiny_model), RECIPE, tmp_path / out, start))

    writer = Models(rs.Settings(model=str(tiny_model), adapter=str(whole.adapter), runtime="torch")).writer
    assert writer.name.endswith("whole adapter")
    with pytest.raises(rs.RoadscribeError, match="other records or settings"):
        rs.finish(train_tone(records, str(tiny_model), Recipe(seed=1), tmp_path / "cut"))


def test_records_with_clips_train_the_video_chain(tiny_model, tmp_path, example):
    sheets = [
        sheet.model_copy(update={"clip": example, "records": sheet.records[:1]}) for sheet in (*TRAIN[:3], HELD_OUT)
    ]
    outcome = rs.finish(train_tone(saved(sheets, tmp_path), str(tiny_model), RECIPE, tmp_path / "out"))
    assert outcome.steps == 3 and outcome.held_out_loss_after < outcome.held_out_loss_before


def test_only_the_answer_is_learned(tiny_model):
    from PIL import Image

    processor = load_processor(tiny_model)
    batch = chat_example(processor, [Image.new("RGB", (64, 64))], "What is this?", "A bus.")
    assert processor.tokenizer.decode(batch["targets"]) == " A bus.<end_of_utterance>\n"
    assert batch["input_ids"][0, batch["logits_to_keep"] + 1].tolist() == batch["targets"].tolist()


POSTS = {
    "A bus cuts in from the left.": "Oh, brilliant. What a genius move by that bus. Just perfect.",
    "A van cuts in from the right.": "Please take care, friends. A van cut in, so look after each other.",
}


def test_the_least_alike_tone_is_kept():
    sarcastic, caring = map(rs.read_tone, POSTS.values())
    assert least_alike([sarcastic], [sarcastic, caring], 1) == [caring.as_tone()]


def test_the_dataset_gives_each_event_its_neighbours_tone_and_resumes(tmp_path):
    source, out = tmp_path / "posts.json", tmp_path / "tones.jsonl"
    source.write_text(json.dumps([{"summary": summary, "caption": caption} for summary, caption in POSTS.items()]))
    assert [rs.finish(build_tone_dataset(source, out, 4, 1, 0)) for _ in range(2)] == [2, 0]
    bus, van = read_sheets(out)
    assert "caring" in bus.records[0].personality and "bus" in bus.records[0].personality_draft
    assert "sarcastic" in van.records[0].personality
