"""What it looks like: closed questions to the vision model, of which only confident answers are kept."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from roadscribe.core.backends.seams import Picture, VisionModel
from roadscribe.core.grounding.frames import ground
from roadscribe.core.grounding.strategies import Grounding
from roadscribe.core.progress import Work
from roadscribe.core.scene.actors import PEOPLE, Actor, Sighting, area
from roadscribe.core.scene.facts import View
from roadscribe.core.scene.questions import ask
from roadscribe.core.scene.sheet import prominent
from roadscribe.core.tone.claims import mentions_in
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import frames_at

DESCRIBE = "Describe this picture in one short sentence."
# On a crop smaller than this the model makes things up.
MIN_CROP_PIXELS = 40
CROP_MARGIN = 1.25
CROP_SOURCE_SIDE = 1920

_ABOUT_THE_MARKS = re.compile(
    r"\b(box(es)?|rectangles?|squares?|label\w*|highlight\w*|outlin\w+|[PVA]\d+)\b", re.IGNORECASE
)
_FRAMING = re.compile(
    r"^(in (the|this) (image|video|picture)s?,|(the|this) (image|video|picture)s? (shows?|depicts?))\s*", re.I
)


def view_scene(
    clip: Clip, actors: Sequence[Actor], view: View, grounding: Grounding, vision: VisionModel
) -> Work[View]:
    """The view at the same times, with fresh answers."""
    frames = ground(clip, actors, grounding, view.times)
    viewing = yield from vision.look(frames.pictures, frames.legend)
    # The model misses a road seen from overhead or hidden by a bus, so sure traffic settles the matter first.
    traffic = any(actor.kind not in ("pedestrian", "animal") for actor in prominent(actors, clip))
    if traffic or (yield from ask(viewing, "scene")):
        answers = yield from ask(viewing, "road")
        if "light" in answers and answers["light"].value == "day":
            answers |= yield from ask(viewing, "daylight")
        return replace(view, is_road=True, answers=answers, description=None)
    answers = yield from ask(viewing, "elsewhere")
    if view.is_road:
        # Asked freely about a marked frame, a small model describes the marks.
        unmarked = yield from vision.look(ground(clip, actors, "none", view.times).pictures)
        view = replace(view, description=checked_description((yield from unmarked.describe(DESCRIBE)), actors))
    return replace(view, is_road=False, answers=answers)


def view_actor(clip: Clip, actor: Actor, vision: VisionModel, *, hit_at: float | None = None) -> Work[Actor]:
    """The actor with its colour and type. Crops carry no boxes, whose colours would be taken for the actor's."""
    if actor.kind in ("animal", "train") or not (crop := _crop(clip, actor.track)).size:
        return actor
    viewing = yield from vision.look([crop])
    if actor.kind in PEOPLE:
        answers = yield from ask(viewing, "person")
    else:
        answers = yield from ask(viewing, "vehicle", actor.kind)
        if hit_at is not None and (after := _crop(clip, [one for one in actor.track if one.time > hit_at])).size:
            answers |= yield from ask((yield from vision.look([after])), "afterwards", actor.kind)
    said = {topic: answer.value for topic, answer in answers.items()}
    subtype = said.get("type", actor.subtype)
    damaged = said.get("damage") == "yes"
    return replace(actor, colour=said.get("colour"), posture=said.get("posture"), subtype=subtype, damaged=damaged)


def checked_description(description: str, actors: Sequence[Actor]) -> str | None:
    """The model's own sentence, unless it is about our boxes or holds a road user or harm that the tracks lack."""
    tracked = {word for actor in actors for word in (actor.kind, actor.subtype) if word}
    if tracked & PEOPLE:
        tracked |= {"person", "man", "woman", "child", "stranger"}
    stated = [mention.claim for mention in mentions_in(description) if mention.claim.group in ("users", "harm")]
    text = _FRAMING.sub("", description)
    if not text or _ABOUT_THE_MARKS.search(text) or any(not {c.name, *c.implied_by} & tracked for c in stated):
        return None
    return text[0].upper() + text[1:]


def _crop(clip: Clip, sightings: Sequence[Sighting]) -> Picture:
    """The clearest sighting, square and with some context; empty if none is large enough."""

    def clarity(sighting: Sighting) -> float:
        x1, y1, x2, y2 = sighting.box
        whole = min(x1, y1, clip.width - x2, clip.height - y2) > 0.01 * clip.width
        return float(area(sighting.box) ** 0.5 * sighting.confidence**2 * (1 if whole else 0.5))

    best = max(sightings, key=clarity, default=None)
    if not best or area(best.box) < MIN_CROP_PIXELS**2:
        return np.zeros((0, 0, 3), dtype=np.uint8)
    (frame,) = frames_at(clip, [best.time], max_side=CROP_SOURCE_SIDE)
    x1, y1, x2, y2 = np.array(best.box) * frame.picture.shape[1] / clip.width
    half, x, y = CROP_MARGIN * max(x2 - x1, y2 - y1) / 2, (x1 + x2) / 2, (y1 + y2) / 2
    return frame.picture[max(0, int(y - half)) : int(y + half), max(0, int(x - half)) : int(x + half)]
