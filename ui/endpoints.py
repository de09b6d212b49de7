"""The named API, which is also the MCP server's tools. A call stands alone, and its upload is deleted when it ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import gradio as gr
from gradio.events import api
from pydantic import TypeAdapter, ValidationError

from roadscribe.core import public as core
from roadscribe.ui import work
from roadscribe.ui.files import Files
from roadscribe.ui.rates import Rates, address_of
from roadscribe.ui.uploads import Uploads
from roadscribe.ui.worker import sentence_for

MAX_FACTS_CHARACTERS = 4000
PRESET = "neutral report"


def add_endpoints(page: gr.Blocks, uploads: Uploads, folder: Path, rates: Rates) -> None:
    @contextmanager
    def call(request: gr.Request) -> Iterator[None]:
        try:
            rates.spend("API calls", address_of(request))
            yield
        except Exception as error:
            raise gr.Error(sentence_for(error), print_exception=False) from None

    @contextmanager
    def uploaded(clip: object) -> Iterator[Path]:
        # gradio_client sends an object, and Gradio's MCP upload tool gives the path inside an address.
        path = clip.get("path") if isinstance(clip, dict) else str(clip)
        if isinstance(clip, str) and "/gradio_api/file=" in clip:
            path = unquote(clip.partition("/gradio_api/file=")[2])
        if not isinstance(path, str) or not uploads.holds(path):
            raise core.ClipError("Upload the clip first; the server opens no other path or address.")
        files = Files(folder, folder)
        try:
            yield files.keep(path)
        finally:
            files.delete()

    def analyze(clip: str, request: gr.Request, start: float = 0, end: float | None = None) -> dict[str, Any]:
        """List the road users, events and facts of a road clip.

        Args:
            clip: An uploaded video: the path that POST /gradio_api/upload gave. Each upload serves one call.
            start: The first second to use.
            end: The last second to use.
        """
        with call(request), uploaded(clip) as path:
            return _summary(core.finish(work.analyzing(_clip(path, start, end), "auto")))

    def caption(
        clip: str,
        request: gr.Request,
        preset: str = PRESET,
        tone: dict[str, Any] | None = None,
        seed: int = 0,
        start: float = 0,
        end: float | None = None,
    ) -> dict[str, Any]:
        """Write a fact-checked caption for a road clip.

        Args:
            clip: An uploaded video: the path that POST /gradio_api/upload gave. Each upload serves one call.
            preset: The voice to start from; `voices` lists them.
            tone: Controls that adjust the preset, such as {"personality": {"caring": 0.9}, "words": 20}.
            seed: The same seed gives the same caption.
            start: The first second to use.
            end: The last second to use.
        """
        with call(request), uploaded(clip) as path:
            return _caption(_clip(path, start, end), _tone(preset, tone), seed)

    def write(
        facts: str, request: gr.Request, preset: str = PRESET, tone: dict[str, Any] | None = None, seed: int = 0
    ) -> dict[str, Any]:
        """Write a caption from facts alone, such as those that `analyze` gave. It needs no clip and no GPU.

        Args:
            facts: Plain sentences, most important first.
            preset: The voice to start from; `voices` lists them.
            tone: Controls that adjust the preset, such as {"personality": {"caring": 0.9}, "words": 20}.
            seed: The same seed gives the same caption.
        """
        with call(request):
            if not isinstance(facts, str) or len(facts) > MAX_FACTS_CHARACTERS:
                raise core.RoadscribeError(f"The facts must be text of at most {MAX_FACTS_CHARACTERS} characters.")
            return _caption(facts, _tone(preset, tone), seed)

    def voices() -> dict[str, Any]:
        """List the presets with their tone controls, and the personality traits and styles that a tone can name."""
        presets = {name: asdict(tone) for name, tone in core.PRESETS.items()}
        return {"presets": presets, "personality": list(core.TRAITS), "style": list(core.STYLES)}

    with page:
        for endpoint in (analyze, caption, write, voices):
            # Outside Gradio's queue, MCP calls them directly. They wait in the page's own line.
            api(endpoint, api_name=endpoint.__name__, queue=False, concurrency_limit=None)


def _clip(path: Path, start: object, end: object) -> core.Clip:
    if not isinstance(start, int | float) or not isinstance(end, int | float | None):
        raise core.ClipError("The start and the end must be numbers of seconds.")
    return core.open_clip(path, start, end)


def _tone(preset: object, controls: object) -> core.Tone:
    # Not `load_preset`, which takes an unknown name for a path.
    if not isinstance(preset, str) or preset.lower() not in core.PRESETS:
        raise core.ToneError(f"The preset must be one of {', '.join(core.PRESETS)}.")
    start = asdict(core.PRESETS[preset.lower()])
    if not isinstance(controls, dict | None) or set(controls or ()) - set(start):
        raise core.ToneError(f"The tone must be an object whose keys are among {', '.join(start)}.")
    try:
        return TypeAdapter(core.Tone).validate_python(start | (controls or {}))
    except ValidationError as error:
        raise core.ToneError(f"{core.explain(error)}.") from None


def _caption(source: core.Clip | str, tone: core.Tone, seed: int) -> dict[str, Any]:
    def steps() -> core.Work[core.Caption]:
        scene = source if isinstance(source, str) else (yield from work.analyzing(source, "auto"))
        return (yield from core.relay(work.captioning(scene, tone, seed), lambda _: core.Progress("Writing", 1.0)))

    if not isinstance(seed, int) or seed < 0:
        raise core.ToneError("The seed must be a whole number from 0 up.")
    return core.finish(work.in_turn(steps())).to_dict()


def _summary(scene: core.Scene) -> dict[str, Any]:
    return {
        "duration": scene.clip.duration,
        "actors": [{"id": one.id, "kind": one.kind, "start": one.start, "end": one.end} for one in scene.actors],
        "events": [
            {name: getattr(event, name) for name in ("kind", "severity", "start", "peak", "end", "confidence")}
            | {"actor": event.actor and event.actor.id, "text": scene.describe(event)}
            for event in scene.events
        ],
        "facts": [{"text": fact.text, "source": fact.source, "confidence": fact.confidence} for fact in scene.facts],
        "models": dict(scene.models),
    }
