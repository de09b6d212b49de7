"""The vision model's looks at a clip, kept so that the next question need not encode them again."""

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import closing, contextmanager
from weakref import WeakKeyDictionary

from roadscribe.core.backends.seams import Viewing, VisionModel
from roadscribe.core.grounding.crops import cut_out, in_frames
from roadscribe.core.grounding.frames import GroundedFrames
from roadscribe.core.progress import Progress, Work, during
from roadscribe.core.scene.actors import Sighting
from roadscribe.core.video.clip import Clip

STAGE = "Looking at the people"
# A look grows with each question put to it, so all are let go after this many.
MAX_QUESTIONS = 12


class Looks:
    def __init__(self, vision: VisionModel) -> None:
        self.vision = vision
        self.questions = 0
        self._seen: dict[Hashable, Viewing] = {}

    def at_crops(self, clip: Clip, sightings: Sequence[Sighting]) -> Work[list[Viewing]]:
        new = [one for one in dict.fromkeys(sightings) if one not in self._seen]
        with closing(in_frames(clip, new)) as views:
            for number, (one, picture, box) in enumerate(views):
                looking = self.vision.look([cut_out(picture, box)])
                self._seen[one] = yield from during(looking, Progress(STAGE, number / len(new)))
        return [self._seen[one] for one in sightings]

    def at_frames(self, key: Hashable, frames: Callable[[], GroundedFrames]) -> Work[Viewing]:
        if key not in self._seen:
            shown = frames()
            self._seen[key] = yield from self.vision.look(shown.pictures, shown.legend)
        return self._seen[key]


# Only the last clip's looks are kept, and only while a scene holds that clip, so they never outlive a visit.
_kept: WeakKeyDictionary[Clip, Looks] = WeakKeyDictionary()
_lock = threading.Lock()


@contextmanager
def looks_at(clip: Clip, vision: VisionModel) -> Iterator[Looks]:
    """They are lent to one caller at a time; another who asks meanwhile starts afresh."""
    with _lock:
        looks = _kept.pop(clip, None)
    if not looks or looks.vision is not vision or looks.questions >= MAX_QUESTIONS:
        looks = Looks(vision)
    looks.questions += 1
    yield looks
    with _lock:
        _kept.clear()
        _kept[clip] = looks
