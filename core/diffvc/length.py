"""Length prediction: a decoder that writes all words at once must know how many."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from roadscribe.core.diffvc.config import END, Config


class Slots(NamedTuple):
    """The places for a caption's words."""

    used: Tensor
    places: Tensor
    mask: Tensor


class Length(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.shortening, self.longest = config.shortening, config.longest
        self.classifier = nn.Linear(config.width, config.max_words + 1)
        self.words_left = nn.Parameter(0.3 * torch.randn(config.max_words + 1, config.width))
        self.numbers = nn.Buffer(torch.arange(config.max_words + 1), persistent=False)

    def loss(self, video: Tensor, words: Tensor) -> Tensor:
        return cross_entropy(self.classifier(video[:, 0]), (words != END).sum(dim=1))

    def predict(self, video: Tensor) -> Tensor:
        expected: Tensor = (self.classifier(video[:, 0]).softmax(dim=-1) * self.numbers).sum(dim=-1)
        return (expected - self.shortening).round().long().clamp(1, None if self.training else self.longest)

    def slots(self, lengths: Tensor, positions: Tensor) -> Slots:
        """Each slot knows its distance from both ends."""
        count = len(self.numbers) - 1 if self.training else min(self.longest, len(self.numbers) - 1)
        left = (lengths[:, None] - self.numbers[:count]).clamp(min=0)
        used = left > 0
        return Slots(used, positions[:count] + nn.functional.embedding(left, self.words_left), used[:, None, None])
