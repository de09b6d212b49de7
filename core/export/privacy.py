"""Privacy blur. The scene's tracks are too choosy to trust with it, so the frames to be posted are searched afresh."""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from roadscribe.core.backends.seams import Detector, FaceFinder, Picture
from roadscribe.core.export.fallen import FallenSearch
from roadscribe.core.export.following import Follower
from roadscribe.core.export.sensitive import Subject, detected, found_faces, part, tracked
from roadscribe.core.perception import faces
from roadscribe.core.perception.ahead import detect_ahead
from roadscribe.core.progress import Progress, Work
from roadscribe.core.scene.actors import Actor, Box, Presence, intersection
from roadscribe.core.scene.happenings import Event
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import frame_numbers, read_frames

LOOKS_A_SECOND = 10
FACES_EVERY = 2  # Looks.
# A plate's letters are about a twentieth of a car's height, so on a lower vehicle they are under two pixels.
NEAR_PIXELS = 40
# A smaller head has no features to hide. The detector scatters small, unsure boxes over every distant crowd.
HEAD_PIXELS, UNSURE_HEAD_PIXELS = 12, 24
MIN_RADIUS, RADIUS_STEP = 2, 1.5


@dataclass(frozen=True)
class Cover:
    """One frame's blur, in the clip's pixels. `patches` has rows of x1, y1, x2, y2, radius and strength."""

    patches: NDArray[np.float32]
    sharp: Sequence[Box]


@dataclass(frozen=True)
class Search:
    clip: Clip
    actors: Sequence[Actor]
    kept: Sequence[Actor]
    detector: Detector
    finder: FaceFinder
    events: Sequence[Event] = ()

    def covers(self, fps: float, start: float, end: float, scale: float = 1.0) -> Work[list[Cover]]:
        """One for each frame that `read_frames` gives. They will be shown at `scale`, which says what is near."""
        count = max(1, len(frame_numbers(self.clip, fps, start, end)))
        stride = max(1, round(fps / LOOKS_A_SECOND))
        kept_ids = {actor.id for actor in self.kept}
        presence = Presence(actor for actor in self.actors if actor.id not in kept_ids)
        follower = Follower(fps, self.clip.width)
        fallen = FallenSearch(self.clip, self.detector, self.events, start)
        times: list[float] = []
        covers: list[Cover] = []

        def settle(subjects: list[Subject]) -> None:
            time = times[len(covers)]
            subjects += [one for actor, box in presence.at(time) for one in tracked(actor, box, time)]
            covers.append(_cover(subjects, self._kept_faces(time), self.clip, scale))

        frames = read_frames(self.clip, fps, max_side=faces.MAX_SIDE, start=start, end=end)
        looks = detect_ahead(frames, self.detector, lambda number, _: number % stride == 0 or number == count - 1)
        with closing(looks):
            for number, (frame, found) in enumerate(looks):
                sighted: list[Subject] = []
                bodies = [box for actor in self.kept if (box := actor.box_at(frame.time))]
                if found is not None:
                    sighted += detected(found, frame.picture, self.clip, bodies)
                if number % (FACES_EVERY * stride) == 0 or number == count - 1:
                    sighted += found_faces(frame.picture, self.clip, self.finder, bodies, sighted)
                sighted += fallen.look(frame, found, bodies, last=number == count - 1)
                times.append(frame.time)
                for subjects in follower.push(frame.picture, [one for one in sighted if _legible(one, scale)]):
                    settle(subjects)
                yield Progress("Finding heads and plates", (number + 1) / count)
        for subjects in follower.waiting:
            settle(subjects)
        return covers

    def _kept_faces(self, time: float) -> list[Box]:
        present = ((actor, box) for actor in self.kept if (box := actor.box_at(time)))
        return [list(tracked(actor, box, time))[-1].core for actor, box in present]


def hide(picture: Picture, cover: Cover, scale: float) -> Picture:
    """A blurred copy. `scale` takes the clip's pixels to the picture's."""
    by_radius: dict[int, list[NDArray[np.float32]]] = defaultdict(list)
    for patch in cover.patches:
        # A few radii serve all patches, which makes the cost the same for one head as for a crowd.
        steps = max(0, math.ceil(math.log(patch[4] * scale / MIN_RADIUS, RADIUS_STEP)))
        by_radius[math.ceil(MIN_RADIUS * RADIUS_STEP**steps)].append(patch)
    result = picture.copy()
    for radius, patches in sorted(by_radius.items()):
        _blur(result, np.array(patches), radius, scale)
    for face in cover.sharp:
        x1, y1, x2, y2 = np.multiply(part(face, (-0.1, -0.1, 1.1, 1.1)), scale).round().astype(int).clip(0)
        result[y1:y2, x1:x2] = picture[y1:y2, x1:x2]
    return result


def _legible(subject: Subject, scale: float) -> bool:
    if subject.kind == "vehicle":
        return (subject.box[3] - subject.box[1]) * scale >= NEAR_PIXELS
    return subject.kind == "face" or subject.head_height * scale >= (
        HEAD_PIXELS if subject.sure else UNSURE_HEAD_PIXELS
    )


def _cover(subjects: Sequence[Subject], kept_faces: Sequence[Box], clip: Clip, scale: float) -> Cover:
    rows = []
    for subject in (subject for subject in subjects if subject.kind != "vehicle" or _legible(subject, scale)):
        rows.append((*subject.hidden(clip), max(subject.radius(clip), 1.0), subject.strength))
    # Where another face may overlap a kept one, the blur wins.
    others = [subject.core for subject in subjects if subject.kind != "vehicle"]
    sharp = [face for face in kept_faces if not any(intersection(face, other) for other in others)]
    return Cover(np.array(rows, np.float32).reshape(-1, 6), sharp)


def _blur(picture: Picture, patches: NDArray[np.float32], radius: int, scale: float) -> None:
    """In place. A patch has its margin already, so the blur ends at its edge."""
    boxes = patches[:, :4] * scale
    boxes = np.hstack([np.floor(boxes[:, :2]), np.ceil(boxes[:, 2:])]).astype(int)
    limits = picture.shape[1::-1]
    left, top = (boxes[:, :2].min(axis=0) - 2 * radius).clip(0, limits)
    right, bottom = (boxes[:, 2:].max(axis=0) + 2 * radius).clip(0, limits)
    region = picture[top:bottom, left:right]
    if not region.size:
        return
    weight = np.zeros(region.shape[:2], np.float32)
    for index in np.argsort(patches[:, 5]):
        x1, y1, x2, y2 = (boxes[index] - (left, top, left, top)).clip(0)
        weight[y1:y2, x1:x2] = patches[index, 5]
    blurred = cv2.blur(cv2.blur(region, (2 * radius + 1,) * 2), (2 * radius + 1,) * 2)
    region[:] = cv2.blendLinear(blurred, region, weight, 1 - weight)
