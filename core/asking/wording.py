"""Reading a "who" question: what the tracks can settle, and what is left for the vision model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from roadscribe.core.scene.actors import PEOPLE, VEHICLES, Actor, Kind
from roadscribe.core.scene.phrases import name_pattern

_ANYONE = "person|one|people|individual|character|guy"
_NOUNS: dict[str, frozenset[Kind]] = {
    f"{_ANYONE}|m[ae]n|wom[ae]n|lady|girl|boy|child|kid": PEOPLE,
    "pedestrian|walker": frozenset({"pedestrian"}),
    "cyclist": frozenset({"cyclist"}),
    "motorcyclist|motorbike|motorcycle": frozenset({"motorcyclist"}),
    "rider|biker": frozenset({"cyclist", "motorcyclist"}),
    "vehicle": VEHICLES,
    "car|van|suv|taxi|truck|lorry": frozenset({"car", "truck"}),
    "bus|coach": frozenset({"bus"}),
    "train|tram": frozenset({"train"}),
    "animal|dog|cat|horse|cow|sheep": frozenset({"animal"}),
}
NOUN = "|".join(_NOUNS)
# Where a phrase's head noun has been passed.
_QUALIFIER = r"(?:in|on|at|with|without|of|by|to|who|that|which|near|next|behind|\w+ing)\b"
_SUBJECT = re.compile(rf"(?:the|an?|that|this|our|my) (?:(?!{_QUALIFIER})[\w-]+ ){{0,3}}?({NOUN})s?\b")

_PREAMBLE = r"(?:(?:please|so|and|hey|ok),? )?(?:(?:(?:can|could) you )?(?:tell|show) me |do you know )?"
_ASKS_WHO = (
    (r"who(?:'s|s)\b(.*)", r"is\1"),
    (r"whom?\b ?(.*)", r"\1"),
    (r"(?:to|with) whom (.*)", r"\1"),
    (r"whose (.+?) (?:is|are|was|were) (.*)", r"has \1 that is \2"),
    (r"whose (.+?) (?:has|have) (.*)", r"has \1 with \2"),
    (r"whose (.*)", r"has \1"),
    (rf"which (?:one )?(?:of (?:the |these |those )?(?:\w+ )??)?(?:{_ANYONE}|them|@\d+ (?:and|or) @\d+),? (.*)", r"\1"),
    (rf"(?:which|what) (?:one )?(?:of (?:the|these|those) (?:\w+ )??)?({NOUN})s? (.*)", r"is the \1 who \2"),
    (r"(?:what(?:'s| is| was) the name of|name|identify) (.*)", r"is \1"),
    (r"what(?:'s| is| was) (?:his|her|their) name", "is"),
    (r"what(?:'s| is| was) (.*?)(?:'s name| called| named)", r"is \1"),
)
_OF_THE_CLIP = re.compile(
    r"\b(?:(?:in|of|during|throughout) (?:the|this) (?:video|clip|scene|shot|picture|image|frame|screen|footage)"
    r"|of the (?:two|three|four|group)"
    r"|(?:after|while|unlike) (?:the others|everyone else).*|the whole time|please|here)\b"
)
_SECONDS = re.compile(
    r"\b(?:at|around|after) (?:about )?(?:(\d+):(\d\d(?:\.\d+)?)|(\d+(?:\.\d+)?) ?(?:s|secs?|seconds?))\b"
)
_START = re.compile(r"\b(?:(?:at|in|near) the (?:very )?(?:start|beginning)|at first|initially)\b")
_END = re.compile(r"\b(?:(?:at|in|near|by|towards?) the (?:very )?end(?! of)|finally)\b")

RANKS = ("first", "second", "third", "fourth", "fifth")
_MOST = r"(?:(?:the )?(?:furthest|farthest|further|farther|most|far|immediately|directly|just|right) )?"
_SIDE = r"(left|right)(?:[- ]hand)?(?: side)?"
_LEAVES = r"(?:leav\w+|exit\w*|disappear\w*|go(?:es|ing)? out|(?:walk|run|rid|driv|mov)\w+ (?:out|off))"
_LEAVES += r"(?: (?:the )?(?:picture|frame|scene|shot|view|room))?"
_COMES = r"(?:arriv\w+|appear\w*|enter\w*|(?:com\w+|came|walk\w*|run\w*|rid\w+) in(?:to view)?|shows? up)"
_RANK = rf"({'|'.join(RANKS)}|last)"
_CAMERA = r"(?:the camera|the viewer|us|me)\b"
_GOES = r"(?:walk|mov|go|went|run|ran|rid|rode|cycl|driv|cross|head|travel)\w*(?: across)?"

# Ties to someone else, each followed by the words for them.
_RELATIONS = {
    "between": r"(?:in )?between",
    "left of": r"(?:(?:to|on|at) the )?left(?: side)? of",
    "right of": r"(?:(?:to|on|at) the )?right(?: side)? of",
    "behind": r"behind",
    "in front of": r"in front of|ahead of",
    "after": rf"(?:{_COMES} )?(?:just |right )?after",
    "before": rf"(?:{_COMES} )?(?:just |right )?before",
    "follows": r"follow(?:s|ing|ed)?",
    "beside": r"next to|beside|alongside|(?:closest|nearest|close) to|nearest|near|accompan\w+"
    r"|(?:(?:together|along|side by side|(?:hold\w*|shak\w+) hands|talk\w*|chat\w*|speak\w*|interact\w*) )?with"
    r"|(?:talk|speak|chat|listen)\w* to",
}
# In order: the first that fits takes its words away. Groups become the clue's `detail`.
_CLUES = (
    ("leaves nth", rf"(?:the )?{_RANK}(?: \w+)? to {_LEAVES}|{_LEAVES} {_RANK}"),
    ("nth from", rf"(?:the )?{_RANK}(?: \w+)? (?:from|on) the {_SIDE}"),
    ("comes nth", rf"(?:the )?{_RANK}(?: \w+)? to .*|(?:{_COMES} )?(?:the )?{_RANK}(?! (?:row|aid|floor))"),
    ("goes", rf"(?:{_GOES} )?(?:from )?(?:the )?(?:left|right) to (?:the )?(left|right)"),
    ("leaves", rf"{_LEAVES} (?:on|to|at|by) the {_SIDE}"),
    ("comes", rf"(?:{_COMES}|{_GOES}|com\w+|came) (?:from|on(?<=in on)) the {_SIDE}"),
    ("goes", rf"{_GOES} (?:to(?:wards?)? the )?(left|right)(?:wards?)?"),
    ("approaches", rf"(?:(?:{_GOES}|com\w+) (?:towards?|up to|closer to)|approach\w*) {_CAMERA}"),
    ("recedes", rf"{_GOES} away(?: from {_CAMERA})?"),
    ("still", r"(?:(?:stand|sit|stay|keep|remain)\w* still|stationary|(?:does )?not mov\w+|stays? put)(?: while .*)?"),
    ("side", rf"{_MOST}(?:on|to|at) the (?:far |very |extreme )?{_SIDE}(?! (?:hand|arm|wrist|shoulder|leg))"),
    ("side", rf"(?:the )?(left|right)-?most|(?:the )?(?:furthest|farthest|far) (left|right)|(?<=is ){_SIDE}$"),
    ("middle", r"(?:in|at) the (?:middle|cent(?:re|er))"),
    ("near", rf"(?:the )?(?:closest|nearest|closer|nearer)(?: to)?(?: {_CAMERA})?|(?:in front|ahead) of {_CAMERA}"),
    (
        "near",
        r"(?:in|at) (?:the )?(?:front(?: row)?|foreground|lead)(?! of)|lead(?:s|ing)(?: the (?:group|way|pack))?$",
    ),
    ("far", rf"(?:the )?f[au]rthe(?:st|r)(?: away| back)?(?: from {_CAMERA})?"),
    ("far", r"(?:in|at) the (?:back(?: row)?|background|rear|distance)"),
    ("tall", r"(?:the )?tall(?:er|est)(?! \w)"),
    ("short", r"(?:the )?short(?:er|est)(?! \w)"),
)
# With a clue from the tracks, these say nothing more.
_IDLE = re.compile(
    rf"\b(?:is|are|was|were|does|do|did|the|a|an|who|that|and|there|{_ANYONE}|in view|visible|seen|located|positioned"
    r"|st(?:an|oo)d\w*|sit\w*|seated|walk\w*|mov\w+|go(?:es|ing)?|com\w+|rid(?:es|ing)|cycl(?:es|ing)|just|directly|most"
    r"|this|he|she|they|it|closely|right|immediately|to|at|with|by|on|from)\b|[,@\d]"
)
_TELLING = re.compile(
    r"^(?:is|was) (?:the|an?) |\b(?:wear\w*|wore|dressed|in|has|have|with|without|hold\w*|carr\w+|push\w*|cross\w*"
    r"|cut\w*|overt\w+|crash\w*|colli\w+|wav\w+|smil\w+|point\w*|crouch\w*|kneel\w*|bend\w*|l(?:ying|ies)|run\w*)\b"
)


@dataclass(frozen=True)
class Clue:
    kind: str
    detail: tuple[str, ...] = ()
    # Those whom a relation is to.
    others: tuple["Wanted", ...] = ()


@dataclass(frozen=True)
class Wanted:
    """Someone described. `looks` is the rest of the question, such as "wears a hat"."""

    looks: str
    kinds: frozenset[Kind] | None = None
    clues: tuple[Clue, ...] = ()
    # Seconds; negative for the clip's end.
    time: float | None = None
    # Those meant, where the words are a name or an id.
    known: tuple[Actor, ...] = ()


def mentioned(question: str, actors: Sequence[Actor]) -> tuple[str, list[tuple[Actor, ...]]]:
    """The question with @0, @1, … for each name or id in it, and the tracks that each stands for."""
    tracks: dict[str, list[Actor]] = {}
    for actor in actors:
        for word in filter(None, (actor.id, actor.name)):
            tracks.setdefault(word.lower(), []).append(actor)
    spellings = {actor.name for actor in actors}
    found: list[tuple[Actor, ...]] = []

    def stand_in(match: re.Match[str]) -> str:
        # With someone named Red or Mark, "a red coat" and "a mark" are still just words.
        after_article = re.search(r"\b(?:an?|the|in|wears|wearing|his|her) $", match.string[: match.start()], re.I)
        if (after_article and match[0] not in spellings) or match[0].lower() not in tracks:
            return match[0]
        found.append(tuple(tracks[match[0].lower()]))
        return f"@{len(found) - 1}"

    given = [word for actor in actors for word in (actor.id, actor.name) if word]
    return name_pattern(given, re.I).sub(stand_in, question.replace("@", " ")), found


def read_who(question: str, actors: Sequence[Actor]) -> Wanted | None:
    """None if the question does not ask who."""
    text, known = mentioned(question, actors)
    text = " ".join(_OF_THE_CLIP.sub("", text.lower().replace("’", "'").replace("n't", " not")).split())
    text, time = _take_time(text)
    text = re.sub(f"^{_PREAMBLE}", "", text.strip(" ,.?!\"'“”¿"))
    for pattern, predicate in _ASKS_WHO:
        if match := re.fullmatch(pattern, text):
            return _described(match.expand(predicate).strip(" ,:"), known, time)
    return None


def _take_time(text: str) -> tuple[str, float | None]:
    if match := _SECONDS.search(text):
        return _without(text, match), float(match[3]) if match[3] else 60 * float(match[1]) + float(match[2])
    for pattern, time in ((_START, 0.0), (_END, -1.0)):
        if match := pattern.search(text):
            return _without(text, match), time
    return text, None


def _described(text: str, known: Sequence[tuple[Actor, ...]], time: float | None) -> Wanted:
    if match := re.fullmatch(r"(?:is|was) @(\d+)", text):
        return Wanted("", known=known[int(match[1])], time=time)
    text = re.sub(r"(?:to|on|at) (@\d+)'s (left|right)", r"\2 of \1", text)
    text = re.sub(r"^(?:is|was) driving |^dr(?:ives|ove) (?=the |an? )", "is ", text)
    text, relation = _take_relation(text, known, time)
    clues = [relation] if relation else []
    for kind, pattern in _CLUES:
        if match := re.search(rf"\b(?:{pattern})(?!\w)", text):
            clues.append(Clue(kind, tuple(filter(None, match.groups()))))
            text = _without(text, match)
    subject = _SUBJECT.match(re.sub(r"^(?:is|was|are) ", "", text))
    kinds = next((kinds for nouns, kinds in _NOUNS.items() if subject and re.fullmatch(nouns, subject[1])), None)
    # A noun that the tracks have settled, as they have "cyclist" but not "woman", needs no second look.
    rest = re.sub(r"\b(?:pedestrian|cyclist|motorcyclist|rider|vehicle|car|bus|truck|train|tram)\b", "", text)
    idle = not _IDLE.sub("", rest).strip() and (clues or time is not None or not re.search(r"ing\b|[^ia]s\b", rest))
    # Beside a clue, words such as "takes a turn" would only add the model's noise.
    idle = idle or (clues and not _TELLING.search(rest))
    if not kinds and re.match(r"(?:is )?(?:walking|walks|on foot)", text):
        kinds = frozenset({"pedestrian"})
    text = re.sub(r"(?: (?:who|that|is|and|the))+$", "", text)
    return Wanted("" if idle else text, kinds, tuple(clues), time)


def _take_relation(text: str, known: Sequence[tuple[Actor, ...]], time: float | None) -> tuple[str, Clue | None]:
    for kind, words in _RELATIONS.items():
        for match in re.finditer(rf"\b(?:{words}) (?=(.+))", text):
            one_of = re.sub(r"\btwo (\w*)men\b", r"\1man", match[1])
            parts = re.sub(r"\btwo (\w+?)s?\b", r"\1", one_of).split(" and ", 1) if kind == "between" else [match[1]]
            if all(part.startswith("@") or _SUBJECT.match(part) for part in parts):
                others = (_described("is " + re.sub(r"^(@\d+).*", r"\1", part), known, time) for part in parts)
                return text[: match.start()].strip(), Clue(kind, others=tuple(others))
    # "Who is Ada talking to?" and "Who hugs Ada?" are about whoever is with her.
    if name := re.search(r"@(\d+)", text):
        turned = {"behind": "in front of", "in front of": "behind"}
        kind = next((other for words, other in turned.items() if text.endswith(words)), "beside")
        return "", Clue(kind, others=(Wanted("", known=known[int(name[1])]),))
    return text, None


def _without(text: str, match: re.Match[str]) -> str:
    return " ".join(f"{text[: match.start()]} {text[match.end() :]}".split())
