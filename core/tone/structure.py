"""A caption's structure, as code can measure it: words, sentences, hashtags, emoji, mentions and person."""

import re

import emoji

FIRST_PERSON_WORDS = ("i", "me", "my", "mine", "myself", "we", "us", "our", "ours", "ourselves", "let's")

_HASHTAG = re.compile(r"(?<![\w&])#\w+")
_MENTION = re.compile(r"(?<![\w.])@\w(?:[\w.@-]*\w)?")
# "US" is a country, and "I-95" a road.
_FIRST_PERSON = re.compile(rf"(?<![#@])\b(?!(?-i:US)\b|I-\d)({'|'.join(FIRST_PERSON_WORDS)})\b", re.IGNORECASE)
_SENTENCE_BREAK = re.compile(
    r"""(?:(?<=[.!?])|(?<=[.!?]["']))(?<!\bMr\.)(?<!\bMrs\.)(?<!\bDr\.)(?<!\bSt\.)\s+(?=[A-Z<"'])"""
)


def count_words(text: str) -> int:
    """Hashtags and mentions count; emoji and lone punctuation do not."""
    return sum(any(map(str.isalnum, word)) for word in without_emojis(text).split())


def length_slack(words: int) -> int:
    """How far a caption may be from the asked length: 10%, and at least two words."""
    return max(2, words // 10)


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_BREAK.split(text.strip()) if sentence]


def hashtags(text: str) -> list[str]:
    return _HASHTAG.findall(text)


def mentions(text: str) -> list[str]:
    return _MENTION.findall(text)


def emojis(text: str) -> list[str]:
    return [found["emoji"] for found in emoji.emoji_list(text)]


def without_emojis(text: str) -> str:
    return text if text.isascii() else emoji.replace_emoji(text, " ")


def body(text: str) -> str:
    """The sentences alone, without hashtags and emoji."""
    return " ".join(_HASHTAG.sub(" ", without_emojis(text)).split())


def is_first_person(text: str) -> bool:
    return bool(_FIRST_PERSON.search(text.replace("’", "'")))
