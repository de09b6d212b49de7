"""A server in a process of its own, and a visitor who speaks to it as the page does.

Run it to serve on stand-in models, which tell in a scene's facts whose clip it was and which process saw it.
"""

import os
import re
import runpy
import secrets
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import httpx

import roadscribe as rs

PAGE_STAND_INS = runpy.run_path(str(Path(__file__).parents[1] / "ui" / "stand_ins.py"))


def analyzing(source, grounding):
    clip = source if isinstance(source, rs.Clip) else source.clip
    for step in range(10_000 if "endless" in clip.path.name else 5):
        yield rs.Progress("Looking", step / 10_000)
        time.sleep(0.01)
    if "unseen" in clip.path.name:
        raise rs.ModelError("The vision model saw nothing.")
    scene = PAGE_STAND_INS["scene_of"](clip, grounding)
    return replace(scene, models={"detector": f"process {os.getpid()}"}).add(f"It is {clip.path.stem}.")


def writing(scene, tone, seed, writer="auto"):
    facts = [scene] if isinstance(scene, str) else [fact.text for fact in scene.facts]
    text, models = " ".join(facts[:2]), {**getattr(scene, "models", {}), "writer": f"{writer} in process {os.getpid()}"}
    yield rs.Draft("style", text)
    yield rs.Caption(text, (), "", (), (), False, tuple(facts), 1, tone, rs.read_tone(text), seed, models)


@contextmanager
def hosting(folder, script=__file__, **settings):
    """Gives a public host's address and process. All its files lie in `folder`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    given = {"ROADSCRIBE_PUBLIC": 1, "TMPDIR": folder, "GRADIO_SERVER_PORT": port, "GRADIO_SERVER_NAME": "127.0.0.1"}
    environment = os.environ | {name: str(value) for name, value in (given | settings).items()}
    with subprocess.Popen([sys.executable, script], env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(re.search(r"http://\S+", line)[0] for line in server.stdout if "Roadscribe is" in line), server
        finally:
            server.terminate()
            server.communicate()


def as_file(path):
    return {"path": str(path), "meta": {"_type": "gradio.FileData"}}


class Tab(ExitStack):
    def __init__(self, url, **headers):
        super().__init__()
        client = httpx.Client(base_url=f"{url}gradio_api/", headers=headers, timeout=600, trust_env=False)
        self.http, self.session = self.enter_context(client), secrets.token_hex(6)
        config = self.http.get(f"{url}config").json()
        (box,) = (one["id"] for one in config["components"] if one["props"].get("elem_id") == "upload")
        listeners = [one for one in config["dependencies"] if one["backend_fn"]]

        def listener(wanted):
            return next(one for one in listeners if any(wanted(*target) for target in one["targets"]))

        self._uploaded = listener(lambda component, event: (component, event) == (box, "upload"))
        self._follow = listener(lambda _, event: event == "tick")
        (bridge,) = (component for component, event in self._follow["targets"] if event == "tick")
        self._act = listener(lambda component, event: (component, event) == (bridge, "submit"))
        self.enter_context(self.http.stream("GET", f"heartbeat/{self.session}"))

    def upload(self, name, contents):
        return self.http.post("upload", files={"files": (name, contents)})

    def choose(self, path):
        return self._run(self._uploaded, data=[as_file(path)])

    def open(self, name, contents):
        (path,) = self.upload(name, contents).raise_for_status().json()
        self.choose(path).raise_for_status()

    def act(self, name, **fields):
        return self._run(self._act, data=[], event_data={"fields": {"act": name, **fields}})

    def call(self, endpoint, *data):
        return self.http.post(f"run/{endpoint}", json={"data": data})

    def updates(self):
        """The page's updates, until the visitor's work is done."""
        joining = {"fn_index": self._follow["id"], "session_hash": self.session, "data": []}
        self.http.post("queue/join", json=joining).raise_for_status()
        with self.http.stream("GET", "queue/data", params={"session_hash": self.session}) as stream:
            yield from stream.iter_lines()

    def settled(self):
        """All that the page shows once the work is done. A new stream sends it whole."""
        list(self.updates())
        return "".join(self.updates())

    def _run(self, listener, **body):
        return self.http.post("run/predict", json={"fn_index": listener["id"], "session_hash": self.session, **body})


def serve():
    from roadscribe.core import public
    from roadscribe.ui import server

    PAGE_STAND_INS["StandIns"]().install()
    public.analyzing, public.writing = analyzing, writing
    server.serve()


if __name__ == "__main__":
    serve()
