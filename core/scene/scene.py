"""A scene: everything seen in a clip, and what the user has said about it. Every edit returns a new one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from roadscribe.core.errors import SceneError
from roadscribe.core.scene.actors import Actor, checked_name
from roadscribe.core.scene.carrying import carried
from roadscribe.core.scene.facts import MAX_FACT_CHARACTERS, Fact
from roadscribe.core.scene.happenings import Event
from roadscribe.core.scene.mending import joined, parted
from roadscribe.core.scene.phrases import name_pattern
from roadscribe.core.scene.sheet import Observations, compose, event_fact, event_key, unmentioned
from roadscribe.core.tone.controls import Tone

ROLES = {
    "driver": "I was driving.",
    "passenger": "I was a passenger.",
    "cyclist": "I was cycling.",
    "motorcyclist": "I was riding my motorbike.",
    "pedestrian": "I was on foot.",
    "bystander": "I was a bystander.",
}


@dataclass(frozen=True)
class Scene(Observations):
    shots: tuple[tuple[float, float], ...]
    grounding: str
    models: Mapping[str, str]
    # Most important first.
    facts: tuple[Fact, ...] = ()
    # The keys of facts that the user dropped, which must not come back.
    dropped: frozenset[str] = field(default_factory=frozenset)
    place: str | None = None
    date: str | None = None

    def __repr__(self) -> str:
        return f"Scene({self.clip.path.name}: {len(self.actors)} actors, {len(self.events)} events)"

    @property
    def role(self) -> str | None:
        return next(
            (role for role, text in ROLES.items() for fact in self.facts if (fact.key, fact.text) == ("role", text)),
            None,
        )

    def actor(self, actor_id: str) -> Actor:
        for actor in self.actors:
            if actor.id == actor_id.strip().upper():
                return actor
        raise SceneError(
            f"This scene has no actor {actor_id!r}; it has {', '.join(a.id for a in self.actors[:20]) or 'none'}."
        )

    def describe(self, event: Event) -> str:
        """An event in one sentence, as the user corrected it if they did."""
        told = (fact for fact in self.facts if fact.key == event_key(event) and fact.source == "user")
        return next(told, event_fact(event, self.camera)).text

    def rename(self, actor_id: str, name: str | None) -> "Scene":
        """Give an actor a name, or take it away with None."""
        before = self.actor(actor_id)
        after = replace(before, name=checked_name(name) if name and name.strip() else None)
        actors = [after if actor is before else actor for actor in self.actors]
        facts = self.facts
        if before.name and after.name and all(actor.name != before.name for actor in actors):
            old = name_pattern([before.name])
            # A fact that the user corrected is about this actor still; their notes are left as they wrote them.
            facts = tuple(
                replace(f, text=after.name.join(old.split(f.text))) if before.id in f.key.split() else f for f in facts
            )
        dropped = self.dropped - {f"actor {after.id}"} if after.name and not before.name else self.dropped
        return replace(self, facts=facts, dropped=dropped).with_actors(actors)

    def merge(self, actor_id: str, other_id: str) -> "Scene":
        """Make two tracks one actor, under the first id."""
        gone = self.actor(other_id)
        whole = joined(self.actor(actor_id), gone)
        actors = [whole if actor.id == whole.id else actor for actor in self.actors if actor is not gone]
        # Nobody converges with themselves.
        events = (e for e in self.events if {a and a.id for a in (e.actor, e.other)} != {whole.id, gone.id})
        return replace(self, events=tuple(events))._handed_over(gone, whole, 0.0).with_actors(actors)

    def split(self, actor_id: str, seconds: float) -> "Scene":
        """Make a track two actors. The part from `seconds` on has no name and a new id, and is last in `actors`."""
        whole = self.actor(actor_id)
        number = 1 + max(int(actor.id[1:]) for actor in self.actors if actor.id[0] == whole.id[0])
        before, after = parted(whole, seconds, f"{whole.id[0]}{number}")
        actors = [*(before if actor is whole else actor for actor in self.actors), after]
        return self._handed_over(whole, after, seconds).with_actors(actors)

    def correct(self, key: str, text: str) -> "Scene":
        """Put the user's sentence in place of the fact with this key."""
        corrected = replace(self._fact(key), text=_checked_fact(text), source="user", confidence=1.0)
        return replace(self, facts=tuple(corrected if fact.key == key else fact for fact in self.facts)).recomposed()

    def drop(self, key: str) -> "Scene":
        gone = self._fact(key)
        facts = tuple(fact for fact in self.facts if fact is not gone)
        return replace(self, facts=facts, dropped=self.dropped | {key}).recomposed()

    def restore(self) -> "Scene":
        """Bring back those of our facts that were dropped."""
        return replace(self, dropped=frozenset()).recomposed()

    def add(self, note: str) -> "Scene":
        """Add something that the camera cannot know. It ranks right after the key event."""
        used = {fact.key for fact in self.facts} | self.dropped
        key = next(key for number in range(1, len(used) + 2) if (key := f"note {number}") not in used)
        return replace(self, facts=(*self.facts, Fact(key, _checked_fact(note), "user", 1.0))).recomposed()

    def with_details(self, *, place: str | None = None, date: str | None = None, role: str | None = None) -> "Scene":
        """Set where and when it was, and the user's own part. None leaves one as it is, and "" clears it."""
        if role and role.lower() not in ROLES:
            raise SceneError(f"{role!r} is not a role; choose one of {', '.join(ROLES)}, or add a note.")
        checked = Tone(place=self.place if place is None else place, date=self.date if date is None else date)
        facts = [fact for fact in self.facts if fact.key != "role" or role is None]
        facts += [Fact("role", ROLES[role.lower()], "user", 1.0)] if role else []
        return replace(self, facts=tuple(facts), place=checked.place, date=checked.date).recomposed()

    def focus(self, event: Event) -> "Scene":
        """The scene as if this were its only event, for a caption of its own."""
        found = next((one for one in self.events if event_key(one) == event_key(event)), None)
        if not found:
            raise SceneError("That event is not one of this scene's.")
        only = replace(found, severity="notable") if found.severity == "routine" else found
        facts = (
            f for f in self.facts if not f.key.startswith(("event ", "calm")) or f.key.startswith(event_key(found))
        )
        return replace(self, events=(only,), facts=tuple(facts)).recomposed()

    def with_edits_of(self, earlier: "Scene") -> "Scene":
        """Take over what the user said about another trim of the same recording."""
        return carried(earlier, self)

    def save(self, path: str | Path) -> Path:
        from roadscribe.core.scene.storage import save_scene

        return save_scene(self, Path(path))

    def to_dict(self) -> dict[str, Any]:
        """What `save` writes."""
        from roadscribe.core.scene.storage import scene_to_dict

        return scene_to_dict(self)

    def with_actors(self, actors: Sequence[Actor]) -> "Scene":
        """The same actors with more known about them."""
        by_id = {actor.id: actor for actor in actors}
        events = (
            replace(e, actor=e.actor and by_id[e.actor.id], other=e.other and by_id[e.other.id]) for e in self.events
        )
        return replace(self, actors=tuple(actors), events=tuple(events)).recomposed()

    def recomposed(self) -> "Scene":
        """Write our own facts afresh, around all that the user corrected, dropped and added."""
        theirs = {fact.key: fact for fact in self.facts if fact.source == "user"}
        ours = [theirs.pop(fact.key, fact) for fact in compose(self) if fact.key not in self.dropped]
        head = 1 + any(fact.key.endswith("collision") for fact in ours[1:2])
        taken = self.dropped | {fact.key for fact in ours} | theirs.keys()
        portraits = [fact for fact in unmentioned(self, ours) if fact.key not in taken]
        return replace(self, facts=(*ours[:head], *theirs.values(), *portraits, *ours[head:]))

    def _handed_over(self, giver: Actor, taker: Actor, since: float) -> "Scene":
        """One actor's events from a time on become another's, with all that the user said about them."""

        def part(actor: Actor | None, event: Event) -> Actor | None:
            return taker if actor and actor.id == giver.id and event.peak >= since else actor

        events = tuple(replace(e, actor=part(e.actor, e), other=part(e.other, e)) for e in self.events)
        keys = {event_key(old): event_key(new) for old, new in zip(self.events, events, strict=True)}
        used = {fact.key for fact in self.facts if fact.source == "user"}
        if since <= giver.start and f"actor {taker.id}" not in used:
            keys[f"actor {giver.id}"] = f"actor {taker.id}"

        def rekeyed(key: str) -> str:
            return next((new + key[len(old) :] for old, new in keys.items() if f"{key} ".startswith(f"{old} ")), key)

        facts = tuple(replace(fact, key=rekeyed(fact.key)) for fact in self.facts)
        return replace(self, events=events, facts=facts, dropped=frozenset(map(rekeyed, self.dropped)))

    def _fact(self, key: str) -> Fact:
        for fact in self.facts:
            if fact.key == key:
                return fact
        raise SceneError(f"This scene has no fact with the key {key!r}.")


def _checked_fact(text: str) -> str:
    text = " ".join(text.split())
    if not 0 < len(text) <= MAX_FACT_CHARACTERS:
        raise SceneError(f"A fact takes from 1 to {MAX_FACT_CHARACTERS} characters, not {len(text)}.")
    return text
