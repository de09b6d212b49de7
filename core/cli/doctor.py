"""`roadscribe doctor`: is this machine ready?"""

import platform
from importlib import metadata
from typing import Annotated

from typer import Exit, Option

from roadscribe.core.cli import options as opt
from roadscribe.core.cli.terminal import print_json, with_progress
from roadscribe.core.errors import RoadscribeError

PACKAGES = ("gradio", "torch", "transformers", "openvino", "opencv-python", "ultralytics", "supervision")


def missing_system_library(error: ImportError) -> str | None:
    if not any(name in str(error) for name in ("libGL", "libglib", "libgthread", "libxcb")):
        return None
    return "OpenCV needs a system library that is missing; install it with: sudo apt-get install libgl1 libglib2.0-0"


def doctor(
    models: Annotated[bool, Option(help="Also fetch, convert and load the models.")] = True, as_json: opt.Json = False
) -> None:
    """Check this machine, and get the models ready."""
    report = {"python": platform.python_version()} | {name: metadata.version(name) for name in PACKAGES}
    try:
        import imageio_ffmpeg

        from roadscribe.core.api import preparing
        from roadscribe.core.backends.detectors import runs_on_torch
        from roadscribe.core.settings import load_settings

        settings = load_settings()
        report |= {
            "ffmpeg": imageio_ffmpeg.get_ffmpeg_version(),
            "runtime": "torch" if runs_on_torch(settings) else f"OpenVINO, {settings.threads} threads",
            "limits": f"{settings.max_megabytes:g} MB, {settings.max_minutes:g} minutes, {settings.max_side} px",
            "cache": str(settings.cache),
        }
        report |= with_progress(preparing()) if models else {}
    except RoadscribeError as error:
        report["problem"] = str(error)
    except ImportError as error:
        report["problem"] = missing_system_library(error) or f"A package does not load: {error}"
    print_json(report) if as_json else print("\n".join(f"{name:14}{value}" for name, value in report.items()))
    raise Exit("problem" in report)
