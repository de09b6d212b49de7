"""The batch command."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import roadscribe as rs
from roadscribe.core.cli import options as opt
from roadscribe.core.cli.terminal import print_json, with_progress


def batch(
    folder: Annotated[Path, Argument(help="Every file in it and its subfolders gets a row.", show_default=False)],
    out: Annotated[Path, Option("--out", "-o", metavar="DIR", help="Where the results go. A rerun resumes.")],
    preset: Annotated[str, Option(help="A preset's name or file, which the other flags adjust.")] = "neutral report",
    personality: Annotated[list[str] | None, Option(metavar="TRAIT=0..1", help="Such as caring=0.7.")] = None,
    style: Annotated[list[str] | None, Option(metavar="STYLE=0..1", help="Such as advisory=0.7.")] = None,
    words: Annotated[int | None, Option(help="Each caption's length, from 5 to 80.")] = None,
    seed: opt.Seed = 0,
    grounding: opt.Grounding = None,
    detector: opt.Detector = None,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Ray cluster: HOST:PORT or auto.")] = None,
    as_json: opt.Json = False,
) -> None:
    """Caption a folder of clips, and rank them by severity."""
    if detector:
        os.environ["ROADSCRIBE_DETECTOR"] = detector
    asked: dict[str, Any] = {"words": words}
    asked |= {name: opt.intensities(pairs) for name, pairs in (("personality", personality), ("style", style)) if pairs}
    tone = replace(rs.load_preset(preset), **{name: value for name, value in asked.items() if value is not None})
    result = with_progress(rs.batching(folder, out, tone, seed, grounding, ray=ray))
    counts = ", ".join(f"{count} {standing}" for standing, count in result.counts.items())
    earlier = f" ({result.skipped} finished earlier)" if result.skipped else ""
    print(f"{counts}{earlier}", file=sys.stderr)
    files = {"csv": result.csv, "jsonl": result.jsonl, "index": result.index}
    if as_json:
        print_json({**files, "counts": result.counts, "skipped": result.skipped})
    else:
        print(*files.values(), sep="\n")
    if not any(row.status == "done" for row in result.rows):
        raise Exit(1)
