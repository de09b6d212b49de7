"""Serves as on ZeroGPU: the real `spaces` package forks and pickles, and only its claim on the GPU is left out."""

import hosted
import spaces.zero.torch

spaces.zero.torch.init = spaces.zero.torch.move = lambda *_, **__: None
hosted.serve()
