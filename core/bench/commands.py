"""Timings through the command and the page, each from a new process as a user meets them."""

import re
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from gradio_client import Client, handle_file

from roadscribe.core.errors import RoadscribeError

ROADSCRIBE = [sys.executable, "-m", "roadscribe"]


def through_the_command(clip: Path) -> dict[str, float]:
    scene = clip.with_suffix(".json")
    runs: dict[str, list[str | Path]] = {
        "start": ["--help"],
        "clip to caption": ["caption", clip, "--personality", "sarcastic=0.9"],
        "analyze": ["analyze", clip, "--out", scene],
        "write": ["caption", scene, "--personality", "sarcastic=0.9"],
        "overlay": ["overlay", scene, clip.with_suffix(".boxes.mp4")],
    }
    return {name: _seconds(partial(_run, arguments)) for name, arguments in runs.items()}


def through_the_page(clip: Path) -> dict[str, float]:
    """Through the page's own server and its API, uploads included; a browser's drawing is not."""
    started = time.perf_counter()
    with subprocess.Popen([*ROADSCRIBE, "serve"], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(filter(None, map(re.compile(r"Roadscribe is at (\S+)").match, server.stdout or ())), None)
            if not address:
                raise RoadscribeError("roadscribe serve did not start.")
            seconds = {"start": time.perf_counter() - started}
            call = Client(address[1], verbose=False, analytics_enabled=False).predict
            tone, upload = {"personality": {"sarcastic": 0.9}, "words": 25}, handle_file(clip)
            facts = " ".join(fact["text"] for fact in call(clip=upload, api_name="/analyze")["facts"])
            call(facts=facts, api_name="/write")
            seconds["start to first caption"] = time.perf_counter() - started
            calls = {
                "clip to caption": partial(call, clip=upload, tone=tone, api_name="/caption"),
                "analyze": partial(call, clip=upload, api_name="/analyze"),
                "write": partial(call, facts=facts, tone=tone, api_name="/write"),
            }
            return seconds | {name: _seconds(one) for name, one in calls.items()}
        finally:
            server.terminate()


def _run(arguments: list[str | Path]) -> None:
    ran = subprocess.run([*ROADSCRIBE, *arguments], capture_output=True, text=True, check=False)
    if ran.returncode:
        raise RoadscribeError(f"roadscribe {arguments[0]} failed: {ran.stderr.splitlines()[-1]}")


def _seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started
