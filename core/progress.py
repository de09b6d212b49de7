"""Long work is a generator that yields progress and returns its result. Closing it stops the work."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    stage: str
    fraction: float


type Work[T] = Generator[Progress, None, T]


def finish[T](work: Work[T], on_progress: Callable[[Progress], None] | None = None) -> T:
    """Run the work to its end and return its result."""
    steps = relay(work, on_progress or (lambda _: None))
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        result: T = stop.value
        return result


def during[T](work: Work[T], step: Progress) -> Work[T]:
    """The work, shown as one step of something larger."""
    return relay(work, lambda _: step)


def relay[In, T, Out](work: Generator[In, None, T], convert: Callable[[In], Out]) -> Generator[Out, None, T]:
    """`yield from`, with each yielded value converted on the way."""
    with closing(work):
        while True:
            try:
                value = next(work)
            except StopIteration as stop:
                result: T = stop.value
                return result
            yield convert(value)
