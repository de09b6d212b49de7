"""The words for actors and events. They never state speed, distance, intent, blame or injury."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence

from num2words import num2words

from roadscribe.core.scene.actors import PEOPLE, Actor
from roadscribe.core.scene.happenings import Event


def noun(actor: Actor, *, on_road: bool = True) -> str:
    return actor.subtype or ("person" if actor.kind == "pedestrian" and not on_road else actor.kind)


def actor_phrase(actor: Actor, *, on_road: bool = True, introduced: Container[str] = ()) -> str:
    """ "a white car" or "Ada, a cyclist in red,"; once her name is `introduced`, "the cyclist in red"."""
    word, shade = noun(actor, on_road=on_road), actor.shade if actor.name else actor.colour
    worn = f"{shade} clothes" if shade in ("dark", "light") else shade
    if shade:
        word = f"{word} in {worn}" if actor.kind in PEOPLE else f"{shade} {word}"
    if not actor.name:
        return _with_article(word)
    if actor.name in introduced:
        return f"the {word}"
    if actor.kind == "pedestrian" and (shade or word == "person"):
        return f"{actor.name}, in {_with_article(shade)} top," if shade else actor.name
    if noun(actor) in actor.name.lower().split():  # Not "our van, a white van".
        return f"{actor.name}, in {worn}," if shade else actor.name
    return f"{actor.name}, {_with_article(word)},"


def event_clause(event: Event, *, with_us: bool, introduced: Container[str] = ()) -> str:
    """Without `with_us`, the camera is not a road user."""
    who = actor_phrase(event.actor, introduced=introduced) if event.actor else "something"
    side = event.side if event.side in ("left", "right") else None
    from_side = f" from the {side}" if side else ""
    on_side = f" on our {side}" if side else ""
    near = "directly in front of us" if event.very_close else "ahead of us"
    other = actor_phrase(event.other, introduced=introduced) if event.other else None
    both = other and (
        f"two {_plural(who.split(maxsplit=1)[1])}" if other == who and " in " not in who else f"{who} and {other}"
    )
    if not with_us and not both:
        where = f" on the {side}" if side else ""
        return f"{who} crosses{from_side}" if event.kind == "crosses" else f"{who} is on the road{where}"
    clauses = {
        "crosses": f"{who} crosses{from_side}, {near}",
        "cuts_in": f"{who} cuts in{from_side}" + (f", {near}" if event.very_close else ""),
        "closes_fast": f"we close in fast on {who} ahead" + (f" on the {side}" if side else ""),
        "oncoming": f"{who} comes toward us in our path",
        "passes_close": f"{who} passes close{on_side or ' to us'}",
        "overtakes": f"{who} overtakes us" + (f" on the {side}" if side else ""),
        "brakes": "we brake hard",
        "swerves": "we swerve" + (f" to the {side}" if side else ""),
        "converge": f"{both} converge",
        "possible_collision": f"{who} comes very close to us{from_side}" if event.actor else "the camera jolts hard",
        "on_road": f"{who} is on the road {near}" + (f", on the {side}" if side else ""),
    }
    return clauses["converge" if both else event.kind]


def crowd_clause(actors: Sequence[Actor], *, on_road: bool) -> str:
    """ "several cars and a bus are". Exact counts are kept for a few people, whose tracks are the surest."""
    counts = Counter(noun(actor, on_road=on_road) for actor in actors).most_common(3)
    groups = [
        _with_article(word)
        if count == 1
        else f"{num2words(count) if count < 4 and not on_road else 'several'} {_plural(word)}"
        for word, count in counts
    ]
    groups = [group.removeprefix("several ") if on_road else group for group in groups]
    listed = " and ".join(filter(None, [", ".join(groups[:-1]), groups[-1]]))
    return f"{listed} {'is' if len(actors) == 1 else 'are'}"


def name_pattern(names: Iterable[str], flags: int = 0) -> re.Pattern[str]:
    """Finds any of the names as whole words, "Ada Mae" before "Ada"."""
    alternatives = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<!\w)(?:{alternatives})(?!\w)", flags)


def sentence(clause: str, name: str | None = None) -> str:
    """A name that opens it keeps the user's spelling."""
    clause = clause.replace(",,", ",").rstrip(",")
    return f"{clause}." if name and clause.startswith(name) else f"{clause[0].upper()}{clause[1:]}."


def _with_article(words: str) -> str:
    return f"{'an' if words[0] in 'aeiou' else 'a'} {words}"


def _plural(word: str) -> str:
    return {"person": "people", "bus": "buses", "sheep": "sheep"}.get(word, word + "s")
