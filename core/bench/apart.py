"""Running a contestant in a process of its own, so that its memory and threads are its own."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from typing import Self

import psutil

SAMPLE_SECONDS = 0.1


class Apart:
    """`peak` is the most resident memory, in bytes, that the process and its ffmpeg children held at one time."""

    def __enter__(self) -> Self:
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self._process = psutil.Process(self._pool.submit(os.getpid).result())
        self.peak = 0
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure:  # Or Ctrl+C would wait for the measurement to end.
            with suppress(psutil.Error):
                self._process.kill()
        self._pool.shutdown()

    def run(self, measure: Callable[[], dict[str, float]]) -> dict[str, float]:
        done = threading.Event()
        future = self._pool.submit(measure)
        future.add_done_callback(lambda _: done.set())
        while not done.wait(SAMPLE_SECONDS):
            with suppress(psutil.Error):  # A child may end while it is counted.
                family = [self._process, *self._process.children()]
                self.peak = max(self.peak, sum(member.memory_info().rss for member in family))
        return future.result()
