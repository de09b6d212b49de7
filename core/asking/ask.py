"""Which method answers which question."""

from dataclasses import replace
from typing import get_args

from roadscribe.core.asking.answers import Answer, Method
from roadscribe.core.asking.looks import Looks, looks_at
from roadscribe.core.asking.open_questions import answer_openly, cannot_be_seen
from roadscribe.core.asking.prompting import identity_frames, prompted_name, telling_times
from roadscribe.core.asking.scoring import by_scoring
from roadscribe.core.asking.wording import Wanted, read_who
from roadscribe.core.backends.seams import VisionModel
from roadscribe.core.errors import SceneError
from roadscribe.core.progress import Work
from roadscribe.core.scene.actors import NOBODY, UNIDENTIFIED
from roadscribe.core.scene.scene import Scene

MAX_QUESTION_CHARACTERS = 300
METHODS: tuple[Method, ...] = get_args(Method)


def checked_question(question: str, method: str | None = None) -> str:
    question = " ".join(question.split())
    if not any(map(str.isalnum, question)) or len(question) > MAX_QUESTION_CHARACTERS:
        raise SceneError(f"A question takes some words, and at most {MAX_QUESTION_CHARACTERS} characters.")
    if method and method not in METHODS:
        raise SceneError(f"{method!r} is not a method; choose {' or '.join(METHODS)}.")
    return question


def answer(scene: Scene, question: str, vision: VisionModel, method: str | None = None) -> Work[Answer]:
    question = checked_question(question, method)
    wanted = read_who(question, scene.actors)
    if wanted and cannot_be_seen(question, ()):
        raise SceneError("Pictures cannot show blame, injury, speed or intent; ask who did something visible.")
    with looks_at(scene.clip, vision) as looks:
        if not wanted:
            found = yield from answer_openly(scene, question, looks)
        elif (method or ("prompt" if vision.large else "scoring")) == "prompt" and not wanted.known:
            found = yield from _by_prompt(scene, question, wanted, looks)
        else:
            found = yield from by_scoring(scene, wanted, looks)
    return replace(found, models={**scene.models, "vision": vision.name})


def _by_prompt(scene: Scene, question: str, wanted: Wanted, looks: Looks) -> Work[Answer]:
    """The prompt gives a word only. Scoring then finds the track to point out, and takes over from a useless reply."""
    known = tuple(actor for actor in scene.actors if actor.name)
    around = wanted.time if wanted.time and 0 < wanted.time <= scene.clip.duration else None
    key = (scene.grounding, known) if around is None else (scene.grounding, known, around)
    viewing = yield from looks.at_frames(key, lambda: identity_frames(scene, telling_times(scene, around)))
    name = yield from prompted_name(viewing, question, known)
    if name == NOBODY:
        return Answer(NOBODY, None, 0.5, method="prompt")
    tracks = [actor for actor in scene.actors if (actor.name or UNIDENTIFIED) == name]
    if not name or not tracks:
        return (yield from by_scoring(scene, wanted, looks))
    pointed = yield from by_scoring(scene, wanted, looks, among=tracks)
    if pointed.actor:
        return replace(pointed, method="prompt")
    return Answer(name, tracks[0] if name != UNIDENTIFIED else None, 0.3, method="prompt")
