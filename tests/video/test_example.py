import dataclasses
import hashlib
import http.server
import threading

import numpy as np
import pytest

from roadscribe.core.errors import ClipError
from roadscribe.core.video.decode import read_frames
from roadscribe.core.video.example import OPEN_CLIPS, download_example, example_clip
from roadscribe.core.video.probe import open_clip

NAME, CONTENT = "udacity_highway_cruise", b"the clip"


def test_the_example_moves_and_is_rendered_once(tmp_path, children):
    clip = open_clip(example_clip(tmp_path / "examples"))
    children.clear()
    assert example_clip(tmp_path / "examples") == clip.path and not children
    assert (clip.width, clip.height, clip.duration) == (960, 720, 6)
    first, *_, last = (frame.picture.astype(int) for frame in read_frames(clip, 1, max_side=96))
    assert np.abs(first - last).mean() > 20


@pytest.fixture
def home(monkeypatch):
    """A loopback server that stands in for the clip's home."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(server.content)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.content = 200, CONTENT
        url, sha256 = f"http://127.0.0.1:{server.server_port}/clip.mp4", hashlib.sha256(CONTENT).hexdigest()
        local = dataclasses.replace(OPEN_CLIPS[NAME], url=url, sha256=sha256, size=len(CONTENT))
        monkeypatch.setitem(OPEN_CLIPS, NAME, local)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_is_kept_and_a_spoilt_one_is_replaced(home, tmp_path):
    path = download_example(NAME, tmp_path / "examples")
    path.write_text("spoilt")
    assert download_example(NAME, path.parent).read_bytes() == CONTENT
    home.status = 500
    assert download_example(NAME, path.parent) == path
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("status", "content", "cause"),
    [(404, b"", "error 404"), (200, b"the", "not the expected"), (200, CONTENT + b"!", "not the expected")],
)
def test_a_bad_answer_leaves_no_file(home, tmp_path, status, content, cause):
    home.status, home.content = status, content
    with pytest.raises(ClipError, match=cause):
        download_example(NAME, tmp_path)
    assert not list(tmp_path.iterdir())


def test_being_offline_and_unknown_names(home, tmp_path):
    home.shutdown()
    home.server_close()
    with pytest.raises(ClipError, match="check the internet connection"):
        download_example(NAME, tmp_path)
    with pytest.raises(ClipError, match=f"choose {NAME}"):
        download_example("ride", tmp_path)


@pytest.mark.parametrize("name", OPEN_CLIPS)
def test_the_checksums_are_those_of_the_real_clips(real_clips, name):
    data = (real_clips / "uneventful" / f"{name}.mp4").read_bytes()
    assert (hashlib.sha256(data).hexdigest(), len(data)) == (OPEN_CLIPS[name].sha256, OPEN_CLIPS[name].size)
