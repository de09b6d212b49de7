"""A large model's own account of an event, kept only where the tracks do not contradict it."""

import re
from dataclasses import replace

from roadscribe.core.backends.seams import VisionModel
from roadscribe.core.grounding.frames import ground
from roadscribe.core.progress import Progress, Work, relay
from roadscribe.core.scene import phrases
from roadscribe.core.scene.attributes import checked_description
from roadscribe.core.scene.facts import MAX_FACT_CHARACTERS
from roadscribe.core.scene.happenings import Event
from roadscribe.core.scene.scene import Scene
from roadscribe.core.tone import structure
from roadscribe.core.tone.claims import mentions_in
from roadscribe.core.writing.gate import FactGate

STAGE = "Asking what happened"
MAX_ACCOUNTS = 4
MAX_TOKENS = 60
SECONDS_FROM_PEAK = (-2.0, -1.4, -0.9, -0.5, -0.2, 0.0, 0.4, 1.0)
# It is not told what the tracks say, so that agreeing with them means something.
REQUEST = (
    "These frames of one video are in order. In one sentence of at most 25 words, in the present tense, say which road "
    'user matters most, where it comes from and how it moves. Call a camera that is on the road "us". '
    "Say nothing of speed, distance, intent, blame, contact or injury."
)

# Claims of assets/tone/claims.toml that the tracks know nothing of. Sides have a check of their own.
_UNTRACKED = {"turn", "reverse", "signal", "helmet", "junction", "crossing", "tunnel", "bridge", "car_park"}
_UNTRACKED |= {"left", "right", "leftward", "rightward"}
# The tracks know these of us, and not of others.
_OURS = {"brake", "stop", "swerve"}
_JUDGES = re.compile(
    r"\b(fault|blame\w*|reckless\w*|careless\w*|dangerous\w*|illegal\w*|aggressive\w*|ignor\w+|fail\w+ to|forc\w+"
    r"|caus\w+|tr(y|ies|ying) to|attempt\w*|intend\w*|wants? to|to avoid|speed\w*|accelerat\w+)\b",
    re.IGNORECASE,
)
_HURRIES = re.compile(r"\b(fast|quickly|rapidly)\b", re.IGNORECASE)


def add_accounts(scene: Scene, vision: VisionModel) -> Work[Scene]:
    """Ask about the events that matter. The frames carry no boxes, whose colours would be taken for the actors'."""
    events = list(scene.events)
    asked = [number for number, event in enumerate(events) if event.severity != "routine"][:MAX_ACCOUNTS]
    for done, number in enumerate(asked if vision.large else ()):
        account = yield from _ask(scene, events[number], vision, Progress(STAGE, (done + 0.5) / len(asked)))
        events[number] = replace(events[number], account=account)
    return replace(scene, events=tuple(events)).recomposed()


def _ask(scene: Scene, event: Event, vision: VisionModel, progress: Progress) -> Work[str | None]:
    first, last = next((shot for shot in scene.shots if shot[0] <= event.peak < shot[1]), (0, scene.clip.duration))
    times = sorted({event.peak} | {t for offset in SECONDS_FROM_PEAK if first <= (t := event.peak + offset) < last})
    viewing = yield from relay(vision.look(ground(scene.clip, (), "none", times).pictures), lambda _: progress)
    reply = yield from relay(viewing.reply(REQUEST, MAX_TOKENS), lambda _: progress)
    return checked_account(reply, scene, event)


def checked_account(reply: str, scene: Scene, event: Event) -> str | None:
    """Its first sentence, if that is about the event's actor and adds only what the tracks cannot see."""
    start, end = event.peak + SECONDS_FROM_PEAK[0], event.peak + SECONDS_FROM_PEAK[-1]
    present = [actor for actor in scene.actors if actor.start <= end and actor.end >= start]
    sentence = next(iter(structure.sentences(" ".join(reply.split()))), "")
    text = checked_description(sentence, present)
    if not text or not re.fullmatch(rf"[A-Za-z ,;'-]{{1,{MAX_FACT_CHARACTERS - 1}}}\.", text) or _JUDGES.search(text):
        return None
    mentions = mentions_in(text)
    kinds = {name for mention in mentions for name in (mention.claim.name, *mention.claim.implied_by)}
    if event.actor and not kinds & {event.actor.kind, event.actor.subtype}:
        return None
    if _on_the_other_side(text, event) or (_HURRIES.search(text) and event.kind != "closes_fast"):
        return None
    free = _UNTRACKED if re.search(r"(?i)\b(we|our|camera)\b", text) else _UNTRACKED | _OURS
    known = [fact.text for fact in scene.focus(event).facts if fact.source != "user"]
    known += [phrases.actor_phrase(actor) for actor in present]
    known += [mention.words for mention in mentions if mention.claim.name in free]
    return None if FactGate(known).faults(text) else text


def _on_the_other_side(text: str, event: Event) -> bool:
    other = {"left": "right", "right": "left"}.get(event.side or "")
    pattern = rf"(?i)\b(?:(?:from|on) (?:the |our )?(?:far )?{other}|{other} to (?:the )?{event.side})\b"
    if not event.actor:  # Our own swerve: the side is where we go.
        pattern = rf"(?i)\b{other}\b"
    return bool(other and re.search(pattern, text))
