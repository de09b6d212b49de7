"""The writer takes back its own bad sentences."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import roadscribe as rs
from roadscribe.core import api
from roadscribe.core.backends.language import TokenTree
from roadscribe.core.tone.corpus import REVIEWED, read_sheets
from roadscribe.core.training.tone_examples import VERDICT_WEIGHT, scripts
from roadscribe.core.writing import sampling, script


def test_merging_keeps_the_sum_and_gives_the_share():
    logits, share = sampling.merged(np.log(np.float32([0.1, 0.3, 0.6])), 0, into=1)
    assert np.exp(logits) == pytest.approx([0, 0.4, 0.6]) and share == pytest.approx(0.25)


def test_it_doubts_the_sentences_that_a_reviewer_struck_on_unseen_sheets():
    writer = api.models().small_writer
    encode, struck, doubts = writer.vocabulary.encode, [], []
    (strike,), (line_end,) = encode(script.STRIKE), encode(script.LINE_END)
    sheets = read_sheets(REVIEWED)
    learned = [sheet.facts for sheet in (*sheets, *read_sheets()) if sheet.split == "train"]
    for sheet in (sheet for sheet in sheets if sheet.split == "test" and sheet.facts not in learned):
        tokens, verdicts = [writer.vocabulary.start], {}
        for segment in scripts(sheet, sheet.records[0])[-1]:
            if segment.weight == VERDICT_WEIGHT:
                verdicts[len(tokens) - 1] = segment.instead is not None
            tokens += encode(segment.text)
        _, logits = TokenTree(writer).grow([((), tokens)], last=len(tokens))
        struck += verdicts.values()
        doubts += [sampling.merged(logits[place], strike, line_end)[1] for place in verdicts]
    print(f"AUC {roc_auc_score(struck, doubts):.2f} on {len(struck)} sentences, {sum(struck)} struck")
    assert roc_auc_score(struck, doubts) > 0.8


def test_a_writer_that_doubts_everything_still_writes(monkeypatch):
    monkeypatch.setattr(
        sampling, "merged", lambda *given, merged=sampling.merged, **into: (merged(*given, **into)[0], 1.0)
    )
    assert not rs.write("A blue van cuts in from the right. We brake hard.", rs.Tone(words=14)).plain
