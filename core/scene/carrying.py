"""Carries what the user said about one part of a recording over to another part, which has been analysed afresh."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from roadscribe.core.errors import SceneError
from roadscribe.core.scene.actors import Actor, overlap
from roadscribe.core.scene.facts import Fact, clock, split_clock
from roadscribe.core.scene.sheet import event_key

if TYPE_CHECKING:
    from roadscribe.core.scene.scene import Scene

# A wrong name is worse than none, so nearly all of two tracks' shared time must be spent in the same box.
SAME_BOX, SAME_SHARE, MIN_SIGHTINGS = 0.5, 0.9, 2
SAME_EVENT_SECONDS = 1.0


def carried(earlier: "Scene", scene: "Scene") -> "Scene":
    shift = earlier.clip.offset - scene.clip.offset
    pairs = list(_same_actors(earlier, scene, shift))
    for old, new in pairs:
        scene = scene.rename(new.id, old.name) if old.name else scene
    keys = {f"{topic} {old.id}": f"{topic} {new.id}" for old, new in pairs for topic in ("actor", "damage")}
    ids = {(None, None), *((old.id, new.id) for old, new in pairs)}
    for event in earlier.events:
        for again in reversed(scene.events):
            same_actor = (event.actor and event.actor.id, again.actor and again.actor.id) in ids
            if same_actor and abs(event.peak + shift - again.peak) <= SAME_EVENT_SECONDS:
                keys[event_key(event)] = event_key(again)

    def key_now(key: str) -> str:
        """Empty where the fact's actor or event is not found again."""
        if not key.startswith(("event ", "actor ", "damage ")):
            return key
        return next((new + key[len(old) :] for old, new in keys.items() if f"{key} ".startswith(f"{old} ")), "")

    for key in earlier.dropped:
        with suppress(SceneError):
            scene = scene.drop(key_now(key))
    for fact in (fact for fact in earlier.facts if fact.source == "user" and fact.key != "role"):
        text = _retimed(fact, earlier.clip.duration, shift, scene.clip.duration)
        if any(own.key == key_now(fact.key) and own.source != "user" for own in scene.facts):
            scene = scene.correct(key_now(fact.key), text)
        elif fact.time is None or 0 <= fact.time + shift <= scene.clip.duration:
            scene = scene.add(text)
    return scene.with_details(place=earlier.place, date=earlier.date, role=earlier.role)


def _same_actors(earlier: "Scene", scene: "Scene", shift: float) -> Iterator[tuple[Actor, Actor]]:
    for new in scene.actors:
        shared = [one for one in new.track if 0 <= one.time - shift <= earlier.clip.duration]
        for old in earlier.actors:
            if old.id[0] == new.id[0] and old.start + shift <= new.end and new.start <= old.end + shift:
                alike = sum(
                    overlap(box, one.box) >= SAME_BOX for one in shared if (box := old.box_at(one.time - shift))
                )
                if alike >= max(MIN_SIGHTINGS, SAME_SHARE * len(shared)):
                    yield old, new
                    break


def _retimed(fact: Fact, was_long: float, shift: float, is_long: float) -> str:
    stated, rest = split_clock(fact.text, was_long)
    if stated is None:
        return fact.text
    time = shift + (fact.time if fact.time is not None and int(fact.time) == stated else stated)
    return f"At {clock(time)} {rest}" if 0 <= time <= is_long else rest[:1].upper() + rest[1:]
