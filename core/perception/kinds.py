"""What kind of road user a whole track is."""

from collections import Counter
from collections.abc import Sequence

from roadscribe.core.perception.road_users import ANIMALS, BIKES, Seen
from roadscribe.core.scene.actors import Kind

# The bonnet hides a near rider's bike, so it need only show in this share of the sightings.
RIDING_SHARE = 0.15
# The detector calls many a van, wall or lorry a train; a real one is called so nearly always.
TRAIN_SHARE = 0.8
MOTOR_KINDS: dict[str, Kind] = {"car": "car", "truck": "truck", "bus": "bus"}


def kind_of(track: Sequence[Seen]) -> tuple[Kind, str | None]:
    """The kind, and an animal's species. Large, sure sightings count for most."""
    votes: Counter[str] = Counter()
    bikes: Counter[str] = Counter()
    for one in track:
        size = (one.box[3] - one.box[1]) ** 0.5
        votes[one.label] += round(100 * size * one.confidence**2)
        if bike := one.label if one.label in BIKES else one.bike:
            bikes[bike] += round(100 * size * (one.bike_confidence or one.confidence) ** 2)
    label, weight = votes.most_common(1)[0]
    if label in ANIMALS:
        return "animal", label if weight > 0.7 * votes.total() else None
    if label == "train" and weight > TRAIN_SHARE * votes.total():
        return "train", None
    if label == "train" or label in MOTOR_KINDS:
        return MOTOR_KINDS[max(MOTOR_KINDS, key=lambda name: votes[name])], None
    if bikes.total() < RIDING_SHARE * votes.total():
        return "pedestrian", None
    return "cyclist" if bikes["bicycle"] > bikes["motorcycle"] else "motorcyclist", None
