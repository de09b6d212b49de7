"""The text that the tone adapter reads and writes. Training and decoding both build it from here.

    Facts:
    A cyclist crosses from the left.
    Style: very advisory; we <place>
    12 A cyclist crossed our path in <place>.
    5 Always look both ways first.
    Voice: extremely sarcastic
    12 ...
    Emoji: 🚲
    #LookTwice

Code writes each line's lead and the model writes the rest. A sentence's lead is the number of words left, which is
what lets a small model land on a length. The model may end a sentence with STRIKE in place of the line break, which
takes it back.
"""

from collections.abc import Mapping, Sequence

from roadscribe.core.tone.controls import band

PLACE, DATE, HANDLE = "<place>", "<date>", "<handle>"
OPENING = "Facts:\n"
EMOJI_LEAD = "Emoji:"
HASHTAG_LEAD = "#"
LINE_END = "\n"
STRIKE = "~"

_DEGREES = ("", "slightly", "fairly", "very", "extremely")


def fact_line(fact: str) -> str:
    return fact + LINE_END


def style_line(style: Mapping[str, float], first_person: bool, details: Sequence[str]) -> str:
    """`details` are those of PLACE, DATE and HANDLE that the caption must hold."""
    switches = " ".join(["we" if first_person else "they", *details])
    return f"Style: {describe(style) or 'plain'}; {switches}{LINE_END}"


def voice_line(personality: Mapping[str, float]) -> str:
    return f"Voice: {describe(personality)}{LINE_END}"


def sentence_lead(words_left: int) -> str:
    return str(words_left)


def describe(intensities: Mapping[str, float]) -> str:
    """Strongest first; empty when all are in the absent band."""
    ranked = sorted(intensities.items(), key=lambda item: (-item[1], item[0]))
    return ", ".join(f"{_DEGREES[band(value)]} {name}" for name, value in ranked if band(value))
