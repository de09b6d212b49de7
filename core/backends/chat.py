"""The seam for a large model as a writer: it follows a prompt, and needs no training of ours."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable


@dataclass(frozen=True)
class Completion:
    text: str
    # False if it ran out of tokens.
    finished: bool
    # The mean log-probability of its tokens; 0 from a server that gives none.
    fluency: float


@runtime_checkable
class ChatModel(Protocol):
    @property
    def name(self) -> str: ...

    def complete(
        self, prompt: str, max_tokens: int, temperature: float, seeds: Sequence[int]
    ) -> Generator[str, None, list[Completion]]:
        """One reply for each seed, sampled side by side. Yields the first one's text so far, at least once."""
        ...
