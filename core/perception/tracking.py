"""From a clip to its actors and the camera's motion."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass

from roadscribe.core.backends.seams import Detector
from roadscribe.core.perception.close_looks import close_looks
from roadscribe.core.perception.false_boxes import is_own_vehicle, is_road_user, is_telling_glimpse
from roadscribe.core.perception.kinds import kind_of, with_hidden_riders
from roadscribe.core.perception.linking import Linker, Track
from roadscribe.core.perception.road_users import MOTORS, Seen
from roadscribe.core.perception.scan import STAGE, Scan, scan_clip
from roadscribe.core.progress import Progress, Work
from roadscribe.core.scene.actors import PEOPLE, VEHICLES, Actor, Sighting
from roadscribe.core.scene.happenings import Camera
from roadscribe.core.scene.motion import JOURNEY, Motion, camera_of
from roadscribe.core.video.clip import Clip

BONNET_SHARE = 0.2


@dataclass(frozen=True)
class Tracks:
    """`shots` are (start, end) in seconds and cover the clip. No actor's track crosses a cut."""

    actors: tuple[Actor, ...]
    shots: tuple[tuple[float, float], ...]
    camera: Camera
    motion: Motion

    @property
    def faces_back(self) -> bool:
        """A rear camera, from which the scenery recedes."""
        return self.camera == "moving" and sum(self.motion.travel()) < -JOURNEY

    def travelling_at(self, seconds: float) -> bool:
        """False for a dashcam that waits at a light, and for any camera that is not on a vehicle."""
        return self.camera == "moving" and self.motion.travelling_at(seconds)


def track_actors(clip: Clip, detector: Detector) -> Work[Tracks]:
    scan = yield from scan_clip(clip, detector)
    return (yield from link_actors(scan, clip, detector))


def link_actors(scan: Scan, clip: Clip, detector: Detector) -> Work[Tracks]:
    times = list(scan.looks)
    tracks: list[Track] = []
    glimpses: list[Track] = []
    for start, end in scan.shots:
        for motors in (False, True):
            linker = Linker(scan.motion, clip)
            for time in times[bisect_left(times, start) : bisect_left(times, end)]:
                family = (one for one in scan.looks[time] if (one.label in MOTORS) == motors)
                linker.push(time, [one for one in family if not is_own_vehicle(one, clip)])
                yield Progress(STAGE, 1.0)
            for track in (yield from linker.tracks()):
                if is_road_user(track, scan.motion, clip):
                    tracks.append(track)
                elif is_telling_glimpse(track, scan.motion, clip):
                    glimpses.append(track)
                yield Progress(STAGE, 1.0)
    bonnets = sum(any(is_own_vehicle(one, clip) for one in seen) for seen in scan.looks.values())
    tracks.sort(key=_first_seen)
    enlarged = yield from close_looks(tracks, clip, detector)
    actors = with_hidden_riders(_actors([*tracks, *glimpses], enlarged), scan.motion, clip)
    traffic = any(actor.kind not in ("pedestrian", "animal", "train") for actor in actors)
    camera = camera_of(scan.motion, shows_bonnet=bonnets > BONNET_SHARE * len(times), shows_traffic=traffic)
    return Tracks(actors, scan.shots, camera, scan.motion)


def _first_seen(track: Track) -> tuple[float, float]:
    return track[0].time, track[0].box[0]


def _actors(tracks: list[Track], enlarged: dict[int, list[Seen]]) -> tuple[Actor, ...]:
    counts: Counter[str] = Counter()
    actors = []
    for index, track in sorted(enumerate(tracks), key=lambda pair: _first_seen(pair[1])):
        kind, subtype = kind_of(track, enlarged.get(index, ()))
        letter = "P" if kind in PEOPLE else "V" if kind in VEHICLES else "A"
        counts[letter] += 1
        sightings = tuple(Sighting(one.time, one.box, one.confidence) for one in track)
        actors.append(Actor(f"{letter}{counts[letter]}", kind, sightings, subtype=subtype))
    return tuple(actors)
