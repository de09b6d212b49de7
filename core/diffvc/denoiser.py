"""The denoiser: from a caption's noisy codes and the video, which word each slot holds."""

import torch
from torch import Tensor, nn

from roadscribe.core.diffvc.blocks import KeysValues, Stack
from roadscribe.core.diffvc.config import Config
from roadscribe.core.diffvc.length import Slots


class Denoiser(nn.Module):
    def __init__(self, config: Config, signal_kept: Tensor) -> None:
        super().__init__()
        self.stack = Stack(config, config.denoiser_layers)
        waves = torch.linspace(0, torch.pi, len(signal_kept))[:, None] * torch.arange(1, 9)
        self.waves = nn.Buffer(waves.cos(), persistent=False)
        self.level = nn.Linear(waves.shape[1], config.width)
        self.trust = nn.Buffer((signal_kept.sqrt() / (1 - signal_kept))[:, None, None], persistent=False)

    def forward(self, noisy: Tensor, level: Tensor, slots: Slots, video: list[KeysValues]) -> tuple[Tensor, Tensor]:
        """Hidden states, and the evidence whose product with a word's code is that word's log-likelihood.

        Gaussian noise makes the likelihood exact, so the network has only the context to learn.
        """
        places = slots.places + self.level(self.waves[level]).unsqueeze(-2)
        evidence = noisy * self.trust[level]
        return self.stack(evidence, places, video, slots.mask), evidence
