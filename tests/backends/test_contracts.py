"""One contract for each seam, over all its implementations. The weights are random: this tests no model's skill."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import roadscribe as rs
from roadscribe.core.backends.models import Models
from roadscribe.core.progress import relay
from roadscribe.core.writing.brief import Source
from roadscribe.core.writing.chain import stream_caption

NOISE = np.random.default_rng(0).integers(0, 256, (90, 160, 3), dtype=np.uint8)
RED = np.full((90, 160, 3), (255, 0, 0), dtype=np.uint8)
LIGHT = {"day": ["day", "sunny"], "night": ["night"]}
LARGE = ["qwen", "served"]


@pytest.fixture(scope="module", params=["smolvlm torch", "smolvlm openvino", *LARGE])
def models(request):
    get = request.getfixturevalue
    if request.param in LARGE:
        return Models(
            get("real_server") if request.param == "served" else rs.Settings(large_model=str(get("tiny_qwen")))
        )
    small = {"model": str(get("tiny_model")), "runtime": request.param.split()[1], "vision": "small", "writer": "small"}
    return Models(rs.Settings(**small, adapter="", cache=get("smol_cache")))


def run(generator):
    """What it yields, and what it returns."""
    seen = []
    return seen, rs.finish(relay(generator, seen.append))


def test_a_choice_is_a_distribution_that_other_questions_leave_alone(models):
    viewing = rs.finish(models.vision.look([NOISE], "P1: <image> <|image_pad|>."))
    odds = viewing.choose("Day or night?", LIGHT)
    assert list(odds) == list(LIGHT) and sum(odds.values()) == pytest.approx(1) and min(odds.values()) >= 0
    run(viewing.reply("Anything else?", 3))
    assert viewing.choose("Day or night?", LIGHT) == pytest.approx(odds, abs=0.01)


def test_a_reply_streams_repeats_and_keeps_to_its_length(models):
    viewing = rs.finish(models.vision.look([NOISE, RED[:7, :5]]))
    steps, text = run(viewing.reply("What is this?", 12))
    assert steps[-1] == text and all(text.startswith(step.rstrip("\ufffd")) for step in steps)
    assert run(viewing.reply("What is this?", 12))[1] == text
    assert 0 < len(run(viewing.reply("What is this?", 4))[1]) < len(text)


def test_a_stopped_reply_leaves_the_viewing_usable(models):
    viewing = rs.finish(models.vision.look([NOISE]))
    before, stopped = run(viewing.reply("What is this?", 5))[1], viewing.reply("Go on.", 500)
    next(stopped)
    stopped.close()
    assert run(viewing.reply("What is this?", 5))[1] == before


def test_each_viewing_has_its_own_pictures_even_across_threads(models):
    def heard(picture):
        viewing = rs.finish(models.vision.look([picture]))
        odds = viewing.choose("Day or night?", LIGHT)["day"]
        return round(odds, 4), run(viewing.reply("What is this?", 8))[1]

    alone = [heard(NOISE), heard(RED)]
    assert alone[0] != alone[1]
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(heard, [NOISE, RED])) == alone


def test_a_description_is_one_whole_sentence_or_nothing(models):
    text = rs.finish(rs.finish(models.vision.look([NOISE])).describe("Describe it."))
    assert text == "" or text[-1] in ".!?"


def test_a_writer_that_babbles_gives_the_plain_facts(models):
    updates = list(stream_caption(Source(["A bus cuts in."]), rs.Tone(words=5), 0, lambda: models.writer))
    assert (updates[-1].text, updates[-1].plain) == ("A bus cuts in.", True)
    assert updates[-1].models["writer"] == models.writer.name
    assert any(update.stage == "style" and update.text for update in updates)


@pytest.mark.parametrize("models", LARGE, indirect=True)
def test_a_large_model_gives_one_reply_a_seed(models):
    assert models.vision.large and models.vision is models.writer
    steps, replies = run(models.writer.complete("Write.", 6, 1.0, [1, 2, 3]))
    assert len({reply.text for reply in replies}) == 3 and steps[-1] == replies[0].text
    assert not any(reply.finished or reply.fluency > 0 for reply in replies)
    again = [run(models.writer.complete("Write.", 6, 1.0, [7]))[1] for _ in range(2)]
    assert again[0] == again[1]
