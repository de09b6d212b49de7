"""The frozen visual encoder: one vector a frame."""

from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import Dinov2Model
from transformers.utils.constants import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD

from roadscribe.core.diffvc.pictures import HEIGHT, WIDTH


class FrameEncoder(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        dino = Dinov2Model.from_pretrained(folder)
        self.patches, self.layers, self.norm = dino.embeddings.patch_embeddings, dino.encoder, dino.layernorm
        # DINOv2 would resample its grid of positions at every call.
        grid = dino.embeddings.interpolate_pos_encoding(torch.zeros(1, 1, dino.config.hidden_size), HEIGHT, WIDTH)
        self.summary = nn.Buffer((dino.embeddings.cls_token + grid[:, :1]).detach())
        self.positions = nn.Buffer(grid[:, 1:].detach())
        self.mean = nn.Buffer(torch.tensor(IMAGENET_DEFAULT_MEAN).view(3, 1, 1))
        self.spread = nn.Buffer(torch.tensor(IMAGENET_DEFAULT_STD).view(3, 1, 1))
        self.eval().requires_grad_(False)

    def forward(self, pixels: Tensor) -> Tensor:
        """Each frame's class token, joined to the mean of its patches."""
        patches = self.patches((pixels - self.mean) / self.spread) + self.positions
        tokens = torch.cat([self.summary.expand(patches.shape[0], -1, -1), patches], dim=1)
        tokens = self.norm(self.layers(tokens).last_hidden_state)
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=-1)
