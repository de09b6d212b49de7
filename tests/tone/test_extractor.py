import pytest

import roadscribe as rs


def test_it_reads_voice_and_structure():
    post = (
        "Oh, brilliant. Just what we needed in Leeds, a van in the bike lane. Truly a genius move, @council 🙄 #Parking"
    )
    reading = rs.read_tone(post)
    assert max(reading.personality, key=reading.personality.get) == "sarcastic"
    assert (reading.hashtags, reading.emojis, reading.first_person, reading.mentions, reading.place) == (True,) * 5
    tone = reading.as_tone()
    assert "sarcastic" in tone.personality
    assert (tone.words, tone.place, tone.mentions) == (20, None, ())


def test_it_reads_style():
    style = rs.read_tone("Who pulls out like that? Is a mirror so hard to use? Does anyone care?").style
    assert max(style, key=style.get) == "rhetorical question"


def test_informativeness_is_the_share_of_facts_told():
    facts = ["A bus cuts in from the left.", "It is night.", "The road is wet.", "We stop."]
    assert rs.read_tone("At night, a bus cut in from the left.", facts).informativeness == 0.5


@pytest.mark.parametrize("text", ["", "🚲", "word " * 5000])
def test_nothing_or_too_much_is_refused(text):
    with pytest.raises(rs.ToneError):
        rs.read_tone(text)
