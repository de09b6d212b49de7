"""What a sentence states about a clip, by the word lists in assets/tone/claims.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from statistics import fmean

from roadscribe.core.settings import ASSETS


@dataclass(frozen=True)
class Claim:
    name: str
    group: str
    pattern: re.Pattern[str]
    implied_by: frozenset[str]
    # Listed only because it implies others; a caption may always use it.
    free: bool


@dataclass(frozen=True)
class Mention:
    claim: Claim
    words: str
    start: int
    end: int


CLAIMS = tuple(
    Claim(
        name,
        group,
        re.compile(rf"\b(?:{entry['says']})\b", re.IGNORECASE),
        frozenset(entry.get("implied_by", ())),
        entry.get("free", False),
    )
    for group, entries in tomllib.loads((ASSETS / "tone" / "claims.toml").read_text(encoding="utf-8")).items()
    for name, entry in entries.items()
)

_NOT_A_USER = re.compile(r"\b(car|bus|train|tram|bike|cycle|pedestrian)(?=\s(?:park|lane|stop|station|path)s?\b)", re.I)
_FILLER = frozenset(
    """a about ahead along also an and are as at be been by camera clip comes directly for from front had happens has
    have i in into is it its may me my of on our s setting some that the there this to travel us very view was we were
    with""".split()  # noqa: SIM905
)
_ALIKE = {"daytime": "day", "daylight": "day", "uneventful": "nothing", "ordinary": "unusual", "motorway": "highway"}


@lru_cache(maxsize=4096)
def mentions_in(text: str) -> tuple[Mention, ...]:
    """In reading order."""
    compounds = {match.start() for match in _NOT_A_USER.finditer(text)}
    found = (
        Mention(claim, match[0], match.start(), match.end())
        for claim in CLAIMS
        for match in claim.pattern.finditer(text)
        if claim.group != "users" or match.start() not in compounds
    )
    return tuple(sorted(found, key=lambda mention: mention.start))


def claims_in(text: str) -> set[str]:
    return {mention.claim.name for mention in mentions_in(text)}


def coverage(fact: str, caption: str) -> float:
    """The share of a fact's content that a caption carries. Listed claims count double, and by any of their words."""
    claimed = [mention for mention in mentions_in(fact) if not mention.claim.free]
    said = claims_in(caption)
    told = stems(caption)
    hits = [mention.claim.name in said or bool(stems(mention.words) & told) for mention in claimed] * 2
    hits += [stem in told for stem in stems(fact) - stems(" ".join(mention.words for mention in claimed))]
    return sum(hits) / len(hits) if hits else 1.0


def order_kept(fact: str, caption: str) -> float:
    """Of the fact's words that a caption uses, the share in the fact's order. Swapped words often swap roles."""
    told, stated = _stem_list(caption), _stem_list(fact)
    shared = [stem for stem in dict.fromkeys(stated) if stem in told]
    places = [told.index(stem) for stem in shared]
    return fmean([first < second for first, second in pairwise(places)] or [1])


def stems(text: str) -> set[str]:
    return set(_stem_list(text))


def _stem_list(text: str) -> list[str]:
    words = (_ALIKE.get(word, word) for word in re.findall(r"\w+", text.lower()) if word not in _FILLER)
    return [re.sub(r"(?<=...)(ing|ed|es|e|s|y)$", "", word)[:5] for word in words]
