"""The public functions, and the one place where models are wired in.

`analyzing` and `overlaying` are the generator forms, for callers that show progress or may want to stop.
"""

import threading
from collections.abc import Generator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Unpack

import numpy as np

from roadscribe.core import pipeline
from roadscribe.core.asking.answers import Answer
from roadscribe.core.asking.ask import answer, checked_question
from roadscribe.core.backends.chat import ChatModel
from roadscribe.core.backends.detectors import runs_on_torch
from roadscribe.core.backends.large import Backends
from roadscribe.core.backends.models import Models
from roadscribe.core.backends.seams import Picture
from roadscribe.core.batch.inputs import Source as BatchSource
from roadscribe.core.batch.results import Batch, BatchProgress
from roadscribe.core.batch.review import Stages
from roadscribe.core.batch.run import run_batch
from roadscribe.core.diffvc.glance import Footage, Glimpse, glimpses, longest, read_shots
from roadscribe.core.errors import ModelError
from roadscribe.core.export.files import ExportOptions, export_file
from roadscribe.core.grounding import crops
from roadscribe.core.grounding.frames import GroundedFrames, ground
from roadscribe.core.grounding.overlay import render_overlay
from roadscribe.core.grounding.strategies import grounding_named
from roadscribe.core.perception.identity import read_gallery
from roadscribe.core.perception.photos import People, face_in, photos_by_name
from roadscribe.core.progress import Progress, Work, during, finish
from roadscribe.core.scene.actors import Actor
from roadscribe.core.scene.scene import Scene
from roadscribe.core.settings import load_settings
from roadscribe.core.tone.controls import Tone
from roadscribe.core.tone.extractor import shipped_extractor
from roadscribe.core.tone.presets import PRESETS
from roadscribe.core.tone.reading import Reading
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.probe import open_clip
from roadscribe.core.writing.brief import Source
from roadscribe.core.writing.chain import stream_caption
from roadscribe.core.writing.results import Caption, Draft

OVERLAY_SIDE = 1920
# Never released: only the first caller warms the models up, and nobody waits for it.
_cold = threading.Lock()


@cache
def models() -> Models:
    return Models(load_settings())


def backends() -> Backends:
    """Whether a large writer is on offer, and what goes to a model server. No model loads."""
    return models().backends()


def preparing() -> Work[dict[str, str]]:
    """Fetch, convert and load the models that every caption needs; returns each role's model."""
    roles, names = ("detector", "face_finder", "vision", "writer"), {}
    for number, role in enumerate(roles):
        yield Progress(f"Loading the {role.replace('_', ' ')} model", number / len(roles))
        names[role.replace("_", " ")] = getattr(models(), role).name
    yield Progress("Loading the first look model", 1.0)
    try:
        names["first look"] = models().first_look.name
    except ModelError as error:  # No caption needs it.
        names["first look"] = f"none: {error}"
    if not runs_on_torch(models().settings) and _cold.acquire(blocking=False):
        yield from during(_warming_up(models()), Progress("Warming up", 1.0))
    if models().settings.zero_gpu and models().backends().large_writer:
        with suppress(ModelError):  # The small writer still works, and the log says why.
            models().writer_for("large")
    return names


def _warming_up(loaded: Models) -> Work[None]:
    """OpenVINO lays out its weights at a model's first use, which would double the first caption's time."""
    blank = np.zeros((360, 640, 3), np.uint8)
    loaded.detector.detect(blank)
    if not loaded.vision.large:
        yield from loaded.vision.look([blank])
    if not isinstance(loaded.writer, ChatModel):
        yield from captioning("A car passes.", Tone(words=5, hashtags=True))


def analyzing(
    source: str | Path | Clip | Scene, grounding: str | None = None, people: People | None = None
) -> Work[Scene]:
    strategy = grounding_named(grounding or (source.grounding if isinstance(source, Scene) else "auto"))
    known = source if isinstance(source, Clip | Scene) else open_clip(source)
    # Photos are read first, so that a bad one is refused before the long work.
    gallery = (yield from read_gallery(people, models().yunet, models().face_matcher)) if people else None
    if isinstance(known, Clip):
        known = yield from pipeline.analyze_clip(known, strategy, models())
    elif strategy != known.grounding:
        known = yield from pipeline.reground(known, strategy, models())
    known = (yield from pipeline.match_people(known, gallery, models())) if gallery else known
    return (yield from pipeline.describe_named(known, models()))


def analyze(source: str | Path | Clip | Scene, grounding: str | None = None, people: People | None = None) -> Scene:
    """Find who is where and what happened. Given a Scene, runs only what a new `grounding` or `people` changes."""
    return finish(analyzing(source, grounding, people))


def writing(
    scene: Scene | Caption | str, tone: Tone | None = None, seed: int = 0, *, writer: str = "auto"
) -> Generator[Draft | Caption, None, None]:
    """As `stream`, but yields at every decoding step, changed or not, so that a caller can always stop promptly."""
    if isinstance(scene, str):
        source = Source.from_text(scene)
    elif isinstance(scene, Caption):
        source = Source(scene.facts, scene.names, scene.place, scene.date, scene.seconds, scene.models)
    else:
        names = [actor.name for actor in scene.actors if actor.name]
        facts = [fact.text for fact in scene.facts]
        source = Source(facts, names, scene.place, scene.date, scene.clip.duration, scene.models)
    return stream_caption(source, tone or Tone(), seed, lambda: models().writer_for(writer))


def stream(
    scene: Scene | str, tone: Tone | None = None, seed: int = 0, *, writer: str = "auto"
) -> Generator[Draft | Caption, None, None]:
    """Each stage's text so far, word by word. The last update is the caption that `write` returns."""
    last = None
    for update in writing(scene, tone, seed, writer=writer):
        if update != last and update.text:
            yield (last := update)


def write(scene: Scene | str, tone: Tone | None = None, seed: int = 0, *, writer: str = "auto") -> Caption:
    """A checked caption. A string stands for a scene: its sentences or lines are the facts, most important first."""
    *_, caption = stream(scene, tone, seed, writer=writer)
    assert isinstance(caption, Caption)
    return caption


def captioning(
    scene: Scene | Caption | str, tone: Tone | None = None, seed: int = 0, *, writer: str = "auto"
) -> Work[Caption]:
    tone = tone or Tone()
    for update in writing(scene, tone, seed, writer=writer):
        if isinstance(update, Caption):
            break
        yield Progress(f"Drafting: {update.stage}", len(update.text.split()) / tone.words)
    assert isinstance(update, Caption)
    return update


def rewrite(caption: Caption) -> Caption:
    """The caption written again from its own facts, tone and seed. The same writer gives the same words."""
    small = caption.models.get("writer", "").startswith(models().settings.model)
    return finish(captioning(caption, caption.tone, caption.seed, writer="small" if small else "auto"))


def exporting(
    scene: Scene, path: str | Path, caption: Caption | Tone | str | None = None, **options: Unpack[ExportOptions]
) -> Work[Path]:
    return export_file(scene, Path(path), caption, lambda tone: captioning(scene, tone), models(), **options)


def export(
    scene: Scene, path: str | Path, caption: Caption | Tone | str | None = None, **options: Unpack[ExportOptions]
) -> Path:
    """By suffix: a clip to post (.mp4, .gif), timed descriptions (.srt, .vtt), .json, or an incident report (.html).

    A clip and JSON hold `caption`, which is written first if it is a Tone or None; "" burns none in. A clip is trimmed
    to the event, and its heads and plates are blurred, unless `options` say otherwise.
    """
    return finish(exporting(scene, path, caption, **options))


def overlaying(
    scene: Scene, path: str | Path, grounding: str | Sequence[str] | None = None, max_side: int | None = OVERLAY_SIDE
) -> Work[Path]:
    names = [grounding] if isinstance(grounding, str) else grounding or [scene.grounding]
    return render_overlay(scene.clip, scene.actors, [grounding_named(name) for name in names], Path(path), max_side)


def overlay(
    scene: Scene, path: str | Path, grounding: str | Sequence[str] | None = None, max_side: int | None = OVERLAY_SIDE
) -> Path:
    """Write the clip with its boxes as MP4. Several groundings stand side by side. No model runs."""
    return finish(overlaying(scene, path, grounding, max_side))


def batching(
    source: BatchSource,
    out: str | Path,
    tone: Tone | None = None,
    seed: int = 0,
    grounding: str | None = None,
    *,
    ray: str | None = None,
    stages: Stages | None = None,
) -> Generator[BatchProgress, None, Batch]:
    """`stages` replaces `analyzing` and `writing`, as a host does to put them on a GPU."""
    tone, strategy = tone or PRESETS["neutral report"], grounding_named(grounding or "auto")
    return run_batch(source, Path(out), tone, seed, strategy, stages or Stages(analyzing, writing), ray)


def batch(
    source: BatchSource,
    out: str | Path,
    tone: Tone | None = None,
    seed: int = 0,
    grounding: str | None = None,
    *,
    ray: str | None = None,
) -> Batch:
    """Caption each file of a folder or a list, and write the tables to `out`. A rerun does only what is missing."""
    return finish(batching(source, out, tone, seed, grounding, ray=ray))


def asking(scene: Scene, question: str, method: str | None = None) -> Work[Answer]:
    """Some of its steps are an `AnswerSoFar`, with the text of a sentence as it grows."""
    question = checked_question(question, method)
    yield Progress("Loading the vision model", 0.0)
    return (yield from answer(scene, question, models().vision, method))


def ask(scene: Scene, question: str, method: str | None = None) -> Answer:
    """A "who" question gets a given name, UNIDENTIFIED or NOBODY, by "scoring" or "prompt"; any other, a sentence."""
    return finish(asking(scene, question, method))


def check_photo(name: str, photo: str | Path) -> str:
    """Refuses a reference photo that `analyze` would refuse. Gives the name as a match would spell it."""
    (spelt,) = photos_by_name({name: photo})
    face_in(Path(photo), spelt, models().yunet)
    return spelt


def thumbnails(scene: Scene, actors: Sequence[Actor] | None = None, side: int = 128) -> dict[str, Picture]:
    """By id, a square RGB picture of each of these actors, or of all, from when it is best seen. No model runs."""
    return crops.thumbnails(scene.clip, scene.actors, scene.actors if actors is None else actors, side)


def glancing(footage: Footage, seed: int = 0) -> Generator[Glimpse, None, None]:
    """Each shot's sentence at each denoising step. Another seed draws another sample."""
    yield from glimpses(read_shots(footage), seed, models().first_look)


def glance(footage: Footage, seed: int = 0) -> str:
    """DiffVC's rough, unchecked sentence for a clip's longest shot, or for a list of PIL images."""
    return longest(list(glancing(footage, seed))).text


def grounded_frames(scene: Scene) -> list[GroundedFrames]:
    """The frames and legend of each of the vision model's looks at the scene."""
    return [ground(scene.clip, scene.actors, grounding_named(scene.grounding), view.times) for view in scene.views]


def read_tone(text: str, facts: Sequence[str] = ()) -> Reading:
    """Measure any caption's tone. `.as_tone()` gives the controls that ask for it."""
    return shipped_extractor().read(text, facts)
