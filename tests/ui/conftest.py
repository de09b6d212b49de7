import os
import re
import runpy
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from roadscribe.core import public as core
from roadscribe.core.video.decode import Frame
from roadscribe.core.video.encode import write_video

STAND_INS = runpy.run_path(str(Path(__file__).with_name("stand_ins.py")))


@pytest.fixture
def models(monkeypatch):
    return STAND_INS["StandIns"]().install(monkeypatch.setattr)


@pytest.fixture(scope="session")
def video(tmp_path_factory):
    frames = (Frame(number / 10, np.full((96, 160, 3), 10 * number, np.uint8)) for number in range(20))
    return core.finish(write_video(frames, tmp_path_factory.mktemp("video") / "ride.mp4", fps=10, sound_from=None))


@pytest.fixture
def scene(video):
    return STAND_INS["scene_of"](core.open_clip(video))


@pytest.fixture(scope="session")
def until():
    def wait(condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "It never happened."
            time.sleep(0.01)

    return wait


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def serving():
    @contextmanager
    def serve(script, folder):
        """Run a script that serves the page, with its temporary files in `folder` and no ffmpeg on PATH."""
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        settings = {
            "TMPDIR": str(folder),
            "PATH": "",
            "GRADIO_SERVER_NAME": "127.0.0.1",
            "GRADIO_SERVER_PORT": str(port),
        }
        with subprocess.Popen([sys.executable, script], env=os.environ | settings, stdout=subprocess.PIPE) as server:
            try:
                yield re.search(r"http://\S+", server.stdout.readline().decode())[0], server.pid
            finally:
                server.terminate()
                server.communicate()
        assert not list(folder.glob("roadscribe-*"))

    return serve


@pytest.fixture
def page(browser, url):
    """A visitor's tab, which must raise no script error and ask no other host for anything."""
    context = browser.new_context(viewport={"width": 1440, "height": 900}, permissions=["clipboard-read"])
    tab, faults = context.new_page(), []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    context.route(re.compile(rf"^(?!{re.escape(url)})https?:"), refuse)
    tab.on("pageerror", faults.append)
    tab.goto(url)
    tab.wait_for_function("window.roadscribe")
    yield tab
    context.close()
    assert not faults
