"""A second, enlarged look at the nearest people, whose bike the detector often misses in the whole frame."""

from collections.abc import Generator, Sequence
from contextlib import closing

import numpy as np
import supervision as sv

from roadscribe.core.backends.seams import Detector, Picture
from roadscribe.core.perception.ahead import detect_ahead
from roadscribe.core.perception.linking import Track
from roadscribe.core.perception.road_users import BIKES, Seen, road_users
from roadscribe.core.perception.scan import STAGE
from roadscribe.core.progress import Progress, Work
from roadscribe.core.scene.actors import Box, overlap
from roadscribe.core.scene.motion import view_width
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import Frame, frames_at

PEOPLE_A_CLIP, PEOPLE_A_MINUTE = 3, 1
MIN_HEIGHT = 0.07  # In view widths: about 12 metres away.
MAX_SIDE = 1280
GREY = 114


def close_looks(tracks: Sequence[Track], clip: Clip, detector: Detector) -> Work[dict[int, list[Seen]]]:
    """What each enlarged look saw, by the track's index."""
    view = view_width(clip.width, clip.height)
    heights = {
        index: max(map(_height, track)) / view
        for index, track in enumerate(tracks)
        if any(one.label == "person" for one in track)
    }
    count = PEOPLE_A_CLIP + int(PEOPLE_A_MINUTE * clip.duration / 60)
    nearest = [index for index in sorted(heights, key=lambda index: -heights[index]) if heights[index] > MIN_HEIGHT]
    wanted = [(one, index) for index in nearest[:count] for one in _whole_views(tracks[index])]
    wanted.sort(key=lambda pair: pair[0].time)
    found: dict[int, list[Seen]] = {}
    boxes: list[Box] = []

    def crops() -> Generator[Frame, None, None]:
        with closing(frames_at(clip, [one.time for one, _ in wanted], max_side=MAX_SIDE)) as frames:
            for (one, _), frame in zip(wanted, frames, strict=True):
                crop, box = _enlarge(one, frame, clip)
                boxes.append(box)
                yield Frame(one.time, crop)

    with closing(detect_ahead(crops(), detector, lambda *_: True)) as looks:
        for (_, index), (crop, detections) in zip(wanted, looks, strict=True):
            assert detections is not None
            if again := _at(boxes.pop(0), crop, detections):
                found.setdefault(index, []).append(again)
            yield Progress(STAGE, 1.0)
    return found


def _height(one: Seen) -> float:
    return one.box[3] - one.box[1]


def _whole_views(track: Track) -> list[Seen]:
    """Three sightings short of the very nearest, in which the bonnet hides the bike."""
    nearest = max(track, key=_height)
    fair = [one for one in track if _height(one) > 0.3 * _height(nearest) and abs(one.time - nearest.time) < 2]
    approach = [one for one in fair if one.time <= nearest.time]
    views = approach if len(approach) >= 3 else fair
    return [views[index] for index in sorted({int(share * (len(views) - 1)) for share in (0.1, 0.35, 0.6)})]


def _enlarge(one: Seen, frame: Frame, clip: Clip) -> tuple[Picture, Box]:
    """The crop, and the person's box in it. It is square, since OpenVINO keeps kernels for every shape it meets."""
    x1, y1, x2, y2 = np.multiply(one.box, frame.picture.shape[1] / clip.width)
    reach = 1.1 * max(x2 - x1, y2 - y1)
    x, y = (x1 + x2) / 2, (y1 + y2) / 2 + 0.15 * reach
    left, top = int(max(0, x - reach)), int(max(0, y - reach))
    crop = frame.picture[top : int(y + reach) + 1, left : int(x + reach) + 1]
    below, beside = np.subtract(max(crop.shape[:2]), crop.shape[:2])
    crop = np.pad(crop, ((0, below), (0, beside), (0, 0)), constant_values=GREY)
    return crop, (x1 - left, y1 - top, x2 - left, y2 - top)


def _at(box: Box, crop: Frame, detections: sv.Detections) -> Seen | None:
    height, width, _ = crop.picture.shape
    seen = road_users(detections, crop.picture, crop.time, (width, height))
    same = [other for other in seen if other.label in {"person", *BIKES} and overlap(other.box, box) > 0.3]
    return max(same, key=lambda other: overlap(other.box, box), default=None)
