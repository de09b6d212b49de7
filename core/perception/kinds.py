"""What kind of road user a whole track is."""

from collections import Counter
from collections.abc import Sequence

from roadscribe.core.perception.road_users import ANIMALS, BIKES, Seen
from roadscribe.core.scene.actors import Kind

# The bonnet hides a near rider's bike, so it need only show in this share of the sightings,
RIDING_SHARE = 0.2
# and its three surest boxes need only add up to this.
RIDING_EVIDENCE = 0.95
CLOSE_LOOK_WEIGHT = 3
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


def _kind_of_person(track: Sequence[Seen], close_looks: Sequence[Seen]) -> tuple[Kind, str | None]:
    # What follows the nearest moment may be a fall, and a walk back to the bike.
    nearest = max(track, key=lambda one: one.box[3] - one.box[1])
    before = [one for one in track if one.time <= nearest.time]
    upright = before if len(before) >= 5 else list(track)
    looks = [*upright, *list(close_looks) * CLOSE_LOOK_WEIGHT]
    bikes = [bike for one in looks if (bike := _bike(one))]
    surest = sorted((bike[1] for one in (*upright, *close_looks) if (bike := _bike(one))), reverse=True)[:3]
    if len(bikes) < RIDING_SHARE * len(looks) or sum(surest) < RIDING_EVIDENCE:
        return "pedestrian", "person" if len(bikes) >= RIDING_SHARE / 2 * len(looks) or _is_wide(upright) else None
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
