"""The product as it is installed: from a wheel, from a git URL, and not at all."""

import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import httpx
import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository of the working tree's files."""
    copy = tmp_path_factory.mktemp("checkout") / "roadscribe"
    ignored = shutil.ignore_patterns(".*", "__pycache__", "runs", "build", "dist")
    shutil.copytree(ROOT, copy, symlinks=True, ignore=ignored)
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "t"],
    ):
        subprocess.run(["git", *command], cwd=copy, check=True, capture_output=True)
    return copy


def isolated(*paths):
    """With -S, Python ignores the editable install's path file, and finds Roadscribe only in `paths`."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [*paths, sysconfig.get_path("purelib")]))}


def assert_serves(command, environment, folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = subprocess.Popen(
        [sys.executable, "-S", *command], env=environment | {"GRADIO_SERVER_PORT": str(port)}, cwd=folder
    )
    try:
        for _ in range(240):
            assert server.poll() is None
            try:
                assert "Roadscribe" in httpx.get(f"http://127.0.0.1:{port}", timeout=60, trust_env=False).text
                return
            except httpx.ConnectError:
                time.sleep(0.5)
        pytest.fail("The page was not served.")
    finally:
        server.kill()
        server.wait()


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_outside_the_checkout(origin, checkout, example, tmp_path):
    site, source = tmp_path / "site", f"git+{checkout.as_uri()}"
    if origin == "wheel":  # Built from the sdist, which tests that too.
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, checkout], check=True)
        (source,) = tmp_path.glob("*.whl")
    subprocess.run([sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, source], check=True)
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"bin", "roadscribe"}
    command = [
        sys.executable,
        "-S",
        site / "bin" / "roadscribe",
        "caption",
        example,
        "--end",
        "1",
        "--words",
        "12",
        "--json",
    ]
    assert json.loads(subprocess.check_output(command, env=isolated(site), cwd=tmp_path))["facts_used"] == 1
    assert_serves([site / "bin" / "roadscribe", "serve"], isolated(site), tmp_path)


def test_app_runs_uninstalled_and_without_symlinks(checkout, tmp_path):
    space = shutil.copytree(checkout, tmp_path / "space", symlinks=True)
    for link in ("core", "ui", "assets"):
        (space / "roadscribe" / link).unlink()
    assert_serves(["app.py"], isolated(), space)
