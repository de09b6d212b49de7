"""The noise schedule."""

from typing import Any

import torch
from diffusers import DDIMScheduler

from roadscribe.core.diffvc.config import NOISE_LEVELS, Config

# A word's distance from the origin, in standard deviations of the noise, at the least noisy level.
# Past this every word can be read off at sight, so the schedules made for pictures waste most of their steps.
CLEAREST = 4.5


def make_scheduler(config: Config) -> Any:
    """That distance falls evenly to nearly nothing."""
    signal_to_noise = torch.linspace(CLEAREST, 0.05, NOISE_LEVELS, dtype=torch.float64) ** 2 / config.code_size
    kept = signal_to_noise / (1 + signal_to_noise)
    betas = 1 - kept / torch.cat([torch.ones(1), kept[:-1]])
    return DDIMScheduler(
        NOISE_LEVELS,
        trained_betas=betas.tolist(),
        prediction_type="sample",
        clip_sample=False,
        timestep_spacing="trailing",
    )
