"""ZeroGPU. There the GPU is lent to a forked process for one call, and all that goes in or out is pickled.

Anywhere else, the same work runs in place.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import gradio as gr

from roadscribe.core import public as core

# A call must fit in the visitor's quota. The smallest is 120 s, and on some GPUs `spaces` asks for half as much again.
SHORT_SECONDS, MAX_SECONDS = 20, 80
SECONDS_A_CLIP_SECOND = 0.5


@dataclass(frozen=True)
class Ending:
    """`spaces` drops a generator's result and an error's message, so both travel as a last update."""

    result: Any = None
    error: core.RoadscribeError | None = None


def start() -> None:
    """Call on ZeroGPU before any model loads: `spaces` must patch torch first, and must know its task at launch."""
    _lent()
    cv2.setNumThreads(0)  # A fork would inherit the pool's locks without its threads.


def seconds_for(source: core.Clip | core.Scene) -> float:
    """A scene needs only the vision model's looks; a clip needs the detector on every sampled frame too."""
    watching = SECONDS_A_CLIP_SECOND * source.duration if isinstance(source, core.Clip) else 0
    return min(SHORT_SECONDS + watching, MAX_SECONDS)


def on_gpu[Update, Result](
    work: Callable[..., Generator[Update, None, Result]], *arguments: object, seconds: float = SHORT_SECONDS
) -> Generator[Update, None, Result]:
    """`work(*arguments)`, wherever the GPU is. It must be a module's own function, or a `partial` of one."""
    if not core.load_settings().zero_gpu:
        return (yield from work(*arguments))
    ending = Ending(error=core.ModelError("The GPU's work ended without a result."))
    try:
        # Read to its end, or `spaces` would take the call for cancelled.
        with closing(_lent()(work, arguments, seconds)) as updates:
            for update in updates:
                if isinstance(update, Ending):
                    ending = update
                else:
                    yield update
    except gr.Error as error:
        reason = str(error.message).strip().rstrip(".")
        raise core.ModelError(f"{error.title}: {reason}.") from None
    if ending.error:
        raise ending.error
    result: Result = ending.result
    return result


@cache
def _lent() -> Callable[..., Generator[Any, None, None]]:
    """One task for all work, so that `spaces` can reuse one warm process."""
    import spaces  # type: ignore[import-untyped]

    lent: Callable[..., Generator[Any, None, None]] = spaces.GPU(duration=lambda _, __, seconds: seconds)(_in_fork)
    return lent


def _in_fork(work: Callable[..., Generator[Any, None, Any]], arguments: tuple[object, ...], _: float) -> Iterator[Any]:
    try:
        yield Ending((yield from work(*arguments)))
    except core.RoadscribeError as error:
        yield Ending(error=error)
