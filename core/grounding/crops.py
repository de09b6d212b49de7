"""Pictures of one actor, from the moments when it is best seen."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing

import cv2
import numpy as np

from roadscribe.core.backends.seams import Picture
from roadscribe.core.errors import SceneError
from roadscribe.core.scene.actors import Actor, Box, Presence, Sighting, area, covered, middle, spread
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import frames_at

SOURCE_SIDE, CROP_SIDE = 1920, 512
SIGHTINGS_COMPARED = 24
MAX_THUMBNAIL_SIDE = 1024


def clearest(actor: Actor, clip: Clip, presence: Presence, count: int = 1) -> list[Sighting]:
    """The best sighting in each of `count` stretches of the track, best first: large, sure, whole and not hidden."""

    def clarity(one: Sighting) -> float:
        x1, y1, x2, y2 = one.box
        whole = (1 if min(x1, clip.width - x2) > 0.01 * clip.width else 0.4) * (1 if y1 > 0.005 * clip.height else 0.7)
        # Of two boxes that overlap, the one that reaches lower is in front.
        others = (
            covered(one.box, box) * (1 if box[3] > y2 else 0.4)
            for other, box in presence.at(one.time)
            if other.id != actor.id
        )
        upright = min(1.0, (y2 - y1) / max(1.0, x2 - x1)) if actor.kind == "pedestrian" else 1
        return float(area(one.box) ** 0.4 * one.confidence**2 * whole * upright * (1.05 - max(others, default=0)) ** 2)

    scored = [(clarity(one), one) for one in spread(actor.track, SIGHTINGS_COMPARED)]
    stretches = (scored[len(scored) * part // count : len(scored) * (part + 1) // count] for part in range(count))
    best = sorted((max(part, key=lambda pair: pair[0]) for part in stretches if part), key=lambda pair: -pair[0])
    return [one for score, one in best if score >= 0.3 * best[0][0]]


def in_frames(clip: Clip, sightings: Iterable[Sighting]) -> Generator[tuple[Sighting, Picture, Box], None, None]:
    """Each sighting with its frame and its box in that frame's pixels, in order of time, from one decoding."""
    by_time: dict[float, list[Sighting]] = defaultdict(list)
    for one in sightings:
        by_time[one.time].append(one)
    with closing(frames_at(clip, list(by_time), max_side=SOURCE_SIDE)) as frames:
        for frame in frames:
            for one in by_time[frame.time]:
                x1, y1, x2, y2 = (value * frame.picture.shape[1] / clip.width for value in one.box)
                yield one, frame.picture, (x1, y1, x2, y2)


def cut_out(picture: Picture, box: Box) -> Picture:
    """The box and little else, enlarged to a size that every model takes."""
    x, y = 0.12 * (box[2] - box[0]), 0.04 * (box[3] - box[1])
    top, left = (
        min(max(0, int(at)), size - 1) for at, size in zip((box[1] - y, box[0] - x), picture.shape, strict=False)
    )
    crop = picture[top : max(top, int(box[3] + y)) + 1, left : max(left, int(box[2] + x)) + 1]
    scale = CROP_SIDE / max(crop.shape[:2])
    width, height = (max(CROP_SIDE // 8, round(scale * length)) for length in crop.shape[1::-1])
    how = cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA
    return np.asarray(cv2.resize(crop, (width, height), interpolation=how), dtype=np.uint8)


def single_out(picture: Picture, box: Box, side: int) -> Picture:
    """A square about the box, in which the surroundings are faded."""
    width, height = max(1.0, box[2] - box[0]), max(1.0, box[3] - box[1])
    extent = max(width, height)
    scale = side / (extent * 1.1)
    if scale < 0.5:  # Warping alone would alias.
        small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        picture, zoom = small.astype(np.uint8, copy=False), 1.0
    else:
        zoom = scale
    move = np.array([[zoom, 0, side / 2 - scale * middle(box)], [0, zoom, side / 2 - scale * (box[1] + box[3]) / 2]])
    square = cv2.warpAffine(picture, move, (side, side), flags=cv2.INTER_CUBIC, borderValue=(127, 127, 127))
    left, top = (round(scale * (extent - length) / 2) for length in (width, height))
    faded = (127 + (square.astype(np.float32) - 127) * 0.6).astype(np.uint8)
    faded[top : side - top, left : side - left] = square[top : side - top, left : side - left]
    return faded


def upper_body(box: Box) -> Box:
    """The head and chest of someone seen at full length."""
    return box[0], box[1], box[2], min(box[3], box[1] + max(0.5 * (box[3] - box[1]), 0.9 * (box[2] - box[0])))


def thumbnails(clip: Clip, everyone: Sequence[Actor], actors: Sequence[Actor], side: int) -> dict[str, Picture]:
    if not 1 <= side <= MAX_THUMBNAIL_SIDE:
        raise SceneError(f"A thumbnail takes from 1 to {MAX_THUMBNAIL_SIDE} pixels a side, not {side}.")
    presence = Presence(everyone)
    best = {actor.id: clearest(actor, clip, presence)[0] for actor in actors}
    faced = {best[actor.id] for actor in actors if actor.face_at(best[actor.id].time)}
    pictures = {
        one: single_out(picture, upper_body(box) if one in faced else box, side)
        for one, picture, box in in_frames(clip, best.values())
    }
    return {actor_id: pictures[one] for actor_id, one in best.items()}
