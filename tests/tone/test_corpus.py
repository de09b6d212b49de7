import json
from collections import Counter

import pytest

import roadscribe as rs
from roadscribe.core.tone import structure
from roadscribe.core.tone.corpus import REVIEWED, read_sheets
from roadscribe.core.writing.gate import FactGate

SHEETS = [*read_sheets(), *read_sheets(REVIEWED)]
RECORDS = [(sheet, record) for sheet in SHEETS for record in sheet.records]
DETAILS = ("<place>", "<date>", "<handle>")


def test_the_corpus_covers_every_control():
    assert len(RECORDS) >= 4000
    assert len({tuple(sheet.facts) for sheet in SHEETS}) >= 500
    counts = Counter(name for _, record in RECORDS for name in (*record.style, *record.personality))
    assert set(counts) == {*rs.TRAITS, *rs.STYLES}
    assert min(counts[name] for name in (*rs.STYLES, *rs.COMMON_TRAITS)) >= 60


def test_every_draft_passes_the_gate():
    refused = []
    for sheet, record in RECORDS:
        gate = FactGate(
            sheet.facts[: record.facts_used], DETAILS, allow_fiction="pop culture references" in record.style
        )
        refused += [
            (draft, faults)
            for draft in {record.style_draft, record.personality_draft}
            if (faults := gate.faults(draft))
        ]
    assert refused == []


def test_both_drafts_of_a_record_have_the_same_switches():
    def switches(text):
        found = structure.hashtags(text), structure.emojis(text), structure.is_first_person(text)
        return [*map(bool, found), *(detail in text for detail in DETAILS)]

    assert [r for _, r in RECORDS if switches(r.style_draft) != switches(r.personality_draft)] == []


def test_no_test_sheet_is_reviewed():
    kept_back = {tuple(sheet.facts) for sheet in read_sheets() if sheet.split == "test"}
    assert not kept_back & {tuple(sheet.facts) for sheet in read_sheets(REVIEWED)}


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        ({"style_samples": [{"text": "Go. Stop.", "struck": [2]}]}, "counts from 0"),
        ({"style_samples": [{"text": "Go. Stop.", "struck": [False, True]}]}, "struck"),
        ({"style_samples": [{"text": "Go. Stop.", "strike": [1]}]}, "strike"),
        ({"personality_samples": [{"text": "Go."}]}, "style sample"),
    ],
)
def test_marks_that_would_teach_the_opposite_are_refused(tmp_path, samples, cause):
    sheet = SHEETS[0].model_dump()
    sheet["records"][0] |= samples
    (tmp_path / "a.jsonl").write_text(json.dumps(sheet))
    with pytest.raises(rs.RoadscribeError, match=cause):
        read_sheets(tmp_path)


def test_a_bad_line_is_named(tmp_path):
    (tmp_path / "a.jsonl").write_text(SHEETS[0].model_dump_json() + '\r\n\n{"sheet": "x", "facts": []}\n')
    with pytest.raises(rs.RoadscribeError, match="line 3: facts"):
        read_sheets(tmp_path)
