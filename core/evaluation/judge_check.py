"""Checking a judge on captions that people ranked, before trusting it with ours."""

from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from roadscribe.core.documents import read_json
from roadscribe.core.errors import ToneError
from roadscribe.core.evaluation.judges import Judge, intensity
from roadscribe.core.evaluation.shares import share
from roadscribe.core.progress import Progress, Work
from roadscribe.core.tone.extractor import shipped_extractor
from roadscribe.core.tone.vocabulary import canonical


class Pair(BaseModel):
    attribute: str
    weaker: str
    stronger: str


def check_judge(file: Path, judge: Judge) -> Work[dict[str, dict[str, str]]]:
    pairs, extractor = read_json(file, TypeAdapter(list[Pair])), shipped_extractor()
    judged, extracted = [], []
    for number, pair in enumerate(pairs):
        yield Progress("Judging", number / len(pairs))
        key = _key(pair.attribute)
        name = key or pair.attribute.lower()
        judged.append(intensity(judge, pair.stronger, name) > intensity(judge, pair.weaker, name))
        if key:
            extracted.append(extractor.scores(pair.stronger)[key] > extractor.scores(pair.weaker)[key])
    return {"judge": {"pairs in order": share(judged)}, "extractor": {"pairs in order": share(extracted)}}


def _key(attribute: str) -> str | None:
    """None for a name outside our vocabulary, which only the judge can rate."""
    for group in ("personality", "style"):
        try:
            return canonical(attribute, group)
        except ToneError:
            continue
    return None
