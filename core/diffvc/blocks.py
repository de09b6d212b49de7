"""The transformer that every decoder is made of: self-attention, cross-attention to the video, feed-forward."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, scaled_dot_product_attention

from roadscribe.core.diffvc.config import Config

KeysValues = tuple[Tensor, Tensor]


class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.head_size = heads, width // heads
        self.norm = nn.LayerNorm(width, elementwise_affine=False)
        self.words_in, self.words_out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.video_query, self.video_in = nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.video_out = nn.Linear(width, width)
        self.widen, self.narrow = nn.Linear(width, 2 * width), nn.Linear(2 * width, width)

    def forward(
        self, hidden: Tensor, video: KeysValues, mask: Tensor | None, past: KeysValues | None
    ) -> tuple[Tensor, KeysValues]:
        queries, keys, values = self._split(self.words_in(self.norm(hidden)), 3)
        if past:
            keys, values = torch.cat([past[0], keys], dim=2), torch.cat([past[1], values], dim=2)
        hidden = hidden + self.words_out(_attend(queries, keys, values, mask))
        (queries,) = self._split(self.video_query(self.norm(hidden)), 1)
        hidden = hidden + self.video_out(_attend(queries, *video, None))
        return hidden + self.narrow(gelu(self.widen(self.norm(hidden)))), (keys, values)

    def watch(self, video: Tensor) -> KeysValues:
        keys, values = self._split(self.video_in(video), 2)
        return keys, values

    def _split(self, joined: Tensor, parts: int) -> Sequence[Tensor]:
        return torch.unflatten(joined, -1, (parts, self.heads, self.head_size)).permute(2, 0, 3, 1, 4).unbind()


def _attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None) -> Tensor:
    return scaled_dot_product_attention(queries, keys, values, mask).transpose(1, 2).flatten(2)


class Stack(nn.Module):
    """From word codes, clean or noisy, to hidden states."""

    def __init__(self, config: Config, depth: int) -> None:
        super().__init__()
        self.entry = nn.Linear(config.code_size, config.width)
        self.blocks = nn.ModuleList(Block(config.width, config.heads) for _ in range(depth))
        self.norm = nn.LayerNorm(config.width)

    def watch(self, video: Tensor) -> list[KeysValues]:
        """The video's keys and values, which every step reuses."""
        return [block.watch(video) for block in self.blocks if isinstance(block, Block)]

    def forward(
        self,
        codes: Tensor,
        places: Tensor,
        video: list[KeysValues],
        mask: Tensor | None,
        cache: list[KeysValues | None] | None = None,
    ) -> Tensor:
        """A `cache` holds earlier words' keys and values, and gains these words'."""
        hidden, cache = self.entry(codes) + places, cache or [None] * len(video)
        for number, block in enumerate(self.blocks):
            hidden, cache[number] = block(hidden, video[number], mask, cache[number])
        normed: Tensor = self.norm(hidden)
        return normed
