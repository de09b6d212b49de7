"""How well each actor's pictures fit the words of a question."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from statistics import fmean
from typing import Protocol, runtime_checkable

from roadscribe.core.asking.answers import STAGE
from roadscribe.core.asking.checks import Check, checks_for
from roadscribe.core.asking.looks import Looks
from roadscribe.core.asking.prompts import PROMPTS
from roadscribe.core.backends.seams import Viewing
from roadscribe.core.grounding.crops import clearest
from roadscribe.core.progress import Progress, Work
from roadscribe.core.scene.actors import PEOPLE, Actor, Presence, Sighting
from roadscribe.core.scene.phrases import noun
from roadscribe.core.scene.scene import Scene

# Each crop costs the vision model one look.
MAX_CROPS, MAX_CROPS_AN_ACTOR = 24, 3
# A track gets another crop for each stretch of this length.
SECONDS_A_CROP = 1.5
CROPS_CONFIRMED = 3
# In log-odds, how far a model leans to "yes" about what others in the clip have.
YES_BIAS = 0.5


@runtime_checkable
class Weighing(Protocol):
    """A local model's look, which can say how likely it is to give a reply."""

    def likelihood(self, request: str, reply: str) -> float: ...


@dataclass(frozen=True)
class Likeness:
    # By actor, on a logarithmic scale whose differences alone matter.
    evidence: dict[str, float]
    # The log-odds that the likeliest of them fits at all.
    fits: float


def likeness(looks: Looks, scene: Scene, actors: Sequence[Actor], words: str, time: float | None) -> Work[Likeness]:
    """A small model says yes too readily, so it ranks by how likely it is to describe each crop in those words."""
    shown = [(a, one) for a, count in _shares(actors[:MAX_CROPS]) for one in best_seen(scene, a, time, count)]
    viewings = yield from looks.at_crops(scene.clip, [one for _, one in shown])
    rated: list[tuple[float, Actor, Viewing, list[Check]]] = []
    for number, ((actor, _), viewing) in enumerate(zip(shown, viewings, strict=True)):
        yield Progress(STAGE, number / len(shown))
        word = "person" if actor.kind in PEOPLE else noun(actor)
        checks = checks_for(words, word)
        if isinstance(viewing, Weighing) and not looks.vision.large:
            request = PROMPTS["weigh"].format(noun=word)
            rating = sum(viewing.likelihood(request, c.statement) * (-1 if c.negated else 1) for c in checks)
        else:
            rating = _odds_of_yes(viewing, checks)
        rated.append((rating, actor, viewing, checks))
    odds = []
    for _, _, viewing, checks in sorted(rated, key=lambda entry: -entry[0])[:CROPS_CONFIRMED]:
        yield Progress(STAGE, 1.0)
        odds.append(_odds_of_yes(viewing, checks))
    ratings = {actor.id: [rating for rating, other, _, _ in rated if other is actor] for actor, _ in shown}
    return Likeness({actor_id: fmean([max(own), fmean(own)]) for actor_id, own in ratings.items()}, max(odds))


def best_seen(scene: Scene, actor: Actor, time: float | None = None, count: int = 1) -> list[Sighting]:
    if time is not None:
        return [min(actor.track, key=lambda one: abs(one.time - time))]
    near = (other for other in scene.actors if other.start <= actor.end and other.end >= actor.start)
    return clearest(actor, scene.clip, Presence(near), count)


def _shares(actors: Sequence[Actor]) -> list[tuple[Actor, int]]:
    """One crop each, and the rest in turn to those long enough in view."""
    counts, spare = [1] * len(actors), MAX_CROPS - len(actors)
    for turn in range(1, MAX_CROPS_AN_ACTOR):
        for number, actor in enumerate(actors):
            if spare and actor.end - actor.start > turn * SECONDS_A_CROP:
                counts[number], spare = counts[number] + 1, spare - 1
    return list(zip(actors, counts, strict=True))


def _odds_of_yes(viewing: Viewing, checks: Sequence[Check]) -> float:
    """For the check that holds least."""
    answers = {"yes": ["yes"], "no": ["no"]}
    shares = [
        viewing.choose(PROMPTS["check"].format(question=c.question), answers)["no" if c.negated else "yes"]
        for c in checks
    ]
    least = min(max(min(shares), 1e-3), 1 - 1e-3)
    return log(least / (1 - least)) + YES_BIAS * any(check.negated for check in checks)
