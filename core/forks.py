"""ZeroGPU forks the server while other threads are at work, and the copy lives on. It must inherit none of that."""

import os
import subprocess
import threading
import weakref
from collections.abc import Sequence
from typing import Any

_processes: "weakref.WeakSet[subprocess.Popen[bytes]]" = weakref.WeakSet()


def fork_safe_lock() -> "threading.Lock":
    """A lock that a fork waits for, so that the copy never starts with it held."""
    lock = threading.Lock()
    if hasattr(os, "fork"):
        os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)
    return lock


def unshared(command: Sequence[str], **pipes: Any) -> "subprocess.Popen[bytes]":
    """Start a program whose input no fork holds open; it would wait for ever for that input's end."""
    with _starting:
        process: subprocess.Popen[bytes] = subprocess.Popen(command, **pipes)
        _processes.add(process)
    return process


def _let_go() -> None:
    # The descriptor stays taken, since the pipe's object still holds its number.
    with open(os.devnull, "wb") as nothing:  # noqa: PTH123
        for process in _processes:
            if process.stdin and not process.stdin.closed:
                os.dup2(nothing.fileno(), process.stdin.fileno())


_starting = fork_safe_lock()
if hasattr(os, "fork"):
    os.register_at_fork(after_in_child=_let_go)
