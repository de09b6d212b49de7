"""Mending the tracker's mistakes: two tracks of one road user, or one track of two."""

from dataclasses import replace
from heapq import merge

from roadscribe.core.errors import SceneError
from roadscribe.core.scene.actors import Actor, Sighting, covered

# A duplicate track has most of its box inside the other's.
SAME_PLACE = 0.5


def joined(kept: Actor, gone: Actor) -> Actor:
    """One actor with both tracks. Where they disagree, `kept` holds."""
    pair = f"{kept.id} and {gone.id}"
    if kept.id == gone.id:
        raise SceneError(f"{kept.id} cannot be merged with itself; choose two different tracks.")
    if kept.id[0] != gone.id[0]:
        raise SceneError(f"{pair} cannot be merged: people, vehicles and animals merge only with their own sort.")
    if kept.name and gone.name and kept.name != gone.name:
        raise SceneError(f"{pair} have different names; clear one of them before merging.")
    if seen_apart(kept, gone):
        raise SceneError(f"{pair} are in view together in different places, so they cannot be merged.")
    name = kept.name or gone.name
    return replace(
        kept,
        track=_in_order(kept.track, [one for one in gone.track if not kept.box_at(one.time)]),
        faces=_in_order(kept.faces, [one for one in gone.faces if not kept.face_at(one.time)]),
        colour=kept.colour or gone.colour,
        clothes=tuple(sorted(kept.clothes + gone.clothes)),
        damaged=kept.damaged or gone.damaged,
        name=name,
        suggestions=() if name else tuple(dict.fromkeys(kept.suggestions + gone.suggestions)),
    )


def parted(actor: Actor, seconds: float, new_id: str) -> tuple[Actor, Actor]:
    """The part before that time, which keeps the id and the name, and the rest."""
    if not actor.start < seconds <= actor.end:
        raise SceneError(
            f"{actor.id} is in view from {actor.start:.1f} to {actor.end:.1f} s; split it at a time between the two."
        )
    # What the models said of the whole track may be true of either part, so neither keeps it.
    before, after = (
        Actor(
            actor_id,
            actor.kind,
            tuple(one for one in actor.track if (one.time < seconds) == early),
            tuple(one for one in actor.faces if (one.time < seconds) == early),
            subtype=actor.subtype if actor.kind == "animal" else None,
            clothes=tuple(sample for sample in actor.clothes if (sample[0] < seconds) == early),
        )
        for actor_id, early in ((actor.id, True), (new_id, False))
    )
    return replace(before, name=actor.name), after


def seen_apart(first: Actor, second: Actor) -> bool:
    """Whether the two are certainly different road users. One stray sighting proves nothing."""
    pairs = ((one.box, box) for one in second.track if (box := first.box_at(one.time)))
    return sum(max(covered(a, b), covered(b, a)) < SAME_PLACE for a, b in pairs) > 2


def _in_order(first: tuple[Sighting, ...], second: list[Sighting]) -> tuple[Sighting, ...]:
    return tuple(merge(first, second, key=lambda one: one.time))
