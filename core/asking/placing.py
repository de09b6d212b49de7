"""How well each candidate fits a clue about place, movement or order, from 0 to 1. The tracks alone decide."""

from collections.abc import Callable, Sequence
from math import exp, hypot, log
from statistics import fmean

from roadscribe.core.asking.wording import RANKS, Clue
from roadscribe.core.scene.actors import Actor, Box, Presence, by_person, middle, spread
from roadscribe.core.scene.movement import MIN_ACROSS, MIN_GROWTH, movement_of
from roadscribe.core.video.clip import Clip

SAMPLES = 16
# Falling this far short of the best, as a share of the picture, leaves about a third of the score.
TOLERANCE = 0.06


class Placing:
    def __init__(self, clip: Clip, candidates: Sequence[Actor], time: float | None) -> None:
        self._clip, self._candidates, self._time = clip, candidates, time
        self._presence = Presence(candidates)

    def fit(self, actor: Actor, clue: Clue, others: Sequence[Sequence[Actor]] = ()) -> float:
        """`others` holds the tracks of each person that the clue relates to."""
        if clue.kind in ("after", "before"):
            return self._in_turn(actor, others[0], after=clue.kind == "after")
        if others:
            times = self._times([track for tracks in others for track in tracks])
            return fmean(self._related(actor, clue.kind, others, time) for time in times)
        if clue.kind in ("comes nth", "leaves nth"):
            return self._in_order(actor, clue)
        if clue.kind in ("goes", "crosses", "comes", "leaves", "approaches", "recedes", "still"):
            return self._moving(actor, clue)
        return fmean(self._placed(actor, clue, time) for time in self._times([actor]))

    def _times(self, actors: Sequence[Actor]) -> Sequence[float]:
        if self._time is not None:
            return [self._time]
        return spread([one.time for actor in actors for one in actor.track], SAMPLES)

    def _placed(self, actor: Actor, clue: Clue, time: float) -> float:
        if not (box := actor.box_at(time)):
            return 0.0
        boxes = [other for _, other in self._presence.at(time)]
        width, height = self._clip.width, self._clip.height
        sign = -1 if "left" in clue.detail else 1
        if clue.kind == "nth from":
            ordered = sorted(boxes, key=lambda box: -sign * middle(box))
            return float(ordered.index(box) == _index(clue.detail[0], len(ordered)))
        centre = fmean([*(middle(box) for box in boxes), width / 2]) if len(boxes) > 2 else width / 2
        measures: dict[str, Callable[[Box], float]] = {
            "side": lambda box: sign * middle(box) / width,
            "middle": lambda box: -abs(middle(box) - centre) / width,
            "near": self._nearness,
            "far": lambda box: -self._nearness(box),
            "tall": lambda box: -3 * box[1] / height,
            "short": lambda box: 3 * box[1] / height,
        }
        measure = measures[clue.kind]
        score = exp((measure(box) - max(map(measure, boxes))) / TOLERANCE)
        if len(boxes) > 1:
            return score
        # Being the only one in view makes nobody the nearest, or the one on the left.
        there = {"side": sign * (middle(box) - width / 2) > 0, "middle": measure(box) > -0.17}.get(clue.kind)
        return 0.3 if there is None else float(there)

    def _nearness(self, box: Box) -> float:
        return (box[3] + box[3] - box[1]) / 2 / self._clip.height

    def _related(self, actor: Actor, kind: str, others: Sequence[Sequence[Actor]], time: float) -> float:
        anchors = [box for tracks in others for track in tracks if (box := track.box_at(time))]
        if not (box := actor.box_at(time)) or not anchors:
            return 0.0
        if kind == "between":
            ends = [middle(anchor) for anchor in anchors]
            return float(min(ends) < middle(box) < max(ends))
        anchor = anchors[0]
        size = max(1.0, anchor[3] - anchor[1])
        right, nearer = (middle(box) - middle(anchor)) / size, self._nearness(box) - self._nearness(anchor)
        if kind == "follows":
            way = movement_of(others[0][0], self._clip)
            sideways = abs(way.across) > MIN_ACROSS
            holds = right * way.across < 0 if sideways else (nearer > 0) == (way.growth < -MIN_GROWTH)
        else:
            sides = {"left of": right < 0, "right of": right > 0, "behind": nearer < 0, "in front of": nearer > 0}
            holds = sides.get(kind, True)
        depth = log(max(1.0, box[3] - box[1]) / size)
        return holds * exp(-2 * hypot(right, depth * (1.5 if kind == "beside" else 0.5)))

    def _moving(self, actor: Actor, clue: Clue) -> float:
        way, sign = movement_of(actor, self._clip), -1 if "left" in clue.detail else 1
        first, last = (middle(actor.track[end].box) / self._clip.width - 0.5 for end in (0, -1))
        if clue.kind == "still":
            across = [middle(one.box) / self._clip.width for one in actor.track]
            lasts = min(1.0, (actor.end - actor.start) / min(2.0, self._clip.duration / 2))
            return lasts * exp(-(max(across) - min(across)) / (2 * TOLERANCE) - abs(way.growth))
        gone, new = actor.end < self._clip.duration - 0.5, actor.start > 0.3
        amounts = {
            "goes": sign * way.across / MIN_ACROSS,
            "crosses": abs(way.across) / MIN_ACROSS / 3,
            "comes": -sign * way.across / MIN_ACROSS * (sign * first > 0.2) * (3 if new else 0.7),
            "leaves": sign * way.across / MIN_ACROSS * (sign * last > 0.3) * (3 if gone else 0.7),
            "approaches": way.growth / MIN_GROWTH * 2,
            "recedes": -way.growth / MIN_GROWTH * 2,
        }
        return 1 - exp(-(max(0.0, amounts[clue.kind]) ** 2) / 3)

    def _in_order(self, actor: Actor, clue: Clue) -> float:
        leaving = clue.kind == "leaves nth"
        people = sorted(by_person(self._candidates), key=_last_seen if leaving else _first_seen)
        if leaving:  # A track that ends in mid-picture was lost, not gone.
            people = [tracks for tracks in people if any(map(self._ends_at_an_edge, tracks))] or people
        index = _index(clue.detail[0], len(people))
        return float(index < len(people) and any(track is actor for track in people[index]))

    def _ends_at_an_edge(self, actor: Actor) -> bool:
        x1, _, x2, y2 = actor.track[-1].box
        return min(x1, self._clip.width - x2) < 0.08 * self._clip.width or y2 > 0.98 * self._clip.height

    def _in_turn(self, actor: Actor, other: Sequence[Actor], *, after: bool) -> float:
        def wait(tracks: Sequence[Actor]) -> float:
            return (_first_seen(tracks) - _first_seen(other)) * (1 if after else -1)

        queue = sorted((tracks for tracks in by_person(self._candidates) if wait(tracks) > 0), key=wait)
        return next((0.2**turn for turn, tracks in enumerate(queue) if any(one is actor for one in tracks)), 0.0)


def _index(rank: str, count: int) -> int:
    return count - 1 if rank == "last" else RANKS.index(rank)


def _first_seen(tracks: Sequence[Actor]) -> float:
    return min(track.start for track in tracks)


def _last_seen(tracks: Sequence[Actor]) -> float:
    return max(track.end for track in tracks)
