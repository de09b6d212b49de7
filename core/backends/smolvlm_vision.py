"""Showing pictures to SmolVLM2, as its own processor would."""

from collections.abc import Generator, Sequence
from typing import Protocol

import cv2
import numpy as np

from roadscribe.core.backends.language import Floats, LanguageModel, TokenTree
from roadscribe.core.backends.replies import STAGE
from roadscribe.core.backends.seams import Picture
from roadscribe.core.backends.tree_viewing import TreeViewing, Turns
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

    def look(self, pictures: Sequence[Picture], legend: str = "") -> Work[TreeViewing]:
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
        end = vocabulary.special("<end_of_utterance>")
        return TreeViewing(tree, branch, vocabulary, Turns((end, *vocabulary.encode("\nAssistant:")), end, lead=" "))
