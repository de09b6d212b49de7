"""RoadTones-Eval, with the checks that show a slider to be one."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from statistics import fmean

from roadscribe.core.backends.models import Models
from roadscribe.core.evaluation.invention import InventionCheck
from roadscribe.core.evaluation.judges import Judge, consistency, intensity, load_judge
from roadscribe.core.evaluation.prompt_only import write_by_prompt
from roadscribe.core.evaluation.shares import share
from roadscribe.core.evaluation.tone_cases import NAMES, Case
from roadscribe.core.progress import Progress, Work
from roadscribe.core.tone import structure
from roadscribe.core.writing.brief import Source
from roadscribe.core.writing.chain import stream_caption
from roadscribe.core.writing.results import Caption

# A caption's text, and whether it is the plain-facts fallback.
Written = tuple[str, bool]


@dataclass(frozen=True)
class Judged:
    case: Case
    text: str
    plain: bool
    intensities: dict[str, float]
    consistency: float
    facts_found: int | None
    invented: list[str]


def evaluate_tone(cases: Sequence[Case], judge_name: str, models: Models, out: Path) -> Work[dict[str, dict[str, str]]]:
    """Captions and their judgements are kept in `out` to be read, and a rerun writes only those that are missing."""
    base_model = cache(models.load_smolvlm)
    writers: dict[str, Callable[[Sequence[Case]], list[Written]]] = {
        "Roadscribe": lambda group: [_ours(case, models) for case in group],
        "prompt only": lambda group: [(text, False) for text in write_by_prompt(group, base_model())],
    }
    out.mkdir(parents=True, exist_ok=True)
    judge, check = load_judge(judge_name, models.settings), InventionCheck()
    figures = {}
    for system, write in writers.items():
        written = yield from _write_all(cases, write, out / f"{system}.jsonl", system)
        judged: list[Judged] = []
        for case, (text, plain) in zip(cases, written, strict=True):
            yield Progress(f"Judging: {system}", len(judged) / len(cases))
            judged.append(_judge(case, text, plain, judge, check))
        (out / f"{system} judged.json").write_text(
            json.dumps([asdict(one) for one in judged], indent=1), encoding="utf-8"
        )
        figures[system] = _controls(judged) | _road_tones(judged)
    return figures


def _ours(case: Case, models: Models) -> Written:
    *_, caption = stream_caption(Source(case.facts, list(NAMES.values())), case.tone, case.seed, lambda: models.writer)
    assert isinstance(caption, Caption)
    return caption.text, caption.plain


def _write_all(
    cases: Sequence[Case], write: Callable[[Sequence[Case]], list[Written]], file: Path, system: str
) -> Work[list[Written]]:
    lines = file.read_text(encoding="utf-8").splitlines(keepends=True) if file.exists() else []
    done = {key: (text, plain) for key, text, plain in (json.loads(line) for line in lines if line.endswith("\n"))}
    for _, members in groupby(cases, key=lambda case: case.group):
        group = list(members)
        yield Progress(f"Writing: {system}", cases.index(group[0]) / len(cases))
        if not all(repr(case) in done for case in group):
            done |= dict(zip(map(repr, group), write(group), strict=True))
            file.write_text("".join(json.dumps([key, *one]) + "\n" for key, one in done.items()), encoding="utf-8")
    return [done[repr(case)] for case in cases]


def _judge(case: Case, text: str, plain: bool, judge: Judge, check: InventionCheck) -> Judged:
    tone = case.tone
    given = " ".join([*case.facts, *tone.mentions, tone.place or "", tone.date or ""])
    return Judged(
        case,
        text,
        plain,
        intensities={case.attribute: intensity(judge, text, case.attribute)} if case.attribute else {},
        consistency=consistency(judge, text, " ".join(case.facts)),
        facts_found=None if case.attribute else sum(judge.states(text, fact) for fact in case.facts),
        invented=check.invented(text, given),
    )


def _switches(one: Judged) -> list[bool]:
    tone, text = one.case.tone, one.text
    return [
        bool(structure.hashtags(text)) == tone.hashtags,
        bool(structure.emojis(text)) == tone.emojis,
        structure.is_first_person(text) == tone.first_person,
        set(structure.mentions(text)) == set(tone.mentions),
        # A place or date that was not asked for is an invention, and is counted there.
        (tone.place or "") in text,
        (tone.date or "") in text,
    ]


def _length_error(one: Judged) -> int:
    return abs(structure.count_words(one.text) - one.case.tone.words)


def _controls(judged: Sequence[Judged]) -> dict[str, str]:
    groups = [list(members) for _, members in groupby(judged, key=lambda one: one.case.group)]
    ladders = [
        [score for one in group for score in one.intensities.values()] for group in groups if group[0].case.attribute
    ]
    pairs = [[one.facts_found or 0 for one in group] for group in groups if not group[0].case.attribute]
    return {
        "all switches right": share(all(_switches(one)) for one in judged),
        "length within 10% or 2 words": share(
            _length_error(one) <= structure.length_slack(one.case.tone.words) for one in judged
        ),
        "0.9 scores above 0.1": share(top > bottom for bottom, _, _, top in ladders),
        "0.3, 0.6 and 0.9 in order": share(low < middle < top for _, low, middle, top in ladders),
        "informativeness adds facts": share(more > fewer for fewer, more in pairs),
        "invented name, place, handle or number": share(one.invented for one in judged),
        "plain-facts fallback": share(one.plain for one in judged),
    }


def _road_tones(judged: Sequence[Judged]) -> dict[str, str]:
    def fit(asked_of: Callable[[Case], dict[str, float]]) -> float:
        gaps = [
            abs(one.intensities[n] - v) for one in judged for n, v in asked_of(one.case).items() if n in one.intensities
        ]
        return 1 - fmean(gaps) if gaps else float("nan")

    counted = [(one.facts_found / len(one.case.facts), one) for one in judged if one.facts_found is not None]
    scores = {
        "P": fit(lambda case: dict(case.tone.personality)),
        "WS": fit(lambda case: dict(case.tone.style)),
        "A": fmean(fmean(_switches(one)) for one in judged),
        "I": 1 - fmean(abs(found - one.case.tone.informativeness) for found, one in counted),
        "wc": fmean(max(0.0, 1 - _length_error(one) / one.case.tone.words) for one in judged),
        "FC": fmean(one.consistency for one in judged),
    }
    alignment = fmean([fmean([scores["P"], scores["WS"]]), fmean([scores["A"], scores["I"], scores["wc"]])])
    return {
        name: f"{100 * score:.1f}" for name, score in (scores | {"Overall": fmean([alignment, scores["FC"]])}).items()
    }
