"""What the writer is told: the facts that fit, with names, place, date and handles as placeholders."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from roadscribe.core.errors import SceneError, ToneError
from roadscribe.core.scene.facts import MAX_FACT_CHARACTERS, split_clock
from roadscribe.core.tone import structure
from roadscribe.core.tone.controls import MIN_WORDS, Tone, band
from roadscribe.core.writing import script
from roadscribe.core.writing.sober import is_sober

MAX_FACTS = 100
# The corpus gives a fact at least this many words of caption.
WORDS_A_FACT = 7
MIN_OWN_WORDS = 3
# What a sober caption can add to its facts' words without saying more.
JOINING_WORDS = 3
# How much of a caption a voice can fill without padding, in each band of intensity.
VOICE_SHARES = (0.2, 0.35, 0.5, 0.55, 0.6)

_PLACEHOLDER = re.compile(r"<(?:name\d+|place|date|handle)>")
_UNFINISHED_PLACEHOLDER = re.compile(r"<\w*$")


@dataclass(frozen=True)
class Source:
    """Facts, most important first, and the user's own words that stand in them."""

    facts: Sequence[str]
    names: Sequence[str] = ()
    place: str | None = None
    date: str | None = None
    # The clip's length, within which "At 0:04" is the player's clock and not a time of day.
    seconds: float = -1
    models: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_text(cls, text: str) -> "Source":
        lines = (re.sub(r"^\s*(?:[-*•]|\d+[.)])\s+", "", line) for line in text.lstrip("\ufeff").splitlines())
        return cls([sentence for line in lines for sentence in structure.sentences(line)])


@dataclass(frozen=True)
class Brief:
    tone: Tone
    facts: tuple[str, ...]
    # How many facts informativeness asked for, and how many there are.
    wanted: int
    available: int
    values: Mapping[str, str]

    @property
    def details(self) -> list[str]:
        return [detail for detail in (script.PLACE, script.DATE, script.HANDLE) if detail in self.values]

    @property
    def planned_hashtags(self) -> int:
        return 0 if not self.tone.hashtags else 2 if self.tone.words >= 14 else 1

    @property
    def body_words(self) -> int:
        return self.tone.words - self.planned_hashtags

    def fill(self, text: str) -> str:
        """Put the user's words in. One pass, so that those words are never read as placeholders themselves."""
        finished = _UNFINISHED_PLACEHOLDER.sub("", text)
        return _PLACEHOLDER.sub(lambda match: self.values.get(match[0], "…"), finished).strip()

    def count_words(self, text: str) -> int:
        return structure.count_words(self.fill(text))


def make_brief(source: Source, tone: Tone) -> Brief:
    names = {name: f"<name{number}>" for number, name in enumerate(dict.fromkeys(source.names), 1)}
    facts = [clean for fact in source.facts if (clean := _clean(fact, names, source.seconds))]
    if not facts:
        raise SceneError("There are no facts to write from; add at least one.")
    if len(facts) > MAX_FACTS or max(map(len, facts)) > MAX_FACT_CHARACTERS:
        raise SceneError(f"A caption can draw on {MAX_FACTS} facts of {MAX_FACT_CHARACTERS} characters each at most.")
    details = {
        script.PLACE: tone.place or source.place,
        script.DATE: tone.date or source.date,
        script.HANDLE: " ".join(tone.mentions),
    }
    values = {placeholder: value for placeholder, value in details.items() if value}
    given = structure.count_words(" ".join(values.values()))
    if given + tone.hashtags + MIN_OWN_WORDS > tone.words + structure.length_slack(tone.words):
        raise ToneError(
            f"The place, date and mentions take {given} of the {tone.words} words; ask for a longer caption."
        )
    wanted = max(1, int(tone.informativeness * len(facts) + 0.5))
    # Whoever the user named belongs in the caption, at any informativeness, as far as the length allows.
    needed = dict.fromkeys([facts[0], *(fact for name in names.values() for fact in _first_with(name, facts))])
    wanted = max(wanted, len(needed))
    ranked = [*needed, *(fact for fact in facts if fact not in needed)]
    chosen = sorted(ranked[: _facts_that_fit(ranked, wanted, tone, tone.words - given)], key=facts.index)
    values |= {placeholder: name for name, placeholder in names.items() if any(placeholder in fact for fact in chosen)}
    if is_sober(tone):
        enough = structure.count_words(" ".join(chosen)) + given + 2 * tone.hashtags + JOINING_WORDS
        tone = replace(tone, words=max(MIN_WORDS, min(tone.words, enough)))
    return Brief(tone, tuple(chosen), wanted, len(facts), values)


def _facts_that_fit(facts: Sequence[str], wanted: int, tone: Tone, free_words: int) -> int:
    """Fewer than wanted if the length is short; up to twice the share if the rest of it would be padding."""
    strength = max([0.0, *tone.style.values(), *tone.personality.values()])
    fill = free_words * (1 if is_sober(tone) else 1 - VOICE_SHARES[band(strength)])
    count, most = wanted, min(len(facts), int(2 * tone.informativeness * len(facts) + 0.5))
    while count < most and structure.count_words(" ".join(facts[:count])) < fill:
        count += 1
    return min(count, max(1, tone.words // WORDS_A_FACT))


def _first_with(placeholder: str, facts: Sequence[str]) -> list[str]:
    return [fact for fact in facts if placeholder in fact][:1]


def _clean(fact: str, names: Mapping[str, str], seconds: float) -> str:
    time, fact = split_clock(fact, seconds)  # A post does not read out the player's clock.
    if time is not None:
        fact = fact if fact.startswith(tuple(names)) else fact[:1].upper() + fact[1:]
    # Odd pieces are names; in the rest, the characters that mark placeholders and hashtags are only text.
    alternatives = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    pieces = re.split(rf"(?<!\w)({alternatives})(?!\w)", fact)
    plain = (names[piece] if odd % 2 else re.sub(r"[<>#]", " ", piece) for odd, piece in enumerate(pieces))
    text = " ".join(structure.without_emojis("".join(plain)).replace("’", "'").split())
    return text if any(map(str.isalnum, text)) else ""
