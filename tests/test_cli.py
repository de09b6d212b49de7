import json
import os
import subprocess
import sys

import pytest

import roadscribe as rs
from roadscribe.core.cli.doctor import missing_system_library


def run(*arguments, **variables):
    command = [sys.executable, "-m", "roadscribe", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)


def test_help_loads_no_heavy_library():
    result = run("--help", PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "caption" in result.stdout and "typer" in imported
    assert not imported & {"numpy", "pydantic", "cv2", "torch", "gradio"}


def test_a_saved_scene_is_captioned_named_and_overlaid(example_scene, tmp_path):
    saved = example_scene.save(tmp_path / "scene.json")
    result = run("caption", saved, "--personality", "Cheerful=0.9", "--words", 14, "--hashtags", "--json")
    caption = json.loads(result.stdout)
    assert "#" in caption["caption"] and caption["tone"]["personality"] == {"cheerful": 0.9}
    assert [draft["stage"] for draft in caption["drafts"]] == ["event", "style", "personality"]
    assert {"detector", "vision", "writer"} <= set(caption["models"])
    assert "P1 Ada" in run("analyze", saved, "--name", "P1=Ada").stdout
    assert run("overlay", saved, tmp_path / "out.mp4", "--grounding", "fvb").returncode == 0
    assert rs.open_clip(tmp_path / "out.mp4").duration == pytest.approx(2, abs=0.1)


def test_each_event_gets_a_caption(made_scene, tmp_path):
    first, second = run(
        "caption", made_scene.save(tmp_path / "s.json"), "--each-event", "--words", 12
    ).stdout.splitlines()
    assert first.startswith("0:04") and "cyclist" in first
    assert second.startswith("0:08") and "car" in second


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["caption", __file__], {}, "video"),
        (["caption", "--facts", "A bus stops.", "--style", "advisery=1"], {}, "advisory"),
        (
            ["caption", "--facts", "A bus stops."],
            {"ROADSCRIBE_MODEL": "no/model", "HF_HUB_OFFLINE": "1"},
            "no/model could not",
        ),
        (["caption", "--facts", "A bus stops."], {"ROADSCRIBE_THREADS": "many"}, "ROADSCRIBE_THREADS"),
    ],
)
def test_a_failure_is_one_sentence(arguments, variables, cause):
    result = run(*arguments, **variables)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr.splitlines()[-1] and "Traceback" not in result.stderr


def test_a_missing_system_library_gets_its_install_line():
    assert "apt-get install libgl1" in missing_system_library(ImportError("libGL.so.1: cannot open shared object file"))
    assert missing_system_library(ImportError("No module named 'x'")) is None


def test_a_space_has_lower_limits_unless_its_host_sets_them(monkeypatch):
    monkeypatch.setenv("SPACE_ID", "someone/roadscribe")
    monkeypatch.setenv("ROADSCRIBE_MAX_MINUTES", "10")
    assert (rs.load_settings().max_megabytes, rs.load_settings().max_minutes) == (200, 10)
