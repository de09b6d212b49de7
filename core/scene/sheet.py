"""The fact sheet: what a careful witness would say, most important first."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median

from roadscribe.core.scene import phrases
from roadscribe.core.scene.actors import PEOPLE, Actor, Presence, area, by_person
from roadscribe.core.scene.facts import Fact, View, clock
from roadscribe.core.scene.happenings import Camera, Event
from roadscribe.core.scene.movement import movement_of, place_of
from roadscribe.core.video.clip import Clip

MAX_LATER_EVENTS = 3
APART_SECONDS, SURE_EVENT = 10, 0.5
MAX_PORTRAITS = 2
# Only a track this sure and this large is said to be in view.
SURE_CONFIDENCE, SURE_SHARE = 0.9, 0.002

PLACES = {"street": "a town street", "highway": "a highway", "country": "a country road"}
CONDITIONS = {"day": "It is daytime.", "night": "It is night.", "sunny": "It is sunny.", "fog": "It is foggy."}
CONDITIONS |= {"overcast": "The sky is overcast.", "rain": "The road is wet.", "snow": "There is snow on the ground."}


@dataclass(frozen=True)
class Observations:
    clip: Clip
    camera: Camera
    actors: tuple[Actor, ...]
    # Most important first.
    events: tuple[Event, ...]
    views: tuple[View, ...]


def compose(seen: Observations) -> list[Fact]:
    lead = seen.events[0] if seen.events and seen.events[0].severity != "routine" else None
    view = min(seen.views, key=lambda view: abs(view.times[-1] - lead.peak)) if lead else seen.views[0]
    if not view.is_road:
        return list(_off_road(seen, view))
    later = [event for event in seen.events if not lead or _worth_adding(event, lead)][:MAX_LATER_EVENTS]
    told = {actor.id for event in (lead, *later) if event for actor in (event.actor, event.other) if actor}
    # A name stands in one fact only: that of its first event, or else its portrait.
    introduced, happenings = _names_in(lead), []
    for event in later:
        happenings.append(event_fact(event, seen.camera, introduced))
        introduced |= _names_in(event)
    featured = [actor for actor in _named(seen.actors) if actor.name not in introduced]
    featured += [actor for actor in seen.actors if actor.colour and not (lead or actor.name or actor.id in told)]
    portraits = [_portrait(actor, seen, on_road=True) for actor in featured]
    spoken_of = told | {a.id for a in featured} | {a.id for a in seen.actors if a.name}
    others = _crowd(seen, view, leave_out=spoken_of | _doubles(lead, seen.actors))
    conditions = [
        _from_view(view, topic, CONDITIONS[said]) for topic in ("light", "weather") if (said := view.says(topic))
    ]
    if not lead:
        calm = _calm(view, vouched=not (seen.events or seen.clip.lost))
        return [calm, *portraits, *happenings, *others, *conditions]
    place = [_from_view(view, "place", f"The setting is {PLACES[said]}.")] if (said := view.says("place")) else []
    return [*_lead(lead, seen.camera), *portraits, *place, *conditions, *happenings, *others]


def event_key(event: Event) -> str:
    return f"event {event.peak:.2f} {event.actor.id if event.actor else 'us'}"


def event_fact(event: Event, camera: Camera, introduced: Container[str] = ()) -> Fact:
    clause = phrases.event_clause(event, with_us=camera == "moving", introduced=introduced)
    return Fact(
        event_key(event), phrases.sentence(f"at {clock(event.peak)} {clause}"), "tracks", event.confidence, event.peak
    )


def unmentioned(seen: Observations, facts: Sequence[Fact]) -> Iterator[Fact]:
    """A portrait of each named actor whom these facts leave out, as when the user has reworded their event."""
    for actor in _named(seen.actors):
        if not any(phrases.name_pattern([actor.name or ""]).search(fact.text) for fact in facts):
            yield _portrait(actor, seen, on_road=seen.views[0].is_road)


def _names_in(event: Event | None) -> set[str]:
    return {actor.name for actor in (event.actor, event.other) if actor and actor.name} if event else set()


def _named(actors: Sequence[Actor]) -> Iterator[Actor]:
    """For each name, the track that is most on screen, with a colour from any of that name's tracks."""
    for tracks in by_person(actor for actor in actors if actor.name):
        main, *rest = sorted(tracks, key=lambda actor: -sum(area(one.box) for one in actor.track))
        yield replace(main, colour=next((actor.shade for actor in (main, *rest) if actor.shade), None))


def _lead(event: Event, camera: Camera) -> Iterator[Fact]:
    yield event_fact(event, camera)
    sequels = {
        "It may be a collision.": event.possible_collision or event.kind == "possible_collision",
        "We stop.": event.then_stops and camera == "moving",
        "The camera jolts.": event.jolt and (event.actor is not None or event.kind != "possible_collision"),
    }
    for text in (text for text, holds in sequels.items() if holds):
        yield Fact(f"{event_key(event)} {text.split()[-1].rstrip('.')}", text, "tracks", event.confidence, event.peak)
    if event.account:
        yield Fact(f"{event_key(event)} account", event.account, "vision", min(0.6, event.confidence), event.peak)
    if event.actor and event.actor.damaged:
        text = f"The {phrases.noun(event.actor)} shows visible damage."
        yield Fact(f"damage {event.actor.id}", text, "vision", event.confidence, event.end)


def _worth_adding(event: Event, lead: Event) -> bool:
    """Around the key event, parked and passing traffic gives many a weak alarm."""
    stands_alone = abs(event.peak - lead.peak) > APART_SECONDS or event.confidence >= SURE_EVENT
    return event is not lead and event.severity != "routine" and stands_alone


def _doubles(lead: Event | None, actors: Sequence[Actor]) -> set[str]:
    """People never seen beside the key person, who may be the same one after a break in the track."""
    key = lead.actor if lead else None
    if not key or key.kind not in PEOPLE:
        return set()
    return {a.id for a in actors if a.kind in PEOPLE and (a.end <= key.start or a.start >= key.end)}


def _calm(view: View, *, vouched: bool) -> Fact:
    """Most incidents that we miss leave a routine event, so only a clip without any is called uneventful."""
    place = PLACES.get(view.says("place") or "")
    clause = f"we travel along {place or 'a road'}" if view.travelling else f"the camera watches {place or 'traffic'}"
    text = phrases.sentence(clause + ", and nothing unusual happens" * vouched)
    return Fact("calm", text, "tracks", 0.8, view.times[0])


def _off_road(seen: Observations, view: View) -> Iterator[Fact]:
    crowd = list(_crowd(seen, view))
    named = list(_named(seen.actors))
    yield from (_portrait(actor, seen, on_road=False) for actor in named)
    if view.description:
        yield Fact("description", view.description, "vision", 0.6, view.times[0])
    yield from crowd
    if not (named or view.description or crowd):
        yield Fact("empty", "No road, person or vehicle is clearly in view.", "tracks", 0.8, view.times[0])
    for actor in [actor for actor in seen.actors if actor.colour and not actor.name][:MAX_PORTRAITS]:
        yield _portrait(actor, seen, on_road=False)
    if view.says("indoors"):
        yield _from_view(view, "indoors", f"The scene is {'indoors' if view.says('indoors') == 'yes' else 'outdoors'}.")


def _portrait(actor: Actor, seen: Observations, *, on_road: bool) -> Fact:
    # From a camera that moves, movement in the picture may not be the actor's own.
    way = movement_of(actor, seen.clip).words if seen.camera == "fixed" else None
    if actor.kind in ("cyclist", "motorcyclist") and (way or actor.name):
        verb = "rides" if way else "is riding"
    elif way:
        verb = "walks" if actor.posture == "upright" else "moves"
    else:
        still = actor.kind == "pedestrian" and seen.camera == "fixed" and place_of(actor, seen.clip)
        verb = {"sitting": "sits", "upright": "stands"}.get(actor.posture or "", "is") if still else "is"
    doing = f"{verb} {way or place_of(actor, seen.clip) or 'in view'}"
    text = phrases.sentence(f"{phrases.actor_phrase(actor, on_road=on_road)} {doing}", actor.name)
    return Fact(f"actor {actor.id}", text, "tracks", round(_sureness(actor), 2), actor.start)


def _crowd(seen: Observations, view: View, leave_out: set[str] | None = None) -> Iterator[Fact]:
    """Those in view together at one time, so that a broken track is not counted twice."""
    sure = [
        a
        for a in prominent(seen.actors, seen.clip)
        if a.id not in (leave_out or ()) and (view.is_road or a.kind in PEOPLE)
    ]
    presence = Presence(sure)
    time = max(view.times, key=lambda time: len(presence.at(time)))
    if together := [actor for actor, _ in presence.at(time)]:
        clause = f"{phrases.crowd_clause(together, on_road=view.is_road)} {'also ' * bool(leave_out)}in view"
        yield Fact("in view", phrases.sentence(clause), "tracks", round(min(map(_sureness, together)), 2), time)


def prominent(actors: Sequence[Actor], clip: Clip) -> list[Actor]:
    """The actors that are sure and large enough to speak of, the most on screen first."""
    sizes = {actor.id: fmean(area(one.box) for one in actor.track) / (clip.width * clip.height) for actor in actors}
    sure = (actor for actor in actors if _sureness(actor) >= SURE_CONFIDENCE and sizes[actor.id] >= SURE_SHARE)
    return sorted(sure, key=lambda actor: -sizes[actor.id] * (actor.end - actor.start))


def _sureness(actor: Actor) -> float:
    return median(one.confidence for one in actor.track)


def _from_view(view: View, topic: str, text: str) -> Fact:
    return Fact(topic, text, "vision", view.answers[topic].confidence, view.times[0])
