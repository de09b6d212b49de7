"""A sober caption has no voice to fill its length, so whatever the small writer adds to it reads as a fact."""

import re
from collections.abc import Sequence

from roadscribe.core.tone.claims import claims_in, mentions_in, stems
from roadscribe.core.tone.controls import Tone, band

# Words that join facts, or say that they were filmed, and add none.
_JOINING = stems(
    """after also although another appears are as been before being both but camera captures come concerned dressed
    during each event following footage has here hours includes it located occurred occurs one other others place
    positioned present recorded recording records reported scene seen shown shows side takes their them then they time
    travelling travels vehicle visible wearing weather where which while who"""
)
_UNCONFIRMED = re.compile(r"\b(?:not (?:been )?(?:confirmed|certain)|unconfirmed|uncertain|possibl[ey])\b", re.I)
_PLACEHOLDER = re.compile(r"<\w+>")


def is_sober(tone: Tone) -> bool:
    """Whether it asks for no voice at all, or for a strictly factual one."""
    asked = {name for name, value in (*tone.style.items(), *tone.personality.items()) if value}
    return not asked or (band(tone.style.get("factual", 0)) == band(1) and asked <= {"factual", "objective"})


def additions(sentence: str, facts: Sequence[str]) -> set[str]:
    """The stems of its words that the facts do not have, in any form."""
    sheet = " ".join(facts)
    claims = claims_in(sheet)
    reworded = " ".join(mention.words for mention in mentions_in(sentence) if mention.claim.name in claims)
    text = _UNCONFIRMED.sub("", sentence) if "crash" in claims else sentence
    return stems(_PLACEHOLDER.sub("", text)) - stems(f"{sheet} {reworded}") - _JOINING
