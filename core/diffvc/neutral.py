"""A guess from three small frames cannot know anyone's gender, and the training captions call every driver a man."""

import re

_WORDS = {
    "person": "man woman guy lady boy girl male female",
    "people": "men women guys ladies boys girls",
    "person's": "mans man's woman's",
    "someone": "he she",
    "their": "his her",
    "them": "him",
    "themself": "himself herself",
}
_NEUTRAL = {word: neutral for neutral, words in _WORDS.items() for word in words.split()}
# "Her" is "their" only before what she has.
_HER_ALONE = re.compile(r"\bher(?=$| (?:a|an|the|and|at|in|on|to|with)\b)")
_ADJECTIVE = re.compile(r"\b(?:fe)?male (?!(?:is|are|and|in|on|with|\w+ing|\w+[^r]s(?<!news))\b)")
_TWO = re.compile(r"\b(?:an? )?person and (?:an? )?person\b")


def neutral(caption: str) -> str:
    """Of lower-case words with single spaces."""
    words = _ADJECTIVE.sub("", _HER_ALONE.sub("them", caption)).split()
    text = _TWO.sub("two people", " ".join(_NEUTRAL.get(word, word) for word in words))
    return text.replace("people and people", "people").replace("two people is", "two people are")
