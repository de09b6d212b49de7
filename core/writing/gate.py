"""The fact gate: what a caption says that its facts do not."""

import re
from collections.abc import Iterator, Sequence

import emoji

from roadscribe.core.tone import structure
from roadscribe.core.tone.claims import Mention, claims_in, mentions_in
from roadscribe.core.writing import proper_names, roles

_PLACEHOLDER = re.compile(r"<[^\s>]*>?|>")
_NUMBER_WORDS = "two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_NUMBER = re.compile(
    rf"\d+|\b(?:{'|'.join(_NUMBER_WORDS)}"
    r"|\w+teen(?<!canteen)|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|dozens?)\b",
    re.IGNORECASE,
)
_COMPARISON = re.compile(r"\b(?:like|as(?: \w+ as)?|than) an? (?!possible|collis|crash)[\w-]+(?: [\w-]+){0,2}", re.I)
_HANDLE_TAKES_PART = re.compile(r"\b(?:of|by|into|past|behind|beside|near|in|on|at|towards?) <handle>|<handle>'s")
_ADVICE = re.compile(
    r"(?:(?:<handle>|so|and|but|first|then|next|finally|now|please|just|do|kindly|step \w+)[,:]? )*"
    r"(?:always|never|please|remember|let's|let us|if you|when you|you (?:should|can|must|need|could)|it is wise"
    r"|don't|do not|avoid|be|brake|check|cover|cross|drive|ease|expect|give|go|keep|leave|let|look|make|mind|pledge"
    r"|practi[sc]e|prepare|put|remind|ride|scan|signal|slow|stay|stop|take|tell|try|use|wait|wear)\b",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    r"\b(may|mayhap|perchance|might|maybe|perhaps|possibl[ey]|potential(ly)?|could|look(s|ed)? like|seems?|seemed"
    r"|appears? to|apparent(ly)?|whether|if|suspected|unconfirmed|uncertain|unclear|nearly|almost)\b|\?",
    re.IGNORECASE,
)
_OWN_DEED = re.compile(r"\b(?:I|we) (?:had to (\w+)|(?:just |also |then )?(\w+[^e\s]ed))\b", re.IGNORECASE)
# Seeing, thinking and going on change nothing that happened.
_HARMLESS_DEED = re.compile(
    "(ag|deduc|end|expect|film|follow|hop|laugh|liv|look|lov|motor|need|notic|observ|order|play|record|reduc|retreat"
    "|sail|say|see|seem|serv|shar|spott?|suppos|wait|want|wast|watch|wish|wonder)(ed?)?",
    re.IGNORECASE,
)
_OUR_VEHICLE = re.compile(r"\b(?:camera|filming) (?:vehicle|car)\b", re.IGNORECASE)
_ON_THE_ROAD = re.compile(
    r"\b(?:we|us|our|i|me|my|dash\w*|camera vehicle|roads?|traffic|lanes?|driv\w+)\b", re.IGNORECASE
)
_ONLOOKER = re.compile(r"\b(?:camera watches|(?:fixed|handheld) camera)\b", re.IGNORECASE)
_REASSURANCE = re.compile(
    r"\b(?:you|we|they|it)(?:'re|'s| are| is) (?:all )?(?:safe|okay|ok|fine|all right)\b(?! to)", re.I
)
# What an emoji depicts, where its name does not say so in the word lists' terms.
_DEPICTS = {"skull": "dead", "coffin": "dead", "headstone": "dead", "bandage": "injury", "blood": "injury"}
_DEPICTS |= {"biking": "cyclist", "walking": "pedestrian", "minibus": "van", "moon": "at night", "snowflake": "snow"}


class FactGate:
    """Names, places, dates and handles reach the gate as placeholders, in facts and caption alike."""

    def __init__(self, facts: Sequence[str], details: Sequence[str] = (), *, allow_fiction: bool = False) -> None:
        sheet = "\n".join(facts)
        self._allow_fiction = allow_fiction
        self._placeholders = {*_PLACEHOLDER.findall(sheet), *details}
        self._handles = set(structure.mentions(sheet))
        self._words = proper_names.words_of(sheet)
        self._numbers = _numbers(sheet)
        self._claims = {name for fact in facts for name in claims_in(fact)}
        self._roles = roles.Roles(facts)
        on_the_road = _ON_THE_ROAD.search(sheet) or self._claims & {"car", "van", "truck", "bus"}
        onlooking = _ONLOOKER.search(sheet) and not _OUR_VEHICLE.search(sheet) and not re.search(r"(?i)\bwe\b", sheet)
        self.may_be_driving = bool(on_the_road and not onlooking)
        self._reassures = bool(_REASSURANCE.search(sheet))
        self._crash_is_certain = any(_states_crash(fact) for fact in facts)

    def faults(self, caption: str) -> list[str]:
        """Why the caption, or one sentence of it, may not be shown; empty if it may."""
        found = [fault for sentence in structure.sentences(structure.body(caption)) for fault in self._in(sentence)]
        found += [fault for hashtag in structure.hashtags(caption) for fault in self._in_hashtag(hashtag)]
        return found + [fault for symbol in structure.emojis(caption) for fault in self._in_emoji(symbol)]

    def _in(self, sentence: str) -> Iterator[str]:
        sentence = self._plain(sentence)
        invented = [found for found in _PLACEHOLDER.findall(sentence) if found not in self._placeholders]
        invented += [handle for handle in structure.mentions(sentence) if handle not in self._handles]
        invented += proper_names.unknown_names(sentence, self._words)
        invented += _numbers(_PLACEHOLDER.sub("", sentence)) - self._numbers
        literal = _COMPARISON.sub("", sentence)
        advice = bool(_ADVICE.match(literal)) and not any(m.claim.group == "users" for m in _singular(literal))
        invented += [
            mention.words
            for mention in mentions_in(literal)
            if not self._allows(mention) and (not advice or mention.claim.group in ("users", "harm"))
        ]
        invented += [deed[0] for deed in _OWN_DEED.finditer(literal) if not self._allows_deed(deed[1] or deed[2])]
        yield from (f"{words!r} is not in the facts" for words in invented)
        if "crash" in self._claims and not self._crash_is_certain and _states_crash(sentence):
            yield "the collision is only possible"
        if "crash" in self._claims and not self._reassures and _REASSURANCE.search(sentence) and not advice:
            yield "the facts do not say how the collision ended"
        if not self.may_be_driving and _OUR_VEHICLE.search(sentence):
            yield "the facts put the camera in no vehicle"
        if _HANDLE_TAKES_PART.search(sentence):
            yield "a handle is not a party to the event"
        yield from self._roles.mix_ups(literal, check_actions=not advice)

    def _in_hashtag(self, hashtag: str) -> Iterator[str]:
        text = self._plain(proper_names.spell_out(hashtag)).lower()
        unknown = proper_names.words_of(text) - self._words - proper_names.ordinary_words()
        stated = [m for m in mentions_in(f"the {text}") if not self._allows(m)]
        certain = not self._crash_is_certain and _states_crash(text)
        if unknown or stated or certain or _numbers(text) - self._numbers:
            yield f"{hashtag} is not in the facts"

    def _in_emoji(self, symbol: str) -> Iterator[str]:
        depicted = " ".join(_DEPICTS.get(word, word) for word in re.findall(r"[a-z]+", emoji.demojize(symbol)))
        # A car stands for the road in general, a stop sign for a warning, and a flag for a place.
        depicted = depicted.replace("stop sign", "").replace("traffic light", "").replace("horns", "")
        stated = [m for m in mentions_in(depicted) if m.claim.name != "car" and m.claim.group != "actions"]
        laughs_at_harm = symbol in "😂🤣😆😁😜" and bool(self._claims & {"crash", "injury"})
        if laughs_at_harm or not all(map(self._allows, stated)) or "\U0001f1e6" <= symbol[0] <= "\U0001f1ff":
            yield f"{symbol} is not in the facts"

    def _plain(self, text: str) -> str:
        text = text.replace("’", "'")
        return proper_names.without_fiction(text) if self._allow_fiction else text

    def _allows_deed(self, verb: str) -> bool:
        """Listed claims have their own check."""
        stated = any(word.startswith(verb.lower().removesuffix("ed")[:4]) for word in self._words)
        return stated or bool(_HARMLESS_DEED.fullmatch(verb) or mentions_in(f"we {verb}"))

    def _allows(self, mention: Mention) -> bool:
        claim = mention.claim
        return claim.free or claim.name in self._claims or bool(claim.implied_by & self._claims)


def _numbers(text: str) -> set[str]:
    found = (number.lower() for number in _NUMBER.findall(_PLACEHOLDER.sub("", text)))
    return {str(_NUMBER_WORDS.index(number) + 2) if number in _NUMBER_WORDS else number for number in found}


def _states_crash(sentence: str) -> bool:
    return "crash" in claims_in(sentence) and not _HEDGE.search(sentence)


def _singular(sentence: str) -> list[Mention]:
    """Advice about "cyclists" is general; a sentence about "this cyclist" describes the clip."""
    return [mention for mention in mentions_in(sentence) if not mention.words.endswith("s")]
