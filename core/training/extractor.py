"""`roadscribe train extractor`: fit TX to the corpus by ridge regression."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict

from roadscribe.core.tone.corpus import Sheet, read_sheets
from roadscribe.core.tone.extractor import FACT_COUNT, features
from roadscribe.core.tone.vocabulary import STYLES, TRAITS

OUTPUTS = (*TRAITS, *STYLES, FACT_COUNT)
MAX_FEATURES = 12_000
PENALTY = 1.0
# Ridge shrinks rare attributes most. Undoing more of that than this would mostly amplify noise.
MAX_GAIN = 6.0


def train_extractor(records: Path, out: Path) -> Path:
    texts, targets, sheets = labelled([sheet for sheet in read_sheets(records) if sheet.split == "train"])
    vectorizer = TfidfVectorizer(
        analyzer=lambda text: list(features(text).elements()), min_df=2, max_features=MAX_FEATURES, sublinear_tf=True
    )
    inputs = vectorizer.fit_transform(texts).astype(np.float32)
    ridge = Ridge(PENALTY, solver="cholesky", fit_intercept=False)
    mean = targets.mean(axis=0)
    unseen = cross_val_predict(ridge, inputs, targets - mean, groups=sheets, cv=GroupKFold(4))
    # Scale each output so that captions from unseen sheets read, on average, at the intensity they were written to.
    gain = np.clip(
        (targets - mean).clip(0).sum(axis=0) / np.maximum((unseen * (targets > mean)).sum(axis=0), 1e-6), 1, MAX_GAIN
    )
    weights = ridge.fit(inputs, targets - mean).coef_.T * gain
    np.savez_compressed(
        out,
        features=vectorizer.get_feature_names_out().astype(str),
        outputs=np.array(OUTPUTS),
        idf=vectorizer.idf_.astype(np.float32),
        weights=weights.round(2).astype(np.float16),
        bias=mean,
    )
    return out


def labelled(sheets: Sequence[Sheet]) -> tuple[list[str], NDArray[np.float32], list[str]]:
    """Each distinct draft, its controls in the order of OUTPUTS, and its sheet."""
    rows = {
        text: ({**record.style, **personality, FACT_COUNT: record.facts_used}, sheet.sheet)
        for sheet in sheets
        for record in sheet.records
        for text, personality in ((record.personality_draft, record.personality), (record.style_draft, {}))
    }
    targets = np.array([[controls.get(name, 0) for name in OUTPUTS] for controls, _ in rows.values()], dtype=np.float32)
    return list(rows), targets, [sheet for _, sheet in rows.values()]
