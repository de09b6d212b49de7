import importlib
import subprocess
from pathlib import Path

import imageio_ffmpeg
import pytest

from roadscribe.core.bench.tab import Tab


@pytest.fixture(scope="session")
def hosted():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parent)
        return importlib.import_module("hosted")


@pytest.fixture(scope="session")
def film(tmp_path_factory):
    """Makes a black video's bytes."""

    def make(size="160x96", seconds=2, rate=10, suffix="mp4", codec=("-preset", "ultrafast")):
        path = tmp_path_factory.mktemp("film") / f"film.{suffix}"
        source = ["-f", "lavfi", "-i", f"color=black:size={size}:rate={rate}:duration={seconds}"]
        subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", *source, *codec, path], check=True)
        return path.read_bytes()

    return make


@pytest.fixture(scope="session")
def ride(film):
    return film()


@pytest.fixture(scope="session")
def host(hosted, tmp_path_factory):
    """A public host's address, process and folder. Its limits are the defaults, but for the rate."""
    folder = tmp_path_factory.mktemp("host")
    with hosted.hosting(folder, ROADSCRIBE_CLIPS_PER_HOUR=40) as (url, server):
        yield url, server, next(folder.glob("roadscribe-*"))
    assert not list(folder.glob("roadscribe-*"))


@pytest.fixture
def tab(host):
    with Tab(host[0]) as visitor:
        yield visitor


@pytest.fixture
def emptied(host, stored, until):
    return lambda: until(lambda: not stored(host[2]))
