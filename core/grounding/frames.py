"""The grounded frames and legend that the vision model gets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from roadscribe.core.backends.seams import Picture
from roadscribe.core.grounding.drawing import colour_of, draw
from roadscribe.core.grounding.strategies import Grounding, Mark, Marker
from roadscribe.core.scene.actors import Actor, area
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import Frame, frames_at

MAX_SIDE = 640
# More boxes than this hide the scene from a small model; the largest are kept.
MAX_MARKS = 6


@dataclass(frozen=True)
class GroundedFrames:
    times: tuple[float, ...]
    pictures: tuple[Picture, ...]
    legend: str


def ground(clip: Clip, actors: Sequence[Actor], grounding: Grounding, times: Sequence[float]) -> GroundedFrames:
    """The same arguments always give the same frames, so a scene need not keep them."""
    return ground_frames(frames_at(clip, times, max_side=MAX_SIDE), clip, actors, grounding)


def ground_frames(
    frames: Iterable[Frame], clip: Clip, actors: Sequence[Actor], grounding: Grounding, max_marks: int = MAX_MARKS
) -> GroundedFrames:
    frames, marker = list(frames), Marker(actors, grounding)
    marks = [sorted(marker.marks_at(frame.time), key=lambda mark: -area(mark.box))[:max_marks] for frame in frames]
    pictures = [
        draw(frame.picture, shown if marker.draws else (), frame.picture.shape[1] / clip.width)
        for frame, shown in zip(frames, marks, strict=True)
    ]
    return GroundedFrames(tuple(frame.time for frame in frames), tuple(pictures), _legend(marks, marker, clip))


def _legend(marks: Sequence[Sequence[Mark]], marker: Marker, clip: Clip) -> str:
    by_id = {mark.actor.id: mark for shown in marks for mark in shown}
    lines = [", ".join(_entry(mark, marker) for _, mark in sorted(by_id.items())) + "."] if by_id else []
    if marker.writes_coordinates and by_id:
        lines.append("Positions are [ymin, xmin, ymax, xmax] from 0 to 1000.")
        for number, shown in enumerate(marks, 1):
            lines.append(f"Frame {number}: " + (", ".join(_position(mark, clip) for mark in shown) or "nobody"))
    return "\n".join(lines)


def _entry(mark: Mark, marker: Marker) -> str:
    kind = "person" if mark.actor.kind == "pedestrian" else mark.actor.kind
    box = f" ({colour_of(mark.actor)} box)" if marker.draws else ""
    return f"{mark.actor.id}{box}: {kind}" + ("'s face" if mark.on_face else "")


def _position(mark: Mark, clip: Clip) -> str:
    x1, y1, x2, y2 = mark.box
    shares = y1 / clip.height, x1 / clip.width, y2 / clip.height, x2 / clip.width
    return f"{mark.actor.id} {[min(max(round(1000 * share), 0), 1000) for share in shares]}"
