"""`roadscribe evaluate identity`: scoring, against BAC's prompt under each grounding strategy."""

import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from statistics import median

from roadscribe.core.api import analyzing, asking, captioning, models
from roadscribe.core.asking.prompting import identity_frames, prompted_caption, prompted_name, telling_times
from roadscribe.core.documents import write_document
from roadscribe.core.errors import RoadscribeError, SceneError
from roadscribe.core.evaluation.identity_cases import Asked, Case, labelled_case, our_labels, shot_case
from roadscribe.core.evaluation.shares import share
from roadscribe.core.grounding.strategies import GROUNDINGS, MIN_FACE_AREA, grounding_named
from roadscribe.core.progress import Progress, Work, during
from roadscribe.core.scene.actors import NOBODY, UNIDENTIFIED, area
from roadscribe.core.scene.phrases import name_pattern
from roadscribe.core.tone.controls import Tone
from roadscribe.core.training.identity_dataset import invents_a_name
from roadscribe.core.training.identity_shots import FILE_NAME, read_shots, shot_folders

SYSTEMS = ("scoring", *(grounding for grounding in GROUNDINGS if grounding != "none"))
WORDS_A_NAME = 12


@dataclass(frozen=True)
class Reply:
    case: str
    type: str
    question: str
    truth: str
    # None where the model's words were no answer.
    said: str | None
    face: str | None
    # Where the right tracks are known and the system points one out.
    pointed_rightly: bool | None = None


@dataclass
class Results:
    replies: list[Reply] = field(default_factory=list)
    # Each caption, with the names that it should hold.
    captions: list[tuple[str, list[str]]] = field(default_factory=list)


def evaluate_identity(
    folder: Path, part: str, systems: Sequence[str] | None, answers: Path | None, *, with_captions: bool
) -> Work[dict[str, dict[str, str]]]:
    results = {name if name == "scoring" else grounding_named(name): Results() for name in systems or SYSTEMS}
    shots, labels = read_shots(shot_folders(folder)), our_labels()
    clips = [file for file in sorted(folder.rglob("*.mp4")) if file.stem in labels and not shots]
    clips = [file for file in clips if part == "all" or labels[file.stem].kept_back == (part == "report")]
    if not shots and not clips:
        raise RoadscribeError(f"{folder} holds no {FILE_NAME}, and none of our test clips.")
    for number, file in enumerate(clips):
        step = Progress(f"Asking about {file.name}", number / len(clips))
        case = labelled_case((yield from during(analyzing(file), step)), labels[file.stem])
        yield from during(run_case(case, results, with_captions=with_captions), step)
    for number, (place, shot) in enumerate(shots):
        step = Progress("Asking about the shots", number / len(shots))
        with tempfile.TemporaryDirectory() as scratch:
            case = yield from during(shot_case(place, shot, Path(scratch) / "shot.mp4", models().detector), step)
            yield from during(run_case(case, results, with_captions=with_captions), step)
    if answers:
        write_document({system: asdict(found) for system, found in results.items()}, answers, RoadscribeError)
    return {system: figures(found) for system, found in results.items()}


def run_case(case: Case, results: dict[str, Results], *, with_captions: bool) -> Work[None]:
    names = sorted({actor.name for actor in case.scene.actors if actor.name})
    for system, found in results.items():
        if system == "scoring":
            for asked in case.questions:
                found.replies.append((yield from _scored(case, asked)))
            captioner = captioning(case.scene, Tone(words=min(80, WORDS_A_NAME * (len(names) + 1))))
            caption = (yield from captioner).text if with_captions else None
        else:
            scene = replace(case.scene, grounding=system)
            shown = identity_frames(scene, case.times or telling_times(scene))
            viewing = yield from models().vision.look(shown.pictures, shown.legend)
            caption = (yield from prompted_caption(viewing)) if with_captions else None
            for asked in case.questions:
                found.replies.append(_reply(case, asked, (yield from prompted_name(viewing, asked.text, scene.actors))))
        found.captions += [] if caption is None else [(caption, names)]


def _scored(case: Case, asked: Asked) -> Work[Reply]:
    try:
        answer = yield from asking(case.scene, asked.text, "scoring")
    except SceneError:  # A question that the product refuses is one that it got wrong.
        return _reply(case, asked, None)
    right = None if asked.tracks is None else answer.actor in asked.tracks
    return replace(_reply(case, asked, answer.text if answer.method else None), pointed_rightly=right)


def _reply(case: Case, asked: Asked, said: str | None) -> Reply:
    sizes = [area(face.box) for track in asked.tracks or () for face in track.faces]
    size = f"face {'from' if median(sizes) >= MIN_FACE_AREA else 'under'} 4,000 px²" if sizes else "no face in view"
    return Reply(case.name, asked.type, asked.text, asked.answer, said, None if asked.tracks is None else size)


def figures(found: Results) -> dict[str, str]:
    replies, no_name = found.replies, (UNIDENTIFIED, NOBODY)
    groups = {"overall": replies, "named": [reply for reply in replies if reply.truth not in no_name]}
    groups |= {truth: [reply for reply in replies if reply.truth == truth] for truth in no_name}
    groups |= {kind: [reply for reply in replies if reply.type == kind] for kind in sorted({r.type for r in replies})}
    groups |= {size: [r for r in replies if r.face == size] for size in sorted({r.face for r in replies if r.face})}
    table = {name: share(reply.said == reply.truth for reply in group) for name, group in groups.items()}
    table["wrong name given"] = share(reply.said not in (reply.truth, None, *no_name) for reply in replies)
    table["no usable reply"] = share(reply.said is None for reply in replies)
    if pointed := [r.pointed_rightly for r in groups[UNIDENTIFIED] if r.pointed_rightly is not None]:
        table["right stranger pointed out"] = share(pointed)
    if found.captions:
        table["names once in the caption"] = share(
            name_pattern(names).findall(text).count(name) == 1 for text, names in found.captions for name in names
        )
        table["captions with another name"] = share(invents_a_name(text, names) for text, names in found.captions)
    return table
