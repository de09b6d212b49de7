import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import roadscribe as rs

HEAD = """
import sys, ray
head = ray.init("local", num_cpus=1, num_gpus=0, include_dashboard=False, object_store_memory=2**27,
                _node_ip_address="127.0.0.1", _temp_dir=sys.argv[1], logging_level="error")
print(head.address_info["gcs_address"], flush=True)
sys.stdin.read()
"""


@pytest.fixture
def cluster(monkeypatch):
    """The address of a one-node cluster that speaks only on loopback."""
    # Ray's sockets need a short path.
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as home:
        # Even with its statistics off, a head reports that they are off, and asks the clouds' metadata services
        # where it runs unless this file is there.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        quiet = {
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "nowhere",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Keeps to loopback, on Linux too.
            "RAY_AUTH_MODE": "disabled",
        }
        for name, value in quiet.items():
            monkeypatch.setenv(name, value)
        environment = os.environ | {"HOME": home, "PYTHONPATH": str(Path(__file__).parent)}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", HEAD, home], env=environment, **pipes) as head:
            yield head.stdout.readline().strip()


def test_a_cluster_gives_the_same_rows_and_a_file_that_kills_its_worker_fails_alone(
    cluster, clips, run, tmp_path, monkeypatch
):
    assert cluster.startswith("127.0.0.1:")
    monkeypatch.setenv("ROADSCRIBE_MAX_SIDE", "777")
    monkeypatch.setattr("roadscribe.core.batch.cluster.RETRIES", 0)
    folder = clips("a.mp4", "c-incident.mp4")
    (folder / "empty.mp4").touch()
    here = run(folder, tmp_path / "here")
    there = run(clips("b-fatal.mp4"), tmp_path / "there", ray=cluster)

    fatal = there.rows[2]
    assert (fatal.file, fatal.status) == ("b-fatal.mp4", "failed") and "worker ended" in fatal.problem
    assert [
        line for line in there.csv.read_text().splitlines() if "fatal" not in line
    ] == here.csv.read_text().splitlines()
    assert there.rows[0].thumbnail.read_bytes() == here.rows[0].thumbnail.read_bytes()
    _, _, process, _, limit = there.rows[0].models["detector"].split()
    assert int(process) != os.getpid() and limit == "777"


def test_a_wrong_address_is_one_sentence(clips, run):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(rs.RoadscribeError, match="No Ray cluster answers"):
            run(clips("a.mp4"), ray=f"127.0.0.1:{deaf.getsockname()[1]}")
    with pytest.raises(rs.RoadscribeError, match="is not a Ray address"):
        run(clips("a.mp4"), ray="local")
