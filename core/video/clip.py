"""A video file, or a trimmed part of one."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Clip:
    """Sizes are upright, square pixels. Time 0 is `offset` seconds into the file; `duration` is the trimmed length."""

    path: Path
    duration: float
    width: int
    height: int
    fps: float
    offset: float = 0.0
    has_audio: bool = False
