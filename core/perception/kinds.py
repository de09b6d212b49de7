"""What kind of road user a whole track is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from roadscribe.core.perception.road_users import ANIMALS, BIKES, Seen
from roadscribe.core.scene.actors import Actor, Kind, area, intersection
from roadscribe.core.scene.course import Course, course_of
from roadscribe.core.scene.motion import Motion
from roadscribe.core.video.clip import Clip

# The bonnet hides a near rider's bike, so it need only show in this share of the sightings,
RIDING_SHARE = 0.2
# and its three surest boxes need only add up to this.
RIDING_EVIDENCE = 0.95
CLOSE_LOOK_WEIGHT = 3
RUNNING_SPEED = 3.2
# Below this share of the votes, a vaguer word is offered: "rider", "vehicle".
CLEAR_SHARE = 0.75
# The detector calls many a van, wall or lorry a train; a real one is called so nearly always.
TRAIN_SHARE = 0.6
MOTOR_KINDS: dict[str, Kind] = {"car": "car", "truck": "truck", "bus": "bus"}


def kind_of(track: Sequence[Seen], close_looks: Sequence[Seen] = ()) -> tuple[Kind, str | None]:
    """The kind, and a truer word where there is one: an animal's species, or a vaguer word in case of doubt."""
    votes: Counter[str] = Counter()
    for one in track:
        votes[one.label] += round(100 * (one.box[3] - one.box[1]) ** 0.5 * one.confidence**2)
    label, weight = votes.most_common(1)[0]
    clear = weight >= CLEAR_SHARE * votes.total()
    if label in ANIMALS:
        return "animal", label if clear else None
    if label == "train" and weight > TRAIN_SHARE * votes.total():
        return "train", None
    if label == "train" or label in MOTOR_KINDS:
        return MOTOR_KINDS[max(MOTOR_KINDS, key=lambda name: votes[name])], None if clear else "vehicle"
    return _kind_of_person(track, close_looks)


def with_hidden_riders(actors: Sequence[Actor], motion: Motion, clip: Clip) -> tuple[Actor, ...]:
    """Of the people in doubt, passengers and those too fast for legs are riders. Actors come in order of time."""
    result: list[Actor] = []
    riders: list[Actor] = []
    for actor in actors:
        if actor.kind == "pedestrian" and actor.subtype == "person":
            riders = [rider for rider in riders if rider.end > actor.start - 1]
            if carrier := next((rider for rider in riders if _emerges_from(actor, rider)), None):
                actor = replace(actor, kind=carrier.kind)
            elif _sideways_speed(course_of(actor, motion, clip)) > RUNNING_SPEED:
                actor = replace(actor, kind="motorcyclist")
        elif actor.kind in ("cyclist", "motorcyclist"):
            riders.append(actor)
        result.append(actor)
    return tuple(result)


def _emerges_from(person: Actor, rider: Actor) -> bool:
    box = person.track[0].box
    boxes = (rider.box_at(person.start - back) for back in (0, 0.2))
    if any(other and intersection(box, other) > max(0.5 * area(box), 0.25 * area(other)) for other in boxes):
        return True
    # Or takes over where the rider's track breaks off, as the bike sinks behind our bonnet.
    last, height = rider.track[-1].box, box[3] - box[1]
    aside = abs(box[0] + box[2] - last[0] - last[2]) / 2
    return 0 < person.start - rider.end < 0.55 and aside < height and 0.7 < height / (last[3] - last[1]) < 1.6


def _sideways_speed(course: Course) -> float:
    """Metres a second, while near enough to measure."""
    near = (course.distance < 8) & ~course.at_edge
    return abs(float(np.median(course.rate(course.drift)[near]))) if near.sum() >= 4 else 0.0


def _kind_of_person(track: Sequence[Seen], close_looks: Sequence[Seen]) -> tuple[Kind, str | None]:
    # What follows the nearest moment may be a fall, and a walk back to the bike.
    nearest = max(track, key=lambda one: one.box[3] - one.box[1])
    before = [one for one in track if one.time <= nearest.time]
    upright = before if len(before) >= 5 else list(track)
    looks = [*upright, *list(close_looks) * CLOSE_LOOK_WEIGHT]
    bikes = [bike for one in looks if (bike := _bike(one))]
    surest = sorted((bike[1] for one in (*upright, *close_looks) if (bike := _bike(one))), reverse=True)[:3]
    if len(bikes) < RIDING_SHARE * len(looks) or sum(surest) < RIDING_EVIDENCE:
        doubt = len(track) < 4 or len(bikes) >= RIDING_SHARE / 2 * len(looks) or _is_wide(upright)
        return "pedestrian", "person" if doubt else None
    pedalled = sum(sure**2 for name, sure in bikes if name == "bicycle") / sum(sure**2 for _, sure in bikes)
    return "cyclist" if pedalled > 0.5 else "motorcyclist", "rider" if max(
        pedalled, 1 - pedalled
    ) < CLEAR_SHARE else None


def _bike(one: Seen) -> tuple[str, float] | None:
    if one.label in BIKES:
        return one.label, one.confidence
    return (one.bike, one.bike_confidence) if one.bike else None


def _is_wide(track: Sequence[Seen]) -> bool:
    """Seated or half hidden, so perhaps not on foot."""
    return sum(one.box[2] - one.box[0] > 0.6 * (one.box[3] - one.box[1]) for one in track) > len(track) / 2
