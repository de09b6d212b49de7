import re
import socket
import time
from pathlib import Path
from urllib.parse import unquote, urlsplit

import psutil
import pytest

from roadscribe.core.bench.tab import Tab, as_file

MEGABYTE = 2**20


def served_files(shown):
    return [unquote(path) for path in re.findall(r"gradio_api/file=([^\"\\#]+)", shown)]


def announce(url, length):
    """Begin an upload of this many bytes, and send only its first few."""
    connection = socket.create_connection(("127.0.0.1", urlsplit(url).port))
    head = f"POST /gradio_api/upload HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {length}\r\n"
    part = '--x\r\nContent-Disposition: form-data; name="files"; filename="ride.mp4"\r\n\r\n'
    connection.sendall(f"{head}Content-Type: multipart/form-data; boundary=x\r\n\r\n{part}".encode() + bytes(2**18))
    return connection


def test_two_visitors_with_one_clip_share_nothing_and_leave_nothing(host, ride, emptied, stored):
    with Tab(host[0]) as ada, Tab(host[0]) as bo:
        (hers,), (his,) = (visitor.upload("ride.mp4", ride).json() for visitor in (ada, bo))
        assert bo.http.get(f"file={hers}").status_code == 403
        ada.choose(hers)
        bo.choose(his)
        ada.settled()
        ada.act("rename", actor="P1", value="Lovelace")
        shown = {ada: ada.settled(), bo: bo.settled()}
        assert "Lovelace" in shown[ada] and "Lovelace" not in shown[bo] and "It is ride." in shown[bo]
        overlay = next(path for path in served_files(shown[ada]) if path.endswith(".mp4"))
        assert ada.http.get(f"file={overlay}").content[4:8] == b"ftyp"
        assert Path(overlay).parents[1].name not in shown[bo]

        original = stored(host[2] / "private", "ride.mp4")[0]
        roundabout = f"{host[2]}/served/%2e%2e/{original.relative_to(host[2])}"
        for path in (original, roundabout, host[2] / "served", Path(overlay).parents[1], __file__):
            assert bo.http.get(f"file={path}").status_code == 403
        assert bo.choose(original).status_code == bo.choose(overlay).status_code == 400
    emptied()


def test_no_address_is_fetched_and_no_path_of_the_servers_is_read(tab, ride, tmp_path):
    (own := tmp_path / "own.mp4").write_bytes(ride)
    with socket.create_server(("127.0.0.1", 0)) as bystander:
        address = f"http://127.0.0.1:{bystander.getsockname()[1]}/ride.mp4"
        # Gradio spares loopback by itself, so the sentences show that it is the guard that refuses.
        assert tab.http.get(f"file={address}").json()["error"] == "That file is not served."
        for place in (address, own):
            file = as_file(place)
            tool = {"name": "write", "arguments": {"facts": "A bus stops.", "tone": {"place": file}}}
            for answer in (
                tab.choose(place),
                tab.call("analyze", file, 0, None),
                tab.http.post("mcp/", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool}),
            ):
                assert "Only an uploaded file" in answer.json()["error"]
            assert "Upload the clip first" in tab.call("analyze", str(place), 0, None).json()["error"]
            playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{place}\n#EXT-X-ENDLIST\n"
            tab.open("ride.m3u8", playlist.encode())
            assert "is a playlist" in tab.settled()
        for route in (f"proxy={address}", f"deep_link?session_hash={tab.session}", "process_recording", "vibe-code"):
            assert tab.http.get(route).json()["error"] == "There is nothing at that address."
        bystander.setblocking(False)
        with pytest.raises(BlockingIOError):
            bystander.accept()


def test_input_past_each_limit_is_refused_within_two_seconds_under_a_memory_cap(host, tab, film, ride):
    def analysed(contents):
        return lambda: tab.call("analyze", *tab.upload("clip", contents).json(), 0, None).text

    def too_large():
        with announce(host[0], 10_000 * MEGABYTE) as connection, connection.makefile("rb") as answer:
            return b"".join(iter(answer.readline, b"\r\n")).decode()

    cases = [
        ("413", too_large),
        ("the limit is 3 min", analysed(film(seconds=200, rate=1))),
        ("the limit is 3 min", analysed(film(seconds=200, rate=1, suffix="ts"))),
        ("6144 a side", analysed(film("6200x16"))),
        ("6144 a side", analysed(film("16000x16000", 1, 1, "png", ("-pix_fmt", "gray", "-compression_level", "1")))),
        ("over 300,000 pictures", analysed(film("16x16", 10, 1000, "h264") * 200)),
        ("from 1 to 20 files", lambda: tab.http.post("upload", files=[("files", ("a", b"a"))] * 21).text),
        ("nothing else", lambda: tab.http.post("upload", data={"a": "a" * MEGABYTE}, files={"files": b"a"}).text),
        ("at most 256 KB", lambda: tab.act("note", value="a" * MEGABYTE).text),
        ("not valid JSON", lambda: tab.http.post("run/write", content=b"[" * 100_000).text),
        ("4000 characters", lambda: tab.call("write", "a" * 5000, "alt text", None, 0).text),
    ]
    assert "It is clip." in analysed(ride)()
    server = psutil.Process(host[1].pid)
    before = server.rlimit(psutil.RLIMIT_DATA)
    server.rlimit(psutil.RLIMIT_DATA, (server.memory_info().data + 200 * MEGABYTE, before[1]))
    try:
        for sentence, send in cases:
            began = time.monotonic()
            answer = send()
            assert sentence in answer and time.monotonic() - began < 2
    finally:
        server.rlimit(psutil.RLIMIT_DATA, before)


def test_an_upload_that_breaks_off_leaves_nothing(host, emptied, stored, until):
    with announce(host[0], 100 * MEGABYTE):
        until(lambda: stored(host[2] / "arriving"))
    emptied()


def test_a_rate_counts_for_the_address_that_the_proxy_saw(host):
    # These addresses are only words in a header.
    def upload(forwarded, count):
        with Tab(host[0], **{"x-forwarded-for": forwarded}) as visitor:
            return visitor.http.post("upload", files=[("files", ("a", b""))] * count)

    assert upload("11.0.0.1, 10.0.0.9", 20).is_success and upload("11.0.0.1", 20).is_success
    refused = upload("11.0.0.2, 11.0.0.1, 10.0.0.9", 1)
    assert refused.status_code == 429 and 0 < int(refused.headers["retry-after"]) <= 3600
    assert refused.text.startswith("The limit here is 40 files per hour")
    assert upload("11.0.0.2", 1).is_success
