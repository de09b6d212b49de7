"""Questions to a local model that has seen pictures. All of them share the pictures as a prefix."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from roadscribe.core.backends.language import Branch, Floats, TokenTree
from roadscribe.core.backends.replies import first_sentence
from roadscribe.core.backends.text import Vocabulary
from roadscribe.core.progress import Work


@dataclass(frozen=True)
class Turns:
    """How a model's chat template passes from the user to the model, and back."""

    handover: tuple[int, ...]
    end: int
    # What the model's first word follows: a space, or nothing.
    lead: str


class TreeViewing:
    def __init__(self, tree: TokenTree, seen: Branch, vocabulary: Vocabulary, turns: Turns) -> None:
        self._tree, self._seen, self._vocabulary, self._turns = tree, seen, vocabulary, turns

    def choose(self, question: str, answers: Mapping[str, Sequence[str]], opening: str = "") -> dict[str, float]:
        logits = self.logits_after(question, opening)
        odds = np.exp((logits - logits.max()).astype(np.float64))
        lead = " " if opening else self._turns.lead
        masses = {answer: float(odds[self._first_tokens(lead, words)].sum()) for answer, words in answers.items()}
        return {answer: mass / sum(masses.values()) for answer, mass in masses.items()}

    def logits_after(self, question: str, opening: str = "") -> Floats:
        begun = self._vocabulary.encode(opening if self._turns.lead else opening.lstrip())
        _, logits = self._tree.grow([(self._seen, [*self._turn(question), *begun])])
        return np.asarray(logits[0])

    def likelihood(self, request: str, reply: str) -> float:
        """The logarithm of the probability that the reply opens with these words."""
        tokens = self._vocabulary.encode(self._turns.lead + reply)
        _, logits = self._tree.grow([(self._seen, [*self._turn(request), *tokens[:-1]])], last=len(tokens))
        logits = logits - logits.max(axis=1, keepdims=True)
        return float((logits[range(len(tokens)), tokens] - np.log(np.exp(logits).sum(axis=1))).sum())

    def reply(self, request: str, max_tokens: int) -> Generator[str, None, str]:
        branch, pending, tokens, text = self._seen, self._turn(request), list[int](), ""
        for _ in range(max_tokens):
            (branch,), (logits,) = self._tree.grow([(branch, pending)])
            pending = [int(logits.argmax())]
            if pending == [self._turns.end]:
                break
            tokens += pending
            yield (text := text_so_far(self._vocabulary, tokens))
        return text

    def describe(self, request: str) -> Work[str]:
        return first_sentence(self, request)

    def _first_tokens(self, lead: str, words: Sequence[str]) -> list[int]:
        return list({self._vocabulary.encode(lead + form)[0] for word in words for form in (word, word.title())})

    def _turn(self, text: str) -> list[int]:
        return [*self._vocabulary.encode(text), *self._turns.handover]


def text_so_far(vocabulary: Vocabulary, tokens: Sequence[int]) -> str:
    """Without a last character whose bytes have not all come."""
    return vocabulary.decode(tokens).rstrip("\ufffd").strip()
