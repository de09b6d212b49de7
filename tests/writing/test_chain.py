"""The shipped writer, on real weights."""

import json
import pickle

import pytest

import roadscribe as rs
from roadscribe.core.tone import structure
from roadscribe.core.writing.requirements import Requirements

FACTS = "A blue van cuts in from the right. We brake hard. It is raining."
TONE = rs.Tone(
    {"sarcastic": 0.9}, {"rhetorical question": 0.7}, 0.6, 25, True, True, True, ["@roads"], "New York", "3 May"
)


@pytest.fixture(scope="module")
def updates():
    return list(rs.stream(FACTS, TONE, seed=3))


def test_the_stages_stream_in_order_word_by_word(updates):
    stages = [update.stage for update in updates]
    assert sorted(stages, key=["event", "style", "personality", "final"].index) == stages
    assert stages.count("style") > 10 and stages.count("personality") > 10
    assert not any("<" in update.text for update in updates)


def test_the_drafts_shown_are_the_real_ones(updates):
    caption = updates[-1]
    assert list(caption.drafts) == list({update.stage: update for update in updates[:-1]}.values())
    assert caption.text.startswith(caption.drafts[-1].text)


def test_one_seed_one_result(updates):
    assert rs.write(FACTS, TONE, seed=3) == updates[-1]
    assert rs.write(FACTS, TONE, seed=4).text != updates[-1].text


def test_every_switch_on(updates):
    caption = updates[-1]
    assert not caption.plain
    for text in (caption.text, *caption.alternatives):
        assert structure.hashtags(text) and structure.emojis(text) and structure.is_first_person(text)
        assert [text.count(part) for part in ("@roads", "New York", "3 May")] == [1, 1, 1]
        assert abs(structure.count_words(text) - 25) <= 2


@pytest.mark.parametrize("words", [8, 50])
def test_every_switch_off(words):
    caption = rs.write(FACTS, rs.Tone(style={"advisory": 0.7}, words=words, informativeness=1))
    text = caption.text
    assert not (structure.hashtags(text) or structure.emojis(text) or structure.is_first_person(text) or "@" in text)
    assert abs(structure.count_words(text) - words) <= structure.length_slack(words)
    assert "van" in text and text[-1] in ".!?"
    assert any("Length wins" in note for note in caption.notes) == (words == 8)


def test_a_name_appears_once(made_scene):
    caption = rs.write(made_scene.rename("P1", "Zoë <b>"), rs.Tone(words=18))
    assert caption.text.count("Zoë <b>") == 1


def test_with_no_acceptable_draft_the_facts_are_given_and_said_to_be(monkeypatch):
    monkeypatch.setattr(Requirements, "shortfalls", lambda self, text: ["refused"])
    caption = rs.write("a bus hit a wall", rs.Tone({"playful": 0.9}, words=6))
    assert (caption.text, caption.plain) == ("A bus hit a wall.", True)
    assert "joking tone" in caption.notes[0] and "plain facts" in caption.notes[1]


def test_a_caption_is_picklable_and_json(updates):
    assert pickle.loads(pickle.dumps(updates[-1])) == updates[-1]
    assert {"caption", "drafts", "facts", "models"} <= set(json.loads(json.dumps(updates[-1].to_dict())))
