"""How well the extractor reads the corpus's test sheets."""

from pathlib import Path

from roadscribe.core.evaluation.shares import share
from roadscribe.core.tone.corpus import read_sheets
from roadscribe.core.tone.extractor import Extractor
from roadscribe.core.tone.vocabulary import COMMON_TRAITS, STYLES, TRAITS

STRONG = 0.6


def evaluate_extractor(weights: Path, corpus: Path) -> dict[str, str]:
    """Of strong attributes, the share that is among the two that it reads highest."""
    extractor = Extractor(weights)
    found: dict[str, list[bool]] = {"styles": [], "common traits": [], "other traits": []}
    for record in (record for sheet in read_sheets(corpus) if sheet.split == "test" for record in sheet.records):
        scores = extractor.scores(record.personality_draft)
        for asked, names in ((record.style, STYLES), (record.personality, TRAITS)):
            top = sorted(names, key=scores.__getitem__)[-2:]
            for name in (name for name, value in asked.items() if value >= STRONG):
                group = "styles" if name in STYLES else "common traits" if name in COMMON_TRAITS else "other traits"
                found[group].append(name in top)
    return {group: share(hits) for group, hits in found.items()}
