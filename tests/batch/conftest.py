import importlib
import shutil
from pathlib import Path

import numpy as np
import pytest

import roadscribe as rs
from roadscribe.core.video.decode import Frame
from roadscribe.core.video.encode import write_video


@pytest.fixture
def stand_ins(monkeypatch):
    """By name, so that another process can unpickle them."""
    monkeypatch.syspath_prepend(Path(__file__).parent)
    return importlib.import_module("batch_stand_ins")


@pytest.fixture(scope="session")
def short_video(tmp_path_factory):
    frames = (Frame(number / 10, np.full((48, 64, 3), 40 * number, np.uint8)) for number in range(5))
    return rs.finish(write_video(frames, tmp_path_factory.mktemp("short") / "ride.mp4", fps=10, sound_from=None))


@pytest.fixture
def clips(tmp_path, short_video):
    def make(*names):
        for name in names:
            (path := tmp_path / "clips" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(short_video, path)
        return tmp_path / "clips"

    return make


@pytest.fixture
def seen(tmp_path, monkeypatch):
    """Gives the names analysed since it was last called."""
    monkeypatch.setenv("SEEN_LOG", str(log := tmp_path / "seen"))

    def take():
        names = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return names

    return take


@pytest.fixture
def run(tmp_path, stand_ins):
    def batch(source, out=tmp_path / "out", *arguments, **options):
        return rs.finish(rs.batching(source, out, *arguments, stages=stand_ins.STAGES, **options))

    return batch
