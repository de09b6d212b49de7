"""The order of the stages, and what each change runs again."""

from collections.abc import Sequence
from dataclasses import replace

from roadscribe.core.backends.models import Models
from roadscribe.core.grounding.strategies import Grounding
from roadscribe.core.perception.clothes import read_clothes
from roadscribe.core.perception.faces import find_faces
from roadscribe.core.perception.identity import Gallery, match_faces
from roadscribe.core.perception.tracking import track_actors
from roadscribe.core.progress import Progress, Work, relay
from roadscribe.core.scene.account import add_accounts
from roadscribe.core.scene.actors import Presence, by_person
from roadscribe.core.scene.attributes import view_actor, view_scene
from roadscribe.core.scene.events import find_events
from roadscribe.core.scene.facts import View
from roadscribe.core.scene.happenings import Event
from roadscribe.core.scene.questions import STAGE
from roadscribe.core.scene.scene import Scene
from roadscribe.core.scene.sheet import MAX_PORTRAITS, prominent
from roadscribe.core.video.clip import Clip

# A long clip's setting can change, so events this far apart get a look each.
VIEWS_APART_SECONDS = 20
MAX_VIEWS = MAX_DESCRIBED_ACTORS = 4


def analyze_clip(clip: Clip, grounding: Grounding, models: Models) -> Work[Scene]:
    yield Progress("Loading the models", 0.0)
    detector, finder, vision = models.detector, models.face_finder, models.vision
    tracks = yield from track_actors(clip, detector)
    actors = yield from find_faces(clip, tracks.actors, finder)
    actors = yield from read_clothes(clip, actors)
    names = {"detector": detector.name, "faces": finder.name, "vision": vision.name}
    scene = Scene(clip, tracks.camera, actors, find_events(tracks, clip), (), tracks.shots, grounding, names)
    views = tuple(View(times, tracks.travelling_at(times[0])) for times in _moments(scene))
    scene = yield from reground(replace(scene, views=views), grounding, models)
    if not any(view.is_road for view in scene.views):
        scene = replace(scene, events=())
    scene = yield from _describe_actors(scene, models)
    return (yield from add_accounts(scene, vision))


def reground(scene: Scene, grounding: Grounding, models: Models) -> Work[Scene]:
    """Draw the frames another way and ask the vision model again. Tracks and the user's edits stay."""
    views = []
    for number, view in enumerate(scene.views):
        looking = view_scene(scene.clip, scene.actors, view, grounding, models.vision)
        views.append((yield from _as_part(looking, STAGE, number, len(scene.views))))
    names = {**scene.models, "vision": models.vision.name}
    return replace(scene, views=tuple(views), grounding=grounding, models=names).recomposed()


def match_people(scene: Scene, gallery: Gallery, models: Models) -> Work[Scene]:
    actors = yield from match_faces(scene.clip, scene.actors, gallery, models.yunet, models.face_matcher)
    return replace(scene, models={**scene.models, "face matching": models.face_matcher.name}).with_actors(actors)


def describe_named(scene: Scene, models: Models) -> Work[Scene]:
    """Look at each named actor whose colour neither the pixels nor an earlier look have settled."""
    actors = {actor.id: actor for actor in scene.actors}
    for tracks in by_person(actor for actor in scene.actors if actor.name):
        if not any(track.shade for track in tracks) and scene.clip.path.exists():
            main = max(tracks, key=lambda track: len(track.track))
            seen = yield from view_actor(scene.clip, main, models.vision)
            actors[main.id] = replace(seen, damaged=main.damaged)
    return scene if tuple(actors.values()) == scene.actors else scene.with_actors(list(actors.values()))


def _moments(scene: Scene) -> list[tuple[float, ...]]:
    """A second before each peak, when the picture is not yet blocked or blurred; or a calm clip's busiest moment.

    One frame a view is what a small model answers best about, and each costs more than a second on two cores.
    """
    chosen: list[Event] = []
    for event in _notable(scene.events):
        if all(abs(event.peak - other.peak) > VIEWS_APART_SECONDS for other in chosen):
            chosen.append(event)
    if chosen:
        return [(max(0.0, event.peak - 1),) for event in chosen[:MAX_VIEWS]]
    presence = Presence(prominent(scene.actors, scene.clip))
    from_the_middle = (
        scene.clip.duration * step / 32 for step in sorted(range(1, 32), key=lambda step: abs(step - 16))
    )
    return [(max(from_the_middle, key=lambda time: len(presence.at(time))),)]


def _describe_actors(scene: Scene, models: Models) -> Work[Scene]:
    """Those in the events that matter; in a calm clip, the most prominent."""
    events = _notable(scene.events)
    key_actors = [actor for event in events for actor in (event.actor, event.other) if actor]
    featured = prominent(scene.actors, scene.clip)[: 1 if scene.views[0].is_road else MAX_PORTRAITS]
    chosen = list(dict.fromkeys(actor.id for actor in (key_actors if events else featured)))[:MAX_DESCRIBED_ACTORS]
    hits = {event.actor.id: event.peak for event in events[:1] if event.actor and event.possible_collision}
    actors = {actor.id: actor for actor in scene.actors}
    for number, actor_id in enumerate(chosen):
        looking = view_actor(scene.clip, actors[actor_id], models.vision, hit_at=hits.get(actor_id))
        actors[actor_id] = yield from _as_part(looking, "Looking at the road users", number, len(chosen))
    return scene.with_actors(list(actors.values()))


def _notable(events: Sequence[Event]) -> list[Event]:
    return [event for event in events if event.severity != "routine"]


def _as_part[T](work: Work[T], stage: str, number: int, count: int) -> Work[T]:
    return relay(work, lambda _: Progress(stage, (number + 0.5) / count))
