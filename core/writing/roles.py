"""Who did what: manoeuvres and colours must stay with the road user that the facts give them to."""

import re
from collections.abc import Iterator, Sequence

from roadscribe.core.tone.claims import CLAIMS, mentions_in

US = "us"
_SELF = re.compile(
    r"\b(?:we|i|(?:the )?(?:camera|filming|dashcam)(?: vehicle| car)?|vehicle filming|(?:our|my) (?:car|vehicle))\b",
    re.I,
)
_SELF_AS_OBJECT = re.compile(r"\b(?:of|to|towards?|at|past|before|on|by|near|for|with|from|across|overt\w+|pass\w*) $")
_NAME = re.compile(r"<name\d+>")
_COLOURS = "white|black|silver|gr[ae]y|red|blue|green|yellow|orange|brown|pink|purple"
_COLOUR_BEFORE = re.compile(rf"\b({_COLOURS}) (?:(?!and |top )\w+ )?$", re.IGNORECASE)
_COLOUR_AFTER = re.compile(rf",? (?:dressed |all )?(?:in|wearing|on) (?:an? )?({_COLOURS})\b", re.IGNORECASE)
# More words than this between a subject and a verb, and the verb may not be its own.
_REACH = 2
_KIN = {claim.name: {claim.name, *claim.implied_by} for claim in CLAIMS}


class Roles:
    def __init__(self, facts: Sequence[str]) -> None:
        self._deeds = {deed for fact in facts for deed in _deeds(fact, reach=len(fact))}
        self._colours = {pair for fact in facts for pair in _colours(fact)}
        self._text = " ".join(facts).lower().replace("gray", "grey")
        # In "A car and a bus converge", both do; in "Ada, a cyclist, crosses", the two are one.
        self._deeds |= {(who, what) for fact in facts for who, what in _shared(fact)}

    def mix_ups(self, sentence: str, *, check_actions: bool) -> Iterator[str]:
        for who, colour in _colours(sentence):
            owners = {owner for owner, worn in self._colours if worn == colour}
            if colour not in self._text or (owners and not owners & _KIN.get(who, {who}) and not _NAME.match(who)):
                yield f"the facts have no {colour} {who}"
        for who, what in _deeds(sentence, _REACH) if check_actions else ():
            doers = {doer for doer, deed in self._deeds if deed in _KIN[what]}
            if doers and not doers & _KIN.get(who, {who}):
                yield f"the facts do not say that {who} did this: {what}"


def _subjects(sentence: str) -> list[tuple[str, int, int]]:
    selves = [(US, m.start(), m.end()) for m in _SELF.finditer(sentence)]
    users = [
        (mention.claim.name, mention.start, mention.end)
        for mention in mentions_in(sentence)
        if mention.claim.group == "users"
        and not mention.claim.free
        and not any(start <= mention.start < end for _, start, end in selves)
    ]
    acting = [found for found in selves if not _SELF_AS_OBJECT.search(sentence[: found[1]])]
    names = [(match[0], match.start(), match.end()) for match in _NAME.finditer(sentence)]
    return sorted([*users, *acting, *names], key=lambda subject: subject[1])


def _deeds(sentence: str, reach: int) -> Iterator[tuple[str, str]]:
    subjects = _subjects(sentence)
    for action in (mention for mention in mentions_in(sentence) if mention.claim.group == "actions"):
        before = [subject for subject in subjects if subject[2] <= action.start]
        between = _COLOUR_AFTER.sub("", sentence[before[-1][2] : action.start]).split() if before else ["and"]
        # After "and", the verb goes back to an earlier subject: "We close in on a truck and brake."
        if len(between) <= reach and not {"and", "then"} & set(between):
            yield before[-1][0], action.claim.name


def _shared(fact: str) -> Iterator[tuple[str, str]]:
    actions = [mention for mention in mentions_in(fact) if mention.claim.group == "actions"]
    for who, _, end in _subjects(fact) if actions else ():
        if end <= actions[0].start:
            yield who, actions[0].claim.name


def _colours(sentence: str) -> Iterator[tuple[str, str]]:
    for who, start, end in _subjects(sentence):
        match = _COLOUR_AFTER.match(sentence[end:]) or _COLOUR_BEFORE.search(sentence[:start])
        if match and who != US:
            yield who, match[1].lower().replace("gray", "grey")
