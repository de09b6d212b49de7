import pytest
from hypothesis import given
from hypothesis import strategies as st

import roadscribe as rs
from roadscribe.core.writing.brief import Source, make_brief

FACTS = ["At 0:04 Ada, a cyclist, crosses.", "We stop.", "It is night.", "Adam waves.", "The road is wet."]


def test_the_writer_sees_placeholders_and_no_clock():
    brief = make_brief(
        Source(FACTS, ["Ada"], place="York", seconds=10), rs.Tone(informativeness=1, words=40, place="Leeds")
    )
    assert brief.facts == ("<name1>, a cyclist, crosses.", *FACTS[1:])
    assert brief.fill("<name1> in <place> <pla") == "Ada in Leeds"


def test_a_time_of_day_is_kept():
    assert make_brief(Source(["At 8:15 a bus stopped."], seconds=10), rs.Tone()).facts == ("At 8:15 a bus stopped.",)


@pytest.mark.parametrize(
    ("informativeness", "words", "count"), [(0, 80, 1), (0.2, 80, 2), (0.6, 21, 3), (1, 80, 5), (1, 14, 2), (1, 5, 1)]
)
def test_informativeness_chooses_facts_and_length_wins(informativeness, words, count):
    assert len(make_brief(Source(FACTS), rs.Tone(informativeness=informativeness, words=words)).facts) == count


def test_typed_facts_may_be_lines_bullets_or_sentences():
    assert Source.from_text("\ufeff- van pulled out\r\n\r\n2. I braked. Dr. Who did not!").facts == [
        "van pulled out",
        "I braked.",
        "Dr. Who did not!",
    ]


@given(st.text(min_size=1, max_size=100))
def test_users_text_never_becomes_a_placeholder(text):
    (fact,) = make_brief(Source([f"a <name1> <place> {text}"]), rs.Tone()).facts
    assert not set("<>#\n") & set(fact)


def test_impossible_requests_say_why():
    with pytest.raises(rs.SceneError, match="no facts"):
        make_brief(Source.from_text(" \n"), rs.Tone())
    with pytest.raises(rs.SceneError, match="at most"):
        make_brief(Source(["word " * 200]), rs.Tone())
    with pytest.raises(rs.ToneError, match="longer caption"):
        make_brief(Source(FACTS), rs.Tone(words=5, place="the corner of Mill Lane and High Street"))


def test_named_people_are_told_at_any_informativeness():
    facts = ["A bus stops.", "It is night.", "Ada, in red, waves.", "The road is wet.", "Bo, in blue, sits."]
    brief = make_brief(Source(facts, ["Ada", "Bo"]), rs.Tone(informativeness=0))
    assert brief.facts == ("A bus stops.", "<name1>, in red, waves.", "<name2>, in blue, sits.")
    assert len(make_brief(Source(facts, ["Ada", "Bo"]), rs.Tone(informativeness=0, words=14)).facts) == 2


def test_facts_take_the_room_that_a_voice_would_have_to_pad():
    source = Source([f"A {colour} van is parked on the left." for colour in ("red", "blue", "green", "white")])
    assert len(make_brief(source, rs.Tone(style={"advisory": 0.1}, words=30)).facts) == 3
    assert len(make_brief(source, rs.Tone({"witty": 0.9}, words=30)).facts) == 2
    assert len(make_brief(source, rs.Tone(words=30, informativeness=0.1)).facts) == 1
