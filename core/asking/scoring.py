"""Answering "who" by scoring each actor. The model never sees a name, so it cannot force one on a stranger."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import exp, log
from statistics import fmean

from roadscribe.core.asking.answers import STAGE, Answer
from roadscribe.core.asking.checks import checks_for
from roadscribe.core.asking.looks import Looks
from roadscribe.core.asking.placing import Placing
from roadscribe.core.asking.wording import Clue, Wanted
from roadscribe.core.errors import SceneError
from roadscribe.core.grounding.crops import clearest
from roadscribe.core.progress import Progress, Work
from roadscribe.core.scene.actors import NOBODY, PEOPLE, UNIDENTIFIED, Actor, Presence, Sighting, area, by_person
from roadscribe.core.scene.facts import clock
from roadscribe.core.scene.phrases import event_clause, noun
from roadscribe.core.scene.scene import Scene
from roadscribe.core.tone.claims import mentions_in

# Each crop costs the vision model one look.
MAX_CROPS, MAX_CROPS_AN_ACTOR = 24, 2
# Someone under this share of the tallest one's height is part of the background.
MIN_HEIGHT_SHARE = 0.2
# The log-odds of "yes" below which the best candidate is no fit, and how sharply the best is preferred.
FITS_FROM, SHARPNESS = 0.0, 2.0
MIN_TRACK_FIT = 0.02
YES_OR_NO = {"yes": ["yes"], "no": ["no"]}


def by_scoring(scene: Scene, wanted: Wanted, looks: Looks, *, among: Sequence[Actor] | None = None) -> Work[Answer]:
    scores, sureness = yield from _scores(scene, wanted, looks, among)
    if not scores:
        return Answer(NOBODY, None, round(sureness, 2), method="scoring")
    people = by_person(actor for actor in scene.actors if actor.id in scores)
    best = scene.actor(max(scores, key=scores.__getitem__))
    share = scores[best.id] / sum(max(scores[track.id] for track in tracks) for tracks in people)
    time = _sightings(scene, best, _moment(scene, wanted), 1)[0].time
    return Answer(best.name or UNIDENTIFIED, best, round(share * sureness, 2), time, "scoring")


def odds_of(looks: Looks, scene: Scene, actors: Sequence[Actor], wanted: Wanted) -> Work[dict[str, float]]:
    """For each actor, the log-odds that they look as described."""
    count = max(1, min(MAX_CROPS_AN_ACTOR, MAX_CROPS // len(actors)))
    shown = [(actor, one) for actor in actors for one in _sightings(scene, actor, _moment(scene, wanted), count)]
    viewings = yield from looks.at_crops(scene.clip, [one for _, one in shown])
    odds: dict[str, list[float]] = {actor.id: [] for actor in actors}
    for number, ((actor, _), viewing) in enumerate(zip(shown, viewings, strict=True)):
        yield Progress(STAGE, number / len(shown))
        each = []
        for check in checks_for(wanted.looks, "person" if actor.kind in PEOPLE else noun(actor)):
            yes = min(max(viewing.choose(check.question, YES_OR_NO)["yes"], 1e-4), 1 - 1e-4)
            each.append(1 - yes if check.negated else yes)
        odds[actor.id].append(log(min(each) / (1 - min(each))))
    return {actor_id: fmean([max(values), fmean(values)]) for actor_id, values in odds.items()}


def _scores(
    scene: Scene, wanted: Wanted, looks: Looks, among: Sequence[Actor] | None = None
) -> Work[tuple[dict[str, float], float]]:
    """The score of each actor who may fit, and how sure it is that somebody does, or that nobody does."""
    if wanted.known:
        return {actor.id: 1.0 for actor in wanted.known}, 1.0
    time = _moment(scene, wanted)
    if (doers := _from_events(scene, wanted)) is not None:
        return doers, max(doers.values(), default=0.7)
    if re.search(r"\bcross(?:es|ed|ing)?(?: the (?:road|street))?$", wanted.looks) and not wanted.clues:
        wanted = replace(wanted, looks="", clues=(Clue("crosses"),))
    related: list[list[Actor]] = []
    for other in (other for clue in wanted.clues for other in clue.others):
        found, _ = yield from _scores(scene, other, looks)
        if not found:
            return {}, 0.6
        several = len(wanted.clues[0].others) == 1 and wanted.clues[0].kind == "between"
        ranked = [scene.actor(actor_id) for actor_id in sorted(found, key=lambda actor_id: -found[actor_id])]
        related += by_person(ranked)[: 2 if several else 1]
    taken = {track.id for tracks in related for track in tracks}
    candidates = [actor for actor in _candidates(scene, wanted, time, among) if actor.id not in taken]
    odds, sureness = dict.fromkeys((actor.id for actor in candidates), 0.0), 1.0
    if wanted.looks and candidates:
        odds = yield from odds_of(looks, scene, candidates[:MAX_CROPS], wanted)
        sureness = 1 / (1 + exp(SHARPNESS * (FITS_FROM - max(odds.values()))))
        if sureness < 0.5 and not (wanted.clues or among or time is not None):
            return {}, 1 - sureness
    scores = {actor_id: exp(SHARPNESS * (value - max(odds.values()))) for actor_id, value in odds.items()}
    # "The woman on the left" is the leftmost of the women.
    rivals = [actor for actor in candidates if scores.get(actor.id, 0) > 0.05]
    placing, longest = Placing(scene.clip, rivals, time), max(map(_seconds, rivals), default=1)
    fits = {}
    for actor in rivals:
        each = [placing.fit(actor, clue, related if clue.others else ()) for clue in wanted.clues]
        if min(each, default=1) > 0:
            fits[actor.id] = exp(sum(map(log, each))) * scores[actor.id] * (_seconds(actor) / longest) ** 0.15
    if max(fits.values(), default=0) < MIN_TRACK_FIT:
        return {}, 0.7
    return fits, sureness


def _candidates(scene: Scene, wanted: Wanted, time: float | None, among: Sequence[Actor] | None) -> list[Actor]:
    """The most on screen first. Having a name is no help, but it keeps someone small from being left out."""
    actors = [actor for actor in among or scene.actors if time is None or actor.box_at(time)]
    fitting = [actor for actor in actors if actor.kind in (wanted.kinds or PEOPLE)]
    if not wanted.kinds and not wanted.looks and not any(actor.kind in PEOPLE for actor in scene.actors):
        fitting = actors  # In traffic, "who is on the left" means a vehicle.
    heights = {actor.id: max(one.box[3] - one.box[1] for one in actor.track) for actor in fitting}
    large = (a for a in fitting if a.name or heights[a.id] >= MIN_HEIGHT_SHARE * max(heights.values()))
    return sorted(large, key=lambda a: (not a.name, -fmean(area(one.box) for one in a.track) * _seconds(a) ** 0.5))


def _from_events(scene: Scene, wanted: Wanted) -> dict[str, float] | None:
    """Those who make the manoeuvre asked about; None if the question is about no manoeuvre."""
    asked = {m.claim.name for m in mentions_in(wanted.looks) if m.claim.group in ("actions", "harm")}
    asked &= {"cross", "cut_in", "overtake", "oncoming", "converge", "crash", "escape"}
    doers: dict[str, float] = {}
    for rank, event in enumerate(scene.events if asked else ()):
        clause = event_clause(event, with_us=scene.camera == "moving")
        done = {mention.claim.name for mention in mentions_in(clause)}
        done |= {"crash"} if event.possible_collision or event.kind == "possible_collision" else set()
        done |= {"escape"} if event.very_close or event.kind == "passes_close" else set()
        for actor in (event.actor, event.other) if asked & done else ():
            if actor and (not wanted.kinds or actor.kind in wanted.kinds):
                doers.setdefault(actor.id, event.confidence * 0.5**rank)
    return doers if doers or asked - {"cross", "oncoming"} else None


def _moment(scene: Scene, wanted: Wanted) -> float | None:
    if wanted.time is None:
        return None
    if wanted.time > scene.clip.duration:
        raise SceneError(
            f"The question asks about {clock(wanted.time)}, but the clip ends at {clock(scene.clip.duration)}."
        )
    # "At the start" and "at the end" are the first and last times that anyone is seen.
    tracks = [actor for actor in scene.actors if actor.kind in (wanted.kinds or PEOPLE)] or scene.actors
    if wanted.time > 0 or not tracks:
        return abs(wanted.time)
    return min(a.start for a in tracks) + 0.1 if wanted.time == 0 else max(a.end for a in tracks) - 0.1


def _sightings(scene: Scene, actor: Actor, time: float | None, count: int) -> list[Sighting]:
    if time is not None:
        return [min(actor.track, key=lambda one: abs(one.time - time))]
    near = (other for other in scene.actors if other.start <= actor.end and other.end >= actor.start)
    return clearest(actor, scene.clip, Presence(near), count)


def _seconds(actor: Actor) -> float:
    return actor.end - actor.start + 0.1
