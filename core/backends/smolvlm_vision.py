"""Asking SmolVLM2 about pictures. Each is encoded once, and all questions share it as a prefix."""

from collections.abc import Generator, Mapping, Sequence
from typing import Protocol

import cv2
import numpy as np

from roadscribe.core.backends.language import Branch, Floats, LanguageModel, TokenTree
from roadscribe.core.backends.replies import STAGE, first_sentence
from roadscribe.core.backends.seams import Picture
from roadscribe.core.backends.text import Vocabulary
from roadscribe.core.progress import Progress, Work, relay

# The size that the model was trained at. At 384 it cannot tell a road from a room.
PICTURE_SIDE = 512


class SmolVLM(LanguageModel, Protocol):
    def see(self, pixels: Floats) -> Generator[None, None, Floats]:
        """A picture's embeddings, yielding while it waits for them."""
        ...


class SmolVision:
    large = False

    def __init__(self, model: SmolVLM) -> None:
        self.name = model.name
        self._model = model

    def look(self, pictures: Sequence[Picture], legend: str = "") -> Work["SmolViewing"]:
        model, vocabulary = self._model, self._model.vocabulary
        around, whole = vocabulary.special("<fake_token_around_image>"), vocabulary.special("<global-img>")
        parts = [model.embed([vocabulary.start, *vocabulary.encode("User:")])]
        for picture in pictures:
            square = cv2.resize(picture, (PICTURE_SIDE, PICTURE_SIDE), interpolation=cv2.INTER_AREA)
            pixels = (square.transpose(2, 0, 1)[None] / 127.5 - 1).astype(np.float32)
            seen = yield from relay(model.see(pixels), lambda _: Progress(STAGE, 0.5))
            parts += [model.embed([around, whole]), seen, model.embed([around])]
        prompt = np.concatenate([*parts, model.embed(vocabulary.encode(legend and legend + "\n"))])
        tree = TokenTree(model)
        branch = yield from relay(tree.read(prompt), lambda _: Progress(STAGE, 1.0))
        return SmolViewing(tree, branch, vocabulary)


class SmolViewing:
    def __init__(self, tree: TokenTree, seen: Branch, vocabulary: Vocabulary) -> None:
        self._tree, self._seen, self._vocabulary = tree, seen, vocabulary
        self._end = vocabulary.special("<end_of_utterance>")

    def choose(self, question: str, answers: Mapping[str, Sequence[str]], opening: str = "") -> dict[str, float]:
        logits = self.logits_after(question, opening)
        odds = np.exp((logits - logits.max()).astype(np.float64))
        masses = {answer: float(odds[self._first_tokens(words)].sum()) for answer, words in answers.items()}
        return {answer: mass / sum(masses.values()) for answer, mass in masses.items()}

    def logits_after(self, question: str, opening: str = "") -> Floats:
        _, logits = self._tree.grow([(self._seen, [*self._turn(question), *self._vocabulary.encode(opening)])])
        return np.asarray(logits[0])

    def _first_tokens(self, words: Sequence[str]) -> list[int]:
        return list({self._vocabulary.encode(f" {form}")[0] for word in words for form in (word, word.title())})

    def reply(self, request: str, max_tokens: int) -> Generator[str, None, str]:
        branch, pending, tokens, text = self._seen, self._turn(request), list[int](), ""
        for _ in range(max_tokens):
            (branch,), (logits,) = self._tree.grow([(branch, pending)])
            pending = [int(logits.argmax())]
            if pending == [self._end]:
                break
            tokens += pending
            yield (text := self._vocabulary.decode(tokens).strip())
        return text

    def describe(self, request: str) -> Work[str]:
        return first_sentence(self, request)

    def _turn(self, text: str) -> list[int]:
        return [*self._vocabulary.encode(text), self._end, *self._vocabulary.encode("\nAssistant:")]
