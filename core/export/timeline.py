"""The scene's facts as statements in time, with the user's corrections and without what they dropped."""

import re
from dataclasses import dataclass

from roadscribe.core.scene.facts import Fact
from roadscribe.core.scene.happenings import Event
from roadscribe.core.scene.scene import Scene
from roadscribe.core.scene.sheet import event_fact, event_key


@dataclass(frozen=True)
class Happening:
    """An event, and the facts about it: what happens, then what follows."""

    event: Event
    facts: tuple[Fact, ...]

    @property
    def matters(self) -> bool:
        return self.event.severity != "routine" or any(fact.source == "user" for fact in self.facts)

    @property
    def sentences(self) -> list[str]:
        return [untimed(fact) for fact in self.facts]


def happenings(scene: Scene) -> list[Happening]:
    """Most important first. The fact sheet stops after a few events, and this does not."""
    found = []
    for event in scene.events:
        key = event_key(event)
        own = next((fact for fact in scene.facts if fact.key == key), event_fact(event, scene.camera))
        sequels = [fact for fact in scene.facts if fact.key.startswith(f"{key} ")]
        if facts := tuple(fact for fact in (own, *sequels) if fact.key not in scene.dropped):
            found.append(Happening(event, facts))
    return found


def circumstances(scene: Scene) -> list[Fact]:
    """The facts that tell of no event, most important first."""
    return [fact for fact in scene.facts if not fact.key.startswith("event ")]


def untimed(fact: Fact) -> str:
    """Without the player's clock, which is wrong once a clip is trimmed."""
    if not fact.key.startswith("event "):
        return fact.text
    return re.sub(r"^At \d+:\d\d(?!\d| ?[ap]\.?m\b),? (.)", lambda match: match[1].upper(), fact.text)
