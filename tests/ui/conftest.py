import os
import re
import runpy
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from roadscribe.core import public as core
from roadscribe.core.video.decode import Frame
from roadscribe.core.video.encode import write_video
from roadscribe.ui import visitors as seats
from roadscribe.ui.state import Footage
from roadscribe.ui.visitor import Visitor

STAND_INS = runpy.run_path(str(Path(__file__).with_name("stand_ins.py")))


@pytest.fixture
def models(monkeypatch):
    return STAND_INS["StandIns"]().install(monkeypatch.setattr)


@pytest.fixture(scope="session")
def video(tmp_path_factory):
    stripes = np.zeros((96, 160, 3), np.uint8)
    stripes[:, ::4] = stripes[:, 1::4] = 150  # So that a blur can be seen.
    frames = (Frame(number / 10, stripes + np.uint8(5 * number)) for number in range(20))
    return core.finish(write_video(frames, tmp_path_factory.mktemp("video") / "ride.mp4", fps=10, sound_from=None))


@pytest.fixture
def scene(video):
    return STAND_INS["scene_of"](core.open_clip(video))


class Driven(Visitor):
    def do(self, action, *arguments):
        with self.lock:
            action(*arguments)
            return self.state

    def settled(self, action, *arguments):
        self.do(action, *arguments)
        self.wait(60)
        assert not self.state.problem and not self.state.jobs
        return self.state


@pytest.fixture
def visitors(tmp_path, models, monkeypatch):
    monkeypatch.setattr(seats, "Visitor", Driven)
    everyone = seats.Visitors(tmp_path / "server")
    yield everyone
    everyone.close()


@pytest.fixture
def kept(tmp_path, video):
    def keep(visitor, name):
        (folder := tmp_path / "uploads").mkdir(exist_ok=True)
        return visitor.files.keep(shutil.copy(video, folder / name))

    return keep


@pytest.fixture
def upload(kept):
    return lambda visitor, name="ride.mp4": visitor.settled(visitor.open, Footage(name, kept(visitor, name)))


@pytest.fixture
def visitor(visitors, upload, models):
    ready = visitors.of("first")
    upload(ready)
    models.log.clear()
    return ready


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
                ready = next(line for line in map(bytes.decode, server.stdout) if "Roadscribe is at" in line)
                yield re.search(r"http://\S+", ready)[0], server.pid
            finally:
                server.terminate()
                server.communicate()
        assert not list(folder.glob("roadscribe-*"))

    return serve


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="session")
def url(serving, folder):
    with serving(Path(__file__).with_name("stand_ins.py"), folder) as (address, _):
        yield address


@pytest.fixture
def caption(page, video):
    page.set_input_files("#upload input[type=file]", video)
    expect(page.locator("#player video")).to_be_visible()
    return page.locator("#caption [data-phase=ready] .words")


@pytest.fixture
def choose_file(page):
    def choose(button, files):
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name=button).click()
        chooser.value.set_files(files)

    return choose


@pytest.fixture
def download(page, tmp_path):
    def save(name, role="button"):
        with page.expect_download() as saved:
            page.get_by_role(role, name=name).click()
        saved.value.save_as(path := tmp_path / saved.value.suggested_filename)
        return path

    return save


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
