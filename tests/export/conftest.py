import subprocess
from dataclasses import replace

import imageio_ffmpeg
import pytest

import roadscribe as rs


@pytest.fixture(scope="session")
def located_video(tmp_path_factory):
    """Ten seconds with sound, tagged as a phone tags them."""
    path = tmp_path_factory.mktemp("located") / "ride <b>.mp4"
    sources = ["-f", "lavfi", "-i", "testsrc2=size=640x360:rate=10", "-f", "lavfi", "-i", "sine", "-t", "10"]
    tags = ["-metadata", "location=+53.8000-001.5490/", "-metadata:s:a", "handler_name=Home 53.8000"]
    subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), *sources, *tags, "-preset", "ultrafast", path], check=True)
    return path


@pytest.fixture
def filmed_scene(made_scene, located_video):
    return replace(made_scene, clip=rs.open_clip(located_video))
