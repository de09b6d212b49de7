"""Answering "who" by scoring each actor. The model never sees a name, so it cannot force one on a stranger."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import exp, prod
from statistics import fmean

from roadscribe.core.asking.answers import Answer
from roadscribe.core.asking.likeness import best_seen, likeness
from roadscribe.core.asking.looks import Looks
from roadscribe.core.asking.placing import Placing
from roadscribe.core.asking.wording import Clue, Wanted
from roadscribe.core.errors import SceneError
from roadscribe.core.progress import Work
from roadscribe.core.scene.actors import NOBODY, PEOPLE, UNIDENTIFIED, Actor, area, by_person
from roadscribe.core.scene.facts import clock
from roadscribe.core.scene.phrases import event_clause
from roadscribe.core.scene.scene import Scene
from roadscribe.core.tone.claims import claims_in, mentions_in

# Someone under this share of the tallest one's height is part of the background, and a briefer track is a flicker.
MIN_HEIGHT_SHARE, MIN_SECONDS = 0.2, 0.55
# The log-odds of "yes" below which even the likeliest is no fit. Whoever describes someone at length has
# probably seen them, while the model doubts every detail.
FITS_FROM, LONG_FITS_FROM, LONG_WORDS = 0.05, -0.5, 6
# A wrong name is worse than none, so a name must be this many times likelier than any stranger.
NAME_MARGIN = 1.3
MIN_RIVAL, MIN_FIT = 0.05, 0.02
MAX_CANDIDATES = 500
# No model is asked when the tracks find nobody; they miss some road users.
TRACKS_CONFIDENCE = 0.7

# The score of each actor who may fit, and how sure it is that somebody does, or else that nobody does.
Scores = tuple[dict[str, float], float]


def by_scoring(scene: Scene, wanted: Wanted, looks: Looks, *, among: Sequence[Actor] | None = None) -> Work[Answer]:
    scores, sureness = yield from _scores(scene, wanted, looks, among)
    if not scores:
        return Answer(NOBODY, None, round(sureness, 2), method="scoring")
    fitting = [actor for actor in scene.actors if actor.id in scores]
    # Where the tracks alone decide, a near tie is no doubt about who is who.
    margin = NAME_MARGIN if wanted.looks else 1
    best = max(fitting, key=lambda actor: scores[actor.id] / (margin if actor.name else 1))
    share = scores[best.id] / sum(max(scores[track.id] for track in tracks) for tracks in by_person(fitting))
    (sighting,) = best_seen(scene, best, _moment(scene, wanted))
    return Answer(best.name or UNIDENTIFIED, best, max(0.01, round(share * sureness, 2)), sighting.time, "scoring")


def _scores(scene: Scene, wanted: Wanted, looks: Looks, among: Sequence[Actor] | None = None) -> Work[Scores]:
    if wanted.known:
        return {actor.id: 1.0 for actor in wanted.known}, 1.0
    time = _moment(scene, wanted)
    if among is None and (doers := _from_events(scene, wanted)) is not None:
        return doers, max(doers.values(), default=TRACKS_CONFIDENCE)
    if re.search(r"\bcross(?:es|ed|ing)?(?: the (?:road|street))?$", wanted.looks) and not wanted.clues:
        wanted = replace(wanted, looks="", clues=(Clue("crosses"),))
    related: list[list[Actor]] = []
    for clue in wanted.clues:
        for other in clue.others:
            found, _ = yield from _scores(scene, other, looks)
            if not found:
                return {}, 0.5
            ranked = by_person(scene.actor(actor_id) for actor_id in sorted(found, key=lambda one: -found[one]))
            related += ranked[: 2 if clue.kind == "between" and len(clue.others) == 1 else 1]
    taken = {track.id for tracks in related for track in tracks}
    candidates = [actor for actor in _candidates(scene, wanted, time, among) if actor.id not in taken]
    scores, sureness = {actor.id: 1.0 for actor in candidates}, 1.0
    if wanted.looks and candidates:
        seen = yield from likeness(looks, scene, candidates, wanted.looks, time)
        least = LONG_FITS_FROM if len(wanted.looks.split()) >= LONG_WORDS else FITS_FROM
        sureness = 1 / (1 + exp(2 * (least - seen.fits)))
        if sureness < 0.5 and not among and (seen.fits < -1 or not (wanted.clues or time is not None)):
            return {}, 1 - sureness
        scores = {actor_id: exp(value - max(seen.evidence.values())) for actor_id, value in seen.evidence.items()}
    # "The woman on the left" is the leftmost of the women.
    rivals = [actor for actor in candidates if scores.get(actor.id, 0) > MIN_RIVAL]
    placing, longest = Placing(scene.clip, rivals, time), max(map(_seconds, rivals), default=1)
    for actor in rivals:
        scores[actor.id] *= prod(placing.fit(actor, clue, related if clue.others else ()) for clue in wanted.clues)
        scores[actor.id] *= (_seconds(actor) / longest) ** 0.15
    fits = {actor.id: scores[actor.id] for actor in rivals if scores[actor.id] > 0}
    return (fits, sureness) if max(fits.values(), default=0) >= MIN_FIT else ({}, TRACKS_CONFIDENCE)


def _candidates(scene: Scene, wanted: Wanted, time: float | None, among: Sequence[Actor] | None) -> list[Actor]:
    """The most on screen first. Having a name keeps someone small from being left out."""
    actors = [actor for actor in among or scene.actors if time is None or actor.box_at(time)]
    fitting = [actor for actor in actors if actor.kind in (wanted.kinds or PEOPLE)]
    if not wanted.kinds and not wanted.looks and not any(actor.kind in PEOPLE for actor in scene.actors):
        fitting = actors  # In traffic, "who is on the left" means a vehicle.
    heights = {actor.id: max(one.box[3] - one.box[1] for one in actor.track) for actor in fitting}
    least_height = MIN_HEIGHT_SHARE * max(heights.values(), default=0)
    least_seconds = min(MIN_SECONDS, max(map(_seconds, scene.actors), default=0) / 2)
    kept = (a for a in fitting if a.name or (heights[a.id] >= least_height and _seconds(a) >= least_seconds))
    return sorted(kept, key=lambda actor: -fmean(area(one.box) for one in actor.track) * _seconds(actor))[
        :MAX_CANDIDATES
    ]


def _from_events(scene: Scene, wanted: Wanted) -> dict[str, float] | None:
    """Those who make the manoeuvre asked about; None if the events cannot settle the question."""
    asked = {
        mention.claim.name
        for mention in mentions_in(re.sub(r"\b(arms|legs) cross|cross\w* \w+ (arms|legs)", "", wanted.looks))
    }
    asked &= {"cross", "cut_in", "overtake", "oncoming", "converge", "crash", "escape"}
    doers: dict[str, float] = {}
    for rank, event in enumerate(scene.events if asked else ()):
        done = claims_in(event_clause(event, with_us=scene.camera == "moving"))
        done |= {"crash"} if event.possible_collision or event.kind == "possible_collision" else set()
        done |= {"escape"} if event.very_close or event.kind == "passes_close" else set()
        sides = {side for clue in wanted.clues if clue.kind in ("side", "comes") for side in clue.detail}
        for actor in (event.actor, event.other) if asked & done and sides <= {event.side} else ():
            if actor and (not wanted.kinds or actor.kind in wanted.kinds):
                doers.setdefault(actor.id, event.confidence * 0.5**rank)
    return doers if doers or asked - {"cross", "oncoming"} else None


def _moment(scene: Scene, wanted: Wanted) -> float | None:
    time, length = wanted.time, scene.clip.duration
    if time is not None and time > length:
        raise SceneError(f"The question asks about {clock(time)}, but the clip ends at {clock(length)}.")
    if time is None or time > 0:
        return time
    # "At the start" and "at the end" are just inside the time in which anyone is seen.
    tracks = [actor for actor in scene.actors if actor.kind in (wanted.kinds or PEOPLE)] or scene.actors
    first, last = min((a.start for a in tracks), default=0), max((a.end for a in tracks), default=0)
    return min(first + 0.1, last) if time == 0 else last - min(0.4, (last - first) / 10)


def _seconds(actor: Actor) -> float:
    return actor.end - actor.start + 0.04
