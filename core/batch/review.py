"""The work on one clip. It writes nothing, so it runs the same here and on a cluster."""

import logging
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace

import cv2

from roadscribe.core.batch.inputs import Item, printable
from roadscribe.core.batch.results import Row
from roadscribe.core.errors import ModelError, RoadscribeError
from roadscribe.core.grounding.drawing import draw
from roadscribe.core.grounding.strategies import Mark
from roadscribe.core.progress import Progress, Work
from roadscribe.core.scene.happenings import Event
from roadscribe.core.scene.scene import Scene
from roadscribe.core.tone.controls import Tone
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import frames_at
from roadscribe.core.video.probe import open_clip
from roadscribe.core.writing.results import Caption, Draft

THUMBNAIL_SIDE = 480


@dataclass(frozen=True)
class Stages:
    """What sees a clip and what writes about it."""

    analyzing: Callable[[Clip, str], Work[Scene]]
    writing: Callable[[Scene, Tone, int], Generator[Draft | Caption, None, None]]
    # Which writer `writing` uses, so that a rerun with another one writes again.
    writer: str = "auto"


@dataclass(frozen=True)
class Task:
    item: Item
    tone: Tone
    seed: int
    grounding: str
    # An earlier run's, when only the caption has to be written again.
    scene: Scene | None = None


@dataclass(frozen=True)
class Outcome:
    item: Item
    row: Row
    scene: Scene | None = None
    thumbnail: bytes | None = None


def reviewing(task: Task, stages: Stages) -> Work[Outcome]:
    """A bad file gives a failed row. A missing model would fail every file, so that ends the batch."""
    try:
        return (yield from _review(task, stages))
    except ModelError:
        raise
    except RoadscribeError as error:
        return failure(task.item, str(error))
    except Exception as error:
        logging.getLogger("roadscribe").error("Unexpected failure on %r", task.item.name, exc_info=error)
        return failure(task.item, f"Something went wrong ({type(error).__name__}); the log has the details.")


def failure(item: Item, problem: str) -> Outcome:
    return Outcome(item, Row(item.name, item.path, "failed", printable(problem)))


def _review(task: Task, stages: Stages) -> Work[Outcome]:
    clip = open_clip(task.item.path)
    scene = replace(task.scene, clip=clip) if task.scene else (yield from stages.analyzing(clip, task.grounding))
    with closing(stages.writing(scene, task.tone, task.seed)) as updates:
        while not isinstance(caption := next(updates), Caption):
            yield Progress("Writing the caption", 1.0)
    row = Row(
        task.item.name,
        task.item.path,
        "done",
        problem=clip.damage,
        severity="routine",
        duration=round(clip.duration, 2),
        caption=caption.text,
        notes=caption.notes,
        facts=caption.facts,
        models=caption.models,
    )
    event = scene.events[0] if scene.events else None
    if event:
        row = replace(
            row,
            severity=event.severity,
            possible_collision=event.possible_collision or event.kind == "possible_collision",
            event=scene.describe(event),
            time=round(event.peak, 2),
            confidence=round(event.confidence, 2),
        )
    return Outcome(task.item, row, scene, _thumbnail(scene, event))


def _thumbnail(scene: Scene, event: Event | None) -> bytes:
    """The key moment as JPEG, with those in it boxed."""
    time = event.peak if event else scene.views[0].times[0]
    involved = [actor for actor in (event.actor, event.other) if actor] if event else []
    if involved:
        time = min(max(time, involved[0].start), involved[0].end)
    (frame,) = frames_at(scene.clip, [time], max_side=THUMBNAIL_SIDE)
    marks = [Mark(actor, box, on_face=False) for actor in involved if (box := actor.box_at(time))]
    picture = draw(frame.picture, marks, frame.picture.shape[1] / scene.clip.width)
    _, encoded = cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 85])
    return encoded.tobytes()
