"""The baseline writer: the same model with no adapter, told the controls in a prompt."""

from collections.abc import Sequence

import numpy as np

from roadscribe.core.backends.language import LanguageModel, TokenTree
from roadscribe.core.evaluation.tone_cases import Case
from roadscribe.core.tone.instructions import instructions
from roadscribe.core.writing.drafting import TEMPERATURE
from roadscribe.core.writing.sampling import draw


def write_by_prompt(cases: Sequence[Case], model: LanguageModel) -> list[str]:
    """One sample each for cases with the same facts, side by side, stopped at twice the asked length in tokens."""
    vocabulary, tree, random = model.vocabulary, TokenTree(model), np.random.default_rng(cases[0].seed)
    end = vocabulary.special("<end_of_utterance>")
    (facts,), _ = tree.grow(
        [((), [vocabulary.start, *vocabulary.encode(f"User: Facts: {' '.join(cases[0].facts)}\n")])]
    )
    asks = (vocabulary.encode(f"Write a caption from these facts only. {instructions(case.tone)}") for case in cases)
    shoots = {number: (facts, [*ask, end, *vocabulary.encode("\nAssistant:")]) for number, ask in enumerate(asks)}
    written: list[list[int]] = [[] for _ in cases]
    while shoots:
        branches, logits = tree.grow(list(shoots.values()))
        for number, branch, row in zip(list(shoots), branches, logits, strict=True):
            token, _ = draw(row, np.zeros_like(row), TEMPERATURE, random)
            written[number].append(token)
            shoots[number] = branch, [token]
            if token == end or len(written[number]) >= 2 * cases[number].tone.words:
                del shoots[number]
    return [vocabulary.decode(tokens).strip() for tokens in written]
