"""`roadscribe dataset tones`: RoadTones' way of giving one event many tones."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors

from roadscribe.core.api import read_tone, write
from roadscribe.core.documents import read_json, read_json_lines
from roadscribe.core.errors import RoadscribeError
from roadscribe.core.progress import Progress, Work
from roadscribe.core.tone.controls import Tone
from roadscribe.core.tone.corpus import Record, Sheet
from roadscribe.core.tone.reading import Reading
from roadscribe.core.tone.vocabulary import STYLES, TRAITS
from roadscribe.core.writing.brief import Source


class Post(BaseModel):
    summary: str = Field(pattern=r"\w")
    caption: str = Field(pattern=r"\w")
    clip: Path | None = None


def build_tone_dataset(source: Path, out: Path, neighbours: int, keep: int, seed: int) -> Work[int]:
    """Append a sheet for each event that `out` lacks; returns how many records were written."""
    is_lines = source.suffix.lower() == ".jsonl"
    posts = read_json_lines(source, TypeAdapter(Post)) if is_lines else read_json(source, TypeAdapter(list[Post]))
    events: dict[str, list[Post]] = {}
    for post in posts:
        events.setdefault(post.summary, []).append(post)
    if len(events) < 2:
        raise RoadscribeError(f"{source} needs at least two different summaries, so that each has a neighbour.")
    facts = [Source.from_text(summary).facts for summary in events]
    profiles = [
        [read_tone(post.caption, told) for post in of_event]
        for of_event, told in zip(events.values(), facts, strict=True)
    ]
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(events)
    nearest = (
        NearestNeighbors(n_neighbors=min(neighbours, len(events) - 1)).fit(vectors).kneighbors(return_distance=False)
    )

    done = {sheet.sheet for sheet in read_json_lines(out, TypeAdapter(Sheet))} if out.exists() else set()
    out.parent.mkdir(parents=True, exist_ok=True)
    written = 0
    for number, (summary, of_event) in enumerate(events.items()):
        yield Progress("Writing captions", number / len(events))
        if (name := hashlib.sha256(summary.encode()).hexdigest()[:12]) in done:
            continue
        tones = least_alike(
            profiles[number], [profile for other in nearest[number] for profile in profiles[other]], keep
        )
        if records := [record for tone in tones if (record := _record(summary, tone, seed))]:
            clip = next(((source.parent / post.clip).resolve() for post in of_event if post.clip), None)
            sheet = Sheet(sheet=name, facts=list(facts[number]), records=records, clip=clip)
            with out.open("a", encoding="utf-8") as file:
                file.write(sheet.model_dump_json(exclude_defaults=True) + "\n")
            written += len(records)
    return written


def least_alike(own: Sequence[Reading], offered: Sequence[Reading], keep: int) -> list[Tone]:
    """Each pick is the farthest from the event's own tones and from the picks before it."""
    taken, left = list(own), list(offered)
    for _ in range(min(keep, len(left))):
        distances = [min(_distance(profile, other) for other in taken) for profile in left]
        taken.append(left.pop(int(np.argmax(distances))))
    return [profile.as_tone() for profile in taken[len(own) :]]


def _distance(first: Reading, second: Reading) -> float:
    one, other = ({**reading.personality, **reading.style} for reading in (first, second))
    return float(np.linalg.norm([one.get(name, 0) - other.get(name, 0) for name in (*TRAITS, *STYLES)]))


def _record(summary: str, tone: Tone, seed: int) -> Record | None:
    caption = write(summary, tone, seed)
    if caption.plain:
        return None
    (style_draft,) = (draft.text for draft in caption.drafts if draft.stage == "style")
    return Record(
        facts_used=caption.facts_used,
        style=dict(tone.style),
        personality=dict(tone.personality),
        style_draft=style_draft,
        personality_draft=caption.text,
    )
