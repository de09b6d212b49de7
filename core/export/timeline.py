"""The scene's facts as statements in time, with the user's corrections and without what they dropped."""

from dataclasses import dataclass, replace

from roadscribe.core.scene.facts import Fact, split_clock
from roadscribe.core.scene.happenings import Event
from roadscribe.core.scene.scene import Scene
from roadscribe.core.scene.sheet import event_fact, event_key


@dataclass(frozen=True)
class Happening:
    """An event, and the facts about it: what happens, then what follows."""

    event: Event
    facts: tuple[Fact, ...]
    sentences: list[str]

    @property
    def matters(self) -> bool:
        return self.event.severity != "routine" or any(fact.source == "user" for fact in self.facts)


def happenings(scene: Scene) -> list[Happening]:
    """Most important first. The fact sheet stops after a few events, and this does not."""
    found = []
    for event in scene.events:
        key = event_key(event)
        own = next((fact for fact in scene.facts if fact.key == key), event_fact(event, scene.camera))
        sequels = [fact for fact in scene.facts if fact.key.startswith(f"{key} ")]
        if facts := tuple(fact for fact in (own, *sequels) if fact.key not in scene.dropped):
            found.append(_as_told(event, facts, scene.clip.duration))
    return found


def circumstances(scene: Scene) -> list[Fact]:
    """The facts that tell of no event, most important first."""
    return [fact for fact in scene.facts if not fact.key.startswith("event ")]


def _as_told(event: Event, facts: tuple[Fact, ...], duration: float) -> Happening:
    """The player's clock leaves the words, as a trim makes it wrong. A time that the user changed holds."""
    sentences = []
    for fact in facts:
        stated, rest = split_clock(fact.text, duration)
        sentences.append(fact.text if stated is None else rest[:1].upper() + rest[1:])
        if fact is facts[0] and stated is not None and stated != int(event.peak):
            shift = stated - event.peak
            event = replace(event, start=max(event.start + shift, 0), peak=stated, end=min(event.end + shift, duration))
    return Happening(event, facts, sentences)
