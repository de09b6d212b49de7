"""A video file, or a trimmed part of one."""

from dataclasses import dataclass, field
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
    # Tells this recording from another of the same name. Scenes saved by 0.1.0 have none.
    fingerprint: str | None = field(default=None, compare=False, repr=False)
    # The seconds after its end that were asked for, and that the file lists but does not hold.
    lost: float = 0.0

    @property
    def damage(self) -> str | None:
        """What is missing from a file that was cut off, in a sentence."""
        end = self.offset + self.duration
        return f"The file breaks off at {end:.1f} s, and the next {self.lost:.1f} s are lost." if self.lost else None
