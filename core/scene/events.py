"""The events of a clip, from its tracks."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from roadscribe.core.perception.tracking import Tracks
from roadscribe.core.scene.actors import VEHICLES
from roadscribe.core.scene.course import Course, course_of
from roadscribe.core.scene.encounters import encounters
from roadscribe.core.scene.happenings import Event
from roadscribe.core.scene.manoeuvres import blows, hard_stops, swerves
from roadscribe.core.scene.meetings import meetings
from roadscribe.core.scene.onlooker import most_abrupt, on_the_road
from roadscribe.core.scene.suspects import most_exposed, suspects
from roadscribe.core.video.clip import Clip

RANKS = {"incident": 0, "notable": 1, "routine": 2}
SAME_MOMENT_SECONDS = 2.5
SAME_ACTOR_SECONDS = 6.0


def find_events(tracks: Tracks, clip: Clip) -> tuple[Event, ...]:
    """Most important first, and one for each happening. Calm traffic gets one routine event."""
    courses = [course_of(actor, tracks.motion, clip) for actor in tracks.actors]
    events = tuple(_distinct(sorted(_candidates(tracks, courses), key=_importance)))
    if events or tracks.camera == "handheld" or tracks.faces_back:
        return events
    likeliest = most_exposed(courses, tracks.motion) if tracks.camera == "moving" else most_abrupt(courses)
    return (likeliest,) if likeliest else ()


def _importance(event: Event) -> tuple[int, bool, float, float]:
    """Whom we brake for says more than that we brake."""
    return RANKS[event.severity], event.actor is None, -event.confidence, event.peak


def _candidates(tracks: Tracks, glimpsed_too: Sequence[Course]) -> Iterator[Event]:
    courses = [course for course in glimpsed_too if len(course.time) > 1]
    if tracks.faces_back:
        # Seen backwards, sides swap and nothing is in our path. Only what holds either way is kept.
        for course in (course for course in courses if course.actor.kind in VEHICLES):
            for event in encounters(course, tracks.motion):
                if event.kind == "passes_close":
                    yield replace(event, side=None, very_close=False, possible_collision=False)
    elif tracks.camera == "moving":
        for course in courses:
            yield from encounters(course, tracks.motion)
        for course in glimpsed_too:
            yield from suspects(course, tracks.motion)
        yield from hard_stops(tracks.motion)
        yield from swerves(tracks.motion)
        yield from blows(tracks.motion)
    elif tracks.camera == "fixed":
        yield from on_the_road(courses)
    yield from meetings(courses)


def _distinct(ranked: Iterable[Event]) -> Iterator[Event]:
    """One happening shows in several tracks: a rider, their passenger, the fallen bike, and our braking."""
    kept: list[Event] = []
    for event in ranked:
        first, last = (bisect_left(kept, event.peak + way * SAME_ACTOR_SECONDS, key=_peak) for way in (-1, 1))
        if not any(_repeats(event, other) for other in kept[first:last]):
            insort(kept, event, key=_peak)
            yield event


def _repeats(event: Event, earlier: Event) -> bool:
    same_actor = event.actor is not None and (event.actor is earlier.actor or event.actor is earlier.other)
    aftermath = earlier.severity == "incident" and earlier.then_stops and event.peak > earlier.peak
    return same_actor or aftermath or abs(event.peak - earlier.peak) < SAME_MOMENT_SECONDS


def _peak(event: Event) -> float:
    return event.peak
