import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import roadscribe as rs
from roadscribe.core.tone import structure


def test_the_vocabulary_is_the_papers():
    assert (len(rs.TRAITS), len(rs.STYLES), len(rs.COMMON_TRAITS)) == (215, 16, 40)


def test_case_spacing_and_spelling_make_no_difference():
    tone = rs.Tone({" Stoic (Unemotional)": 1, "FUN LOVING": 0.5}, {"Judgmental": 0.2, "call_to_action": 0.4})
    assert tone == rs.Tone({"stoic": 1, "fun-loving": 0.5}, {"judgemental": 0.2, "call to action": 0.4})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"personality": {"sarcastik": 1}}, "nearest are sarcastic"),
        ({"personality": {"advisory": 1}}, "is a style"),
        ({"style": {"advisory": 1.5}}, "from 0 to 1"),
        ({"style": ["advisory"]}, "must map"),
        ({"informativeness": float("nan")}, "from 0 to 1"),
        ({"words": 500}, "from 5 to 80"),
        ({"mentions": ["<b>"]}, "not a handle"),
        ({"place": "x" * 200}, "at most 80"),
    ],
)
def test_bad_controls_name_their_cause(fields, message):
    with pytest.raises(rs.ToneError, match=message):
        rs.Tone(**fields)


def test_handles_are_taken_as_people_type_them():
    assert list(rs.Tone(mentions="roads, @police @roads").mentions) == ["@roads", "@police"]


def test_bands_are_fifths():
    assert [rs.band(value) for value in (0, 0.19, 0.2, 0.4, 0.6, 0.79, 0.8, 1)] == [0, 0, 1, 2, 3, 3, 4, 4]


def test_hashtags_and_mentions_are_words_and_emoji_are_not():
    assert structure.count_words("Look out, @roads - now! 🚲👀 #Safety") == 5


@given(st.text())
def test_sentences_lose_no_word(text):
    assert " ".join(structure.sentences(text)).split() == text.split()


tones = st.builds(
    rs.Tone,
    personality=st.dictionaries(st.sampled_from(sorted(rs.TRAITS)), st.floats(0, 1), max_size=3),
    style=st.dictionaries(st.sampled_from(rs.STYLES), st.floats(0, 1), max_size=3),
    words=st.integers(5, 80),
    emojis=st.booleans(),
    mentions=st.sampled_from([[], ["@a"]]),
    place=st.none() | st.text(max_size=20),
)


@given(tone=tones)
def test_any_tone_survives_saving_and_pickling(tone, tmp_path_factory):
    file = rs.save_preset(tone, tmp_path_factory.getbasetemp() / "preset.json")
    assert rs.load_preset(file) == tone == pickle.loads(pickle.dumps(tone))


def test_a_version_1_preset_opens(tmp_path):
    file = tmp_path / "mine.json"
    saved = {"format": "roadscribe preset", "version": 1, "tone": {"style": {"advisory": 0.7}, "words": 12}}
    file.write_text(json.dumps(saved), encoding="utf-8-sig")
    assert rs.load_preset(file) == rs.Tone(style={"advisory": 0.7}, words=12)
    file.write_text(json.dumps(saved | {"tone": {"wordz": 12}}))
    with pytest.raises(rs.ToneError, match="'wordz' is not a tone control"):
        rs.load_preset(file)


def test_presets_go_by_name():
    assert rs.load_preset("Safety-Advisory") == rs.PRESETS["safety advisory"]
    with pytest.raises(rs.ToneError, match="neutral report"):
        rs.load_preset("nonsense")
