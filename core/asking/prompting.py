"""BAC's method: the model sees eight frames with the known people marked, and is told their names."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from roadscribe.core.asking.answers import STAGE
from roadscribe.core.asking.prompts import PROMPTS
from roadscribe.core.backends.seams import Viewing
from roadscribe.core.grounding.frames import MAX_SIDE, GroundedFrames, ground_frames
from roadscribe.core.grounding.strategies import Grounding, grounding_named
from roadscribe.core.progress import Progress, Work, relay
from roadscribe.core.scene.actors import NOBODY, UNIDENTIFIED, Actor, spread
from roadscribe.core.scene.phrases import name_pattern
from roadscribe.core.scene.scene import Scene
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import Frame, frames_at

FRAMES = 8
MAX_ANSWER_TOKENS, MAX_CAPTION_TOKENS = 16, 64
MAX_KNOWN_MARKS = 16


def uniform_times(start: float, end: float) -> list[float]:
    return [start + (end - start) * (number + 0.5) / FRAMES for number in range(FRAMES)]


def telling_times(scene: Scene, around: float | None = None) -> list[float]:
    """Uniform, but moved where that would miss a named actor or the time asked about."""
    if around is not None:
        return uniform_times(max(0.0, around - 1), min(scene.clip.duration, around + 1))
    times = uniform_times(0, scene.clip.duration)
    shown = {actor.name for actor in scene.actors if any(map(actor.box_at, times))}
    missed = {a.name: a.track[len(a.track) // 2].time for a in scene.actors if a.name and a.name not in shown}
    extra = spread(list(missed.values()), FRAMES // 2)
    return sorted([*spread(times, FRAMES - len(extra)), *extra])


def identity_frames(scene: Scene, times: Sequence[float]) -> GroundedFrames:
    return with_names(
        frames_at(scene.clip, times, max_side=MAX_SIDE), scene.clip, scene.actors, grounding_named(scene.grounding)
    )


def with_names(frames: Iterable[Frame], clip: Clip, actors: Sequence[Actor], grounding: Grounding) -> GroundedFrames:
    known = [actor for actor in actors if actor.name]
    shown = ground_frames(frames, clip, known, grounding, MAX_KNOWN_MARKS)
    in_view = [actor for actor in known if any(map(actor.box_at, shown.times))]
    names = ", ".join(str(a.name) if grounding == "none" else f"{a.id} is {a.name}" for a in in_view)
    return replace(
        shown, legend="\n".join(filter(None, [shown.legend, names and PROMPTS["names"].format(names=names)]))
    )


def prompted_name(viewing: Viewing, question: str, actors: Sequence[Actor]) -> Work[str | None]:
    """A given name, UNIDENTIFIED or NOBODY; None if the reply is none of them."""
    reply = yield from quietly(viewing, PROMPTS["who"].format(question=question), MAX_ANSWER_TOKENS)
    meant = {word.lower(): actor.name for actor in actors if actor.name for word in (actor.id, actor.name)}
    meant = (
        dict.fromkeys(["nobody", "no one"], NOBODY) | dict.fromkeys(["unidentified", "unknown"], UNIDENTIFIED) | meant
    )
    pattern = name_pattern(meant, re.I)
    said = {meant.get(word.lower()) for word in pattern.findall(reply)}
    if len(said) > 1:  # "Bo is next to Ada."
        said -= {meant.get(word.lower()) for word in pattern.findall(question)}
    return said.pop() if len(said) == 1 else None


def prompted_caption(viewing: Viewing) -> Work[str]:
    return quietly(viewing, PROMPTS["caption"], MAX_CAPTION_TOKENS)


def quietly(viewing: Viewing, request: str, max_tokens: int) -> Work[str]:
    return relay(viewing.reply(request, max_tokens), lambda text: Progress(STAGE, len(text.split()) / max_tokens))
