"""Guessing a draft's next tokens from runs seen before: in the corpus, the facts and this caption's other drafts.

A guess only decides what is computed early. Each token is still drawn from the model's own odds.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from roadscribe.core.backends.text import Vocabulary
from roadscribe.core.tone import structure
from roadscribe.core.tone.corpus import REVIEWED, corpus_drafts
from roadscribe.core.writing import script

# How many tokens a guess looks back.
MEMORY = 3
FOLLOWERS = 3
# How many sightings a run needs, for each different follower, before it counts as much as all shorter runs.
CORPUS_DOUBT, OWN_DOUBT = 2.0, (4.0, 1.5, 0.7)

Run = tuple[int, ...]


class Guesser:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._corpus = corpus_runs(vocabulary)
        self._own: defaultdict[Run, Counter[int]] = defaultdict(Counter)

    def learn(self, before: Sequence[int], token: int) -> None:
        for run in _endings(before):
            self._own[run][token] += 1

    def learn_line(self, tokens: Sequence[int]) -> None:
        for count in range(1, len(tokens)):
            self.learn(tokens[:count], tokens[count])

    def odds(self, before: Sequence[int]) -> dict[int, float]:
        """The likeliest next tokens, by Witten-Bell interpolation."""
        runs = _endings(before)
        evidence = [(self._corpus.followers(run), CORPUS_DOUBT) for run in runs]
        evidence += [(self._own[run], OWN_DOUBT[len(run) - 1]) for run in runs if run in self._own]
        odds: dict[int, float] = {}
        for followers, doubt in evidence:
            if followers:
                unseen = doubt * len(followers)
                whole = followers.total() + unseen
                odds = {token: chance * unseen / whole for token, chance in odds.items()}
                for token, count in followers.most_common(FOLLOWERS):
                    odds[token] = odds.get(token, 0) + count / whole
        return odds


class _Runs:
    """A text's places, sorted by the tokens that start there, so that all sightings of a run lie together."""

    def __init__(self, tokens: Sequence[int]) -> None:
        windows = np.lib.stride_tricks.sliding_window_view(np.array(tokens, dtype=np.int32), MEMORY + 1).T
        self._columns = np.ascontiguousarray(windows[:, np.lexsort(windows[::-1])])
        self.followers = lru_cache(4096)(self._followers)

    def _followers(self, run: Run) -> Counter[int]:
        first, last = 0, self._columns.shape[1]
        for column, token in zip(self._columns, run, strict=False):
            first, last = first + column[first:last].searchsorted(np.array([token, token + 1], dtype=np.int32))
        tokens, counts = np.unique_counts(self._columns[len(run), first:last])
        return Counter(dict(zip(tokens.tolist(), counts.tolist(), strict=True)))


@cache
def corpus_runs(vocabulary: Vocabulary) -> _Runs:
    # As the script has them: a sentence a line.
    drafts = (*corpus_drafts(), *corpus_drafts(REVIEWED))
    lines = [f" {sentence}{script.LINE_END}" for draft in drafts for sentence in structure.sentences(draft)]
    return _Runs(vocabulary.encode_all(lines))


def _endings(tokens: Sequence[int]) -> list[Run]:
    return [tuple(tokens[-count:]) for count in range(1, min(MEMORY, len(tokens)) + 1)]
