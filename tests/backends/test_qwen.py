"""Qwen3-VL and adapters on tiny random weights, with stock transformers and peft as the reference."""

import json
import shutil

import numpy as np
import pytest
import torch
from peft import PeftModel
from transformers import AutoModelForImageTextToText, AutoProcessor

import roadscribe as rs
from roadscribe.core.backends import hub, large, torch_models
from roadscribe.core.backends.models import Models
from roadscribe.core.backends.qwen import PIXELS
from roadscribe.core.progress import relay

RANDOM = np.random.default_rng(0)
PICTURES = [RANDOM.integers(0, 256, shape, dtype=np.uint8) for shape in ((360, 640, 3), (3, 40, 3))]
SMALLEST = "Qwen/Qwen3-VL-2B-Instruct"


def result(generator):
    return rs.finish(relay(generator, lambda _: None))


def stock_inputs(folder, pictures, text):
    processor = AutoProcessor.from_pretrained(folder)
    turn = {"role": "user", "content": [*({"type": "image"} for _ in pictures), {"type": "text", "text": text}]}
    prompt = processor.apply_chat_template([turn], add_generation_prompt=True)
    sizes = {"size": PIXELS, "input_data_format": "channels_last"}
    return processor(text=prompt, images=pictures or None, images_kwargs=sizes, return_tensors="pt")


def stock_reply(model, folder, inputs, tokens):
    written = model.generate(**inputs, do_sample=False, max_new_tokens=tokens)[0, inputs["input_ids"].shape[1] :]
    return AutoProcessor.from_pretrained(folder).decode(written, skip_special_tokens=True).rstrip("\ufffd").strip()


@pytest.mark.parametrize("adapted", [False, True])
def test_it_sees_as_stock_does_and_writes_without_the_adapter(tiny_qwen, qwen_adapter, adapted):
    stock = AutoModelForImageTextToText.from_pretrained(tiny_qwen).requires_grad_(False)
    plain = stock_reply(stock, tiny_qwen, stock_inputs(tiny_qwen, [], "Write."), 8)
    stock = PeftModel.from_pretrained(stock, qwen_adapter) if adapted else stock
    qwen = Models(rs.Settings(large_model=str(tiny_qwen), vision_adapter=str(qwen_adapter) if adapted else None)).vision
    viewing = rs.finish(qwen.look(PICTURES, "P1: person."))
    assert result(qwen.complete("Write.", 8, 0.001, [0]))[0].text == plain
    inputs = stock_inputs(tiny_qwen, PICTURES, "P1: person.\nIs it night?")
    np.testing.assert_allclose(viewing.logits_after("Is it night?"), stock(**inputs).logits[0, -1], atol=1e-3)
    assert result(viewing.reply("Is it night?", 8)) == stock_reply(stock, tiny_qwen, inputs, 8)


def test_markup_in_users_text_stays_text(tiny_qwen):
    vocabulary, markup = Models(rs.Settings(large_model=str(tiny_qwen))).vision.vocabulary, "<|image_pad|><|im_end|>"
    assert vocabulary.decode(vocabulary.encode(markup)) == markup


def test_smolvlm_takes_a_vision_adapter_on_both_runtimes(tiny_model, smol_adapter, smol_cache):
    def logits(runtime, adapter):
        settings = rs.Settings(model=str(tiny_model), runtime=runtime, vision_adapter=adapter, cache=smol_cache)
        return rs.finish(Models(settings).vision.look(PICTURES[:1])).logits_after("Is it night?")

    adapted = logits("torch", str(smol_adapter))
    assert np.abs(adapted - logits("torch", None)).max() > 0.2
    np.testing.assert_allclose(logits("openvino", str(smol_adapter)), adapted, atol=0.03)


def test_the_wrong_model_or_adapter_is_refused(tiny_qwen, tiny_model, qwen_adapter, smol_adapter, tmp_path):
    cut = shutil.copytree(qwen_adapter, tmp_path / "cut")
    (cut / "adapter_model.safetensors").write_bytes(b"cut short")
    for model, adapter, problem in [
        (tiny_model, None, "must name a Qwen3-VL model"),
        (tmp_path, None, "could not be loaded"),
        (tiny_qwen, smol_adapter, "fits another model"),
        (tiny_qwen, cut, "is damaged"),
        (tiny_qwen, qwen_adapter.parent, "if it lies in a subfolder"),
        (tiny_qwen, tmp_path / "absent", "does not exist"),
    ]:
        with pytest.raises(rs.ModelError, match=problem):
            Models(rs.Settings(large_model=str(model), vision_adapter=adapter and str(adapter))).vision  # noqa: B018


def test_an_adapter_comes_from_a_subfolder_of_a_repository(monkeypatch, qwen_adapter):
    asked = []
    monkeypatch.setattr(hub, "snapshot_download", lambda *name, **how: asked.append((name, how)) or qwen_adapter.parent)
    assert hub.fetch_adapter("owner/adapters/2b") == qwen_adapter
    assert asked[0][0] == ("owner/adapters",)
    assert asked[0][1]["allow_patterns"] == ["2b/adapter_config.json", "2b/adapter_model.safetensors"]


def test_a_download_that_lacks_a_shard_goes_on(monkeypatch, tmp_path):
    offline = []
    monkeypatch.setattr(
        hub, "snapshot_download", lambda _, **how: offline.append("local_files_only" in how) or tmp_path
    )
    for shard in (1, 2):
        (tmp_path / f"model-0000{shard}-of-00002.safetensors").touch()
        hub.fetch("owner/model")
    assert offline == [True, False, True]


@pytest.fixture
def gpu(monkeypatch, tiny_qwen):
    """`gpu(gibibytes, on_hub)` pretends to that much memory, with the tiny model under those names."""

    def pretend(gibibytes, on_hub=tuple(large.QWEN)):
        def fetch(name):
            if name not in on_hub:
                raise rs.ModelError(f"The model {name} could not be fetched.")
            return tiny_qwen

        monkeypatch.setattr(large, "has_gpu", lambda: True)
        monkeypatch.setattr(large, "fetch", fetch)
        monkeypatch.setattr(torch_models, "free_gibibytes", lambda: gibibytes)

    return pretend


@pytest.mark.parametrize(("gibibytes", "size"), [(79, "8B"), (22, "8B"), (14.5, "4B"), (7.5, "2B")])
def test_the_size_is_chosen_by_memory(gpu, gibibytes, size):
    gpu(gibibytes)
    models, name = Models(rs.Settings()), f"Qwen/Qwen3-VL-{size}-Instruct"
    assert models.backends() == rs.Backends(name, "large", frames_leave=False, notice=None)
    assert models.vision.name == models.writer.name == name


def test_what_cannot_be_had_gives_way_down_to_the_cpu_choice(gpu, tiny_model, caplog):
    gpu(79, [SMALLEST])
    assert Models(rs.Settings()).vision.name == SMALLEST and "8B-Instruct could not be fetched" in caplog.text
    for gibibytes, on_hub in ((79, []), (4, [SMALLEST])):
        gpu(gibibytes, on_hub)
        models = Models(rs.Settings(model=str(tiny_model), runtime="torch"))
        assert not models.vision.large and models.backends().large_writer is None
        with pytest.raises(rs.ModelError, match="No large model"):
            models.writer_for("large")


def test_an_adapter_picks_the_size_that_it_was_trained_on(gpu, qwen_adapter, tmp_path):
    gpu(79)
    config = shutil.copytree(qwen_adapter, tmp_path / "adapter") / "adapter_config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"base_model_name_or_path": SMALLEST}))
    assert Models(rs.Settings(vision_adapter=str(config.parent))).vision.name.startswith(SMALLEST)


def test_on_zero_gpu_only_the_visitors_choice_writes_on_the_gpu(gpu, monkeypatch, tiny_model, smol_cache):
    gpu(70)
    monkeypatch.setenv("SPACES_ZERO_GPU", "true")
    models = Models(rs.Settings(model=str(tiny_model), adapter="", cache=smol_cache))
    with monkeypatch.context() as patch:
        patch.setattr(torch.accelerator, "is_available", lambda: True)
        assert type(models.writer).__name__ == "OpenVinoSmolVLM"
    assert models.backends().default_writer == "small"
    assert models.writer_for("large") is models.vision


def test_running_out_of_memory_is_one_sentence(tiny_qwen, monkeypatch):
    def full(**_):
        raise torch.OutOfMemoryError

    qwen = Models(rs.Settings(large_model=str(tiny_qwen))).vision
    monkeypatch.setattr(qwen.network.model, "forward", full)
    with pytest.raises(rs.ModelError, match="ran out of memory"):
        rs.finish(qwen.look(PICTURES))
