"""Caption metrics, from pycocoevalcap."""

import shutil
from collections.abc import Sequence
from itertools import pairwise

from roadscribe.core.errors import RoadscribeError

Captions = dict[int, list[str]]


def require_extra() -> None:
    try:
        import matplotlib  # noqa: F401
        import pycocoevalcap  # noqa: F401
    except ImportError:
        raise RoadscribeError("Scoring captions needs an extra: pip install 'roadscribe[evaluate]'.") from None


class Scorer:
    def __init__(self, references: Sequence[Sequence[str]]) -> None:
        from pycocoevalcap.meteor.meteor import Meteor

        self._references = dict(enumerate(map(list, references)))
        self._meteor = Meteor() if shutil.which("java") else None

    def cider(self, captions: Sequence[str]) -> float:
        from pycocoevalcap.cider.cider import Cider

        return _percent(Cider().compute_score(self._references, _keyed(captions))[0])

    def all(self, captions: Sequence[str]) -> dict[str, float | str]:
        from pycocoevalcap.bleu.bleu import Bleu
        from pycocoevalcap.rouge.rouge import Rouge

        pair = self._references, _keyed(captions)
        return {
            "BLEU-4": _percent(Bleu(4).compute_score(*pair, verbose=0)[0][3]),
            "METEOR": _percent(self._meteor.compute_score(*pair)[0]) if self._meteor else "needs Java",
            "ROUGE-L": _percent(Rouge().compute_score(*pair)[0]),
            "CIDEr": self.cider(captions),
            "repeat a word, %": repeating(captions),
            "different captions, %": _percent(len(set(captions)) / len(captions)),
            "words": round(sum(len(caption.split()) for caption in captions) / len(captions), 1),
        }


def repeating(captions: Sequence[str]) -> float:
    """The percentage with the same word twice in a row."""
    return _percent(sum(any(a == b for a, b in pairwise(caption.split())) for caption in captions) / len(captions))


def _keyed(captions: Sequence[str]) -> Captions:
    return {number: [caption] for number, caption in enumerate(captions)}


def _percent(share: float) -> float:
    return round(100 * float(share), 1)
