import tomllib
from pathlib import Path

import pytest
from huggingface_hub import metadata_load
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

import roadscribe as rs
from roadscribe.ui import server

ROOT = Path(__file__).parents[2]


def test_the_front_matter_agrees_with_the_requirements():
    space = metadata_load(ROOT / "README.md")
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    wanted = {one.name: one.specifier for one in (Requirement(line.partition("#")[0]) for line in lines)}
    assert space["sdk"] == "gradio" and space["sdk_version"] in wanted["gradio"]
    assert (ROOT / space["app_file"]).is_file() and len(space["short_description"]) <= 60
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert space["python_version"] in SpecifierSet(project["requires-python"])
    # The builder adds `spaces` itself, and holds torch at this version or below.
    assert "spaces" not in wanted and "2.13.0" in wanted["torch"]


@pytest.mark.parametrize(
    ("host", "variables", "public"),
    [
        ("127.0.0.1", {}, False),
        ("127.0.0.1", {"SPACE_ID": "you/roadscribe"}, True),
        ("0.0.0.0", {}, True),
        ("0.0.0.0", {"ROADSCRIBE_PUBLIC": "0"}, False),
    ],
)
def test_serving_beyond_loopback_turns_the_public_limits_on(host, variables, public, monkeypatch):
    monkeypatch.setenv("ROADSCRIBE_PUBLIC", "")  # So that what `serve` sets is undone.
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(rs.SettingsError):  # The port stops it before it listens.
        server.serve(host, port=0)
    assert (rs.load_settings().max_minutes == 3) is public
