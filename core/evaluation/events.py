"""Scoring the first event against labelled clips."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from roadscribe.core.backends.models import Models
from roadscribe.core.documents import read_json
from roadscribe.core.errors import RoadscribeError
from roadscribe.core.evaluation.shares import share
from roadscribe.core.perception.tracking import track_actors
from roadscribe.core.pipeline import analyze_clip
from roadscribe.core.progress import Progress, Work, during
from roadscribe.core.scene.actors import VEHICLES
from roadscribe.core.scene.events import find_events
from roadscribe.core.settings import ASSETS
from roadscribe.core.tone.claims import mentions_in
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import frames_at
from roadscribe.core.video.probe import open_clip

OUR_LABELS = ASSETS / "evaluation" / "incidents.json"
MIN_CALM_SECONDS = 1.5
STOCK_FRAMES = 8
_KINDS = dict.fromkeys([*VEHICLES, "van", "taxi"], "vehicle") | dict.fromkeys(
    ["person", "man", "woman", "child"], "pedestrian"
)


class Label(BaseModel):
    """A clip with no `impact` is uneventful. One with no `actor` is left out of the actor score."""

    actor: str | None = None
    start: float | None = None
    impact: float | None
    light: str | None = None


class OurLabels(BaseModel):
    labels: dict[str, Label]
    kept_back: list[str]


@dataclass(frozen=True)
class Verdict:
    # The stock model gets credit for any road user that it mentions.
    kinds: frozenset[str]
    peak: float | None
    incident: bool
    light: str | None
    # For the calm stretch before an incident, where there is one and it was looked at.
    incident_before: bool | None = None


def evaluate_events(folder: Path, part: str, models: Models, *, with_stock: bool) -> Work[dict[str, dict[str, str]]]:
    cases = _cases(folder, part)
    labels = [label for _, label in cases]
    verdicts: dict[str, list[Verdict]] = {"Roadscribe": [], "stock model": []}
    for number, (clip, label) in enumerate(cases):
        step = Progress(f"Scoring {clip.path.name}", number / len(cases))
        verdicts["Roadscribe"].append((yield from during(_ours(clip, label, models), step)))
        if with_stock:
            verdicts["stock model"].append((yield from during(_stock(clip, models), step)))
    verdicts["trivial guess"] = [_guess(clip, label, labels) for clip, label in cases]
    return {system: _score(found, labels) for system, found in verdicts.items() if found}


def _cases(folder: Path, part: str) -> list[tuple[Clip, Label]]:
    """Clips in or under the folder, labelled by a labels.json beside them or else by ours."""
    ours = read_json(OUR_LABELS, TypeAdapter(OurLabels))
    labelled = {file: ours.labels[file.name] for file in folder.rglob("*") if file.name in ours.labels}
    for file in folder.rglob("labels.json"):
        labelled |= {
            file.parent / name: label for name, label in read_json(file, TypeAdapter(dict[str, Label])).items()
        }
    chosen = [file for file in sorted(labelled) if part == "all" or (file.name in ours.kept_back) == (part == "report")]
    if not chosen:
        raise RoadscribeError(f"{folder} holds no labelled clips; add a labels.json.")
    return [(open_clip(file), labelled[file]) for file in chosen]


def _has_calm_stretch(label: Label) -> bool:
    return label.impact is not None and (label.start or 0) >= MIN_CALM_SECONDS


def _ours(clip: Clip, label: Label, models: Models) -> Work[Verdict]:
    scene = yield from analyze_clip(clip, "auto", models)
    before = None
    if _has_calm_stretch(label):
        calm = open_clip(clip.path, 0, label.start)
        tracks = yield from track_actors(calm, models.detector)
        before = any(event.severity == "incident" for event in find_events(tracks, calm))
    first = scene.events[0] if scene.events else None
    kinds = frozenset([_KINDS.get(first.actor.kind, first.actor.kind)] if first and first.actor else [])
    incident = bool(first and first.severity == "incident")
    return Verdict(kinds, first.peak if first else None, incident, scene.views[0].says("light"), before)


def _stock(clip: Clip, models: Models) -> Work[Verdict]:
    times = [clip.duration * (number + 0.5) / STOCK_FRAMES for number in range(STOCK_FRAMES)]
    viewing = yield from models.vision.look([frame.picture for frame in frames_at(clip, times, max_side=640)])
    description = yield from viewing.describe("Describe the key road event in one sentence.")
    kinds = frozenset(_KINDS.get(mention.claim.name, mention.claim.name) for mention in mentions_in(description))
    incident = viewing.choose("Is there a collision or a near miss? Answer yes or no.", {"yes": ["yes"], "no": ["no"]})
    light = viewing.choose("Is it day or night?\nGive a very brief answer.", {"day": ["day"], "night": ["night"]})
    return Verdict(kinds, None, incident["yes"] > 0.5, "day" if light["day"] > 0.5 else "night")


def _guess(clip: Clip, label: Label, labels: Sequence[Label]) -> Verdict:
    """The commonest kind, the clip's midpoint, always an incident, always day."""
    commonest = Counter(other.actor for other in labels if other.actor).most_common(1)
    return Verdict(
        frozenset(kind for kind, _ in commonest), clip.duration / 2, True, "day", _has_calm_stretch(label) or None
    )


def _score(verdicts: Sequence[Verdict], labels: Sequence[Label]) -> dict[str, str]:
    pairs = list(zip(verdicts, labels, strict=True))
    incidents = [(verdict, label, label.impact) for verdict, label in pairs if label.impact is not None]
    alarms = [verdict.incident for verdict, label in pairs if label.impact is None]
    alarms += [verdict.incident_before for verdict in verdicts if verdict.incident_before is not None]
    timed = any(verdict.peak is not None for verdict in verdicts)
    return {
        "actor of the right kind": share(label.actor in v.kinds for v, label, _ in incidents if label.actor),
        "peak within 1 s": share(v.peak is not None and abs(v.peak - at) <= 1 for v, _, at in incidents if timed),
        "incidents rated incident": share(verdict.incident for verdict, _, _ in incidents),
        "calm not rated incident": share(not alarm for alarm in alarms),
        "day or night": share(verdict.light == label.light for verdict, label in pairs if label.light),
    }
