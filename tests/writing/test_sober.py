import pytest

import roadscribe as rs
from roadscribe.core.writing.sober import additions, is_sober

FACTS = ["A cyclist crosses from the left, ahead of us.", "It may be a collision.", "It is night."]


@pytest.mark.parametrize(
    ("sentence", "adds"),
    [
        ("The recording shows a bicycle crossing from the left in <place>.", False),
        ("A collision is possible, but it is not confirmed.", False),
        ("No fault is assigned to either party.", True),
        ("The road is not illuminated.", True),
        ("The cyclist is not crossing.", True),
    ],
)
def test_joining_words_add_nothing_and_any_others_do(sentence, adds):
    assert bool(additions(sentence, FACTS)) == adds


def test_only_the_default_and_the_factual_presets_are_sober():
    assert [name for name, tone in rs.PRESETS.items() if is_sober(tone)] == ["neutral report", "alt text"]
    assert is_sober(rs.Tone()) and not is_sober(rs.Tone({"calm": 0.5}, {"factual": 0.9}))


def test_a_report_on_few_facts_is_short_says_why_and_keeps_the_collision():
    caption = rs.write(" ".join(FACTS), rs.PRESETS["neutral report"])
    assert not caption.plain and caption.measured.words < 25 and "collision" in caption.text
    assert not additions(caption.text, FACTS) and "adds nothing" in caption.notes[-1]


def test_a_note_on_length_gives_the_length_that_was_asked_for():
    caption = rs.write("A van stops. It is night. It rains. A bus waits. We stop.", rs.PRESETS["alt text"])
    assert caption.notes[0].startswith("Length wins: 22 words hold")
