"""What a batch yields."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from roadscribe.core.progress import Progress
from roadscribe.core.scene.happenings import Severity

Status = Literal["done", "failed", "waiting"]
STANDINGS = ("incident", "notable", "routine", "failed", "waiting")
CSV, JSONL, INDEX = "results.csv", "results.jsonl", "index.html"


@dataclass(frozen=True)
class Row:
    """One file of a batch. `file` is its name within the folder, and `event` is its key event in a sentence."""

    file: str
    path: Path
    status: Status = "waiting"
    problem: str | None = None
    severity: Severity | None = None
    possible_collision: bool = False
    event: str | None = None
    time: float | None = None
    confidence: float | None = None
    duration: float | None = None
    caption: str | None = None
    notes: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    models: Mapping[str, str] = field(default_factory=dict)
    thumbnail: Path | None = None
    scene: Path | None = None

    @property
    def standing(self) -> str:
        """One of STANDINGS: the severity where there is one, else the status."""
        return self.severity or self.status

    @property
    def rank(self) -> tuple[int, bool, bool, float, str]:
        """A crash can cut a camera's power, so a file that breaks off comes early."""
        standing = STANDINGS.index(self.standing)
        return standing, not self.possible_collision, not self.problem, -(self.confidence or 0), self.file


@dataclass(frozen=True)
class Batch:
    """`rows` has one row a file, most severe first. `skipped` counts those that an earlier run had finished."""

    folder: Path
    rows: tuple[Row, ...]
    skipped: int = 0

    @property
    def csv(self) -> Path:
        return self.folder / CSV

    @property
    def jsonl(self) -> Path:
        return self.folder / JSONL

    @property
    def index(self) -> Path:
        return self.folder / INDEX

    @property
    def counts(self) -> dict[str, int]:
        """How many rows have each standing, leaving out those that none has."""
        return dict(Counter(row.standing for row in self.rows))


@dataclass(frozen=True)
class BatchProgress(Progress):
    """Progress with the rows so far. `batch` is a new object only when a row has changed."""

    batch: Batch
