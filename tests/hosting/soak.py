"""Eight visitors at once on a public host with the real models; a third of their visits break off.

    python tests/hosting/soak.py [MINUTES] [--stand-ins]

Each visit has its own word, in its file's name and in a note, and its own picture width. It fails on any error, on
another visit's word or picture, on a file that outlasts the visits, and on memory that is still rising at the end.
"""

import io
import random
import re
import secrets
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from statistics import fmean
from urllib.parse import unquote

import av
import hosted
import imageio_ffmpeg
import psutil

import roadscribe as rs
from roadscribe.core.bench.tab import Tab

VISITORS, LEAVING_SHARE = 8, 1 / 3
# From the run's third quarter to its last.
MAX_GROWTH = 0.03
# The writer can misspell a word that it copies from the note, so only those really given out count.
GIVEN = set()


def words_in(page):
    return set(re.findall(r"visit[a-z]{10}", page)) & GIVEN


def clip_of_width(width, folder):
    cut = ["-i", rs.example_clip(folder), "-t", "1", "-vf", f"scale={width}:-2", path := folder / f"{width}.mp4"]
    subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", *cut], check=True)
    return path.read_bytes()


def visit(url, number, width, clip, chance):
    word = "visit" + "".join(secrets.choice("abcdefghijklmnopqrstuvwxyz") for _ in range(10))
    GIVEN.add(word)
    # The address is only a word in a header.
    with Tab(url, **{"x-forwarded-for": f"11.0.0.{number + 1}"}) as tab:
        tab.open(f"{word}.mp4", clip)
        leaves_after = chance.randrange(1, 12) if chance.random() < LEAVING_SHARE else None
        for count, update in enumerate(tab.updates()):
            assert words_in(update) <= {word}, update
            if count == leaves_after:
                return "left in mid-run"
        tab.act("note", note=f"The note is {word}.").raise_for_status()
        shown = tab.settled()
        assert words_in(shown) == {word}, shown
        assert f"The note is {word}." in shown, f"The last update before the note: {update}\nAfter it: {shown}"
        assert "Something went wrong" not in shown and "data-copy" in shown
        overlay = unquote(re.search(r"gradio_api/file=([^\"\\#]+\.mp4)", shown)[1])
        with av.open(io.BytesIO(tab.http.get(f"file={overlay}").content)) as video:
            assert video.streams.video[0].codec_context.width == width
    return "finished"


def soak(minutes, script, folder):
    clips = {width: clip_of_width(width, folder) for width in range(480, 480 + 16 * VISITORS, 16)}
    outcomes, sizes = [], []
    with hosted.hosting(folder, script) as (url, server), ThreadPoolExecutor(VISITORS) as pool:
        with Tab(url) as first:
            first.settled()  # The models are loaded.
        process, began = psutil.Process(server.pid), time.monotonic()

        def keep_visiting(number, width):
            chance = random.Random(number)
            while time.monotonic() - began < 60 * minutes:
                outcomes.append(visit(url, number, width, clips[width], chance))

        visitors = [pool.submit(keep_visiting, *one) for one in enumerate(clips)]
        while wait(visitors, timeout=1).not_done and time.monotonic() - began < 60 * minutes:
            sizes.append(process.memory_info().rss >> 20)
            if len(sizes) % 30:
                continue
            print(
                f"{len(sizes):4} s {fmean(sizes[-30:]):.0f} MB {process.num_threads()} threads {len(outcomes)} visits"
            )
            for visitor in visitors:
                if visitor.done() and visitor.exception():
                    print(f"Failed: {visitor.exception()!r}")
        for visitor in visitors:
            visitor.result()
        time.sleep(5)
        left = [path for path in folder.glob("roadscribe-*/**/*") if path.is_file() and path.stat().st_size]
        print(dict(Counter(outcomes)), f"then {process.memory_info().rss >> 20} MB, {len(left)} files")
        assert server.poll() is None and not left and not process.children()
    quarters = [round(fmean(sizes[len(sizes) * n // 4 : len(sizes) * (n + 1) // 4])) for n in range(4)]
    print(f"Mean MB in each quarter of the run: {quarters}; at most {max(sizes)}")
    assert quarters[3] < (1 + MAX_GROWTH) * quarters[2]


if __name__ == "__main__":
    served = Path(hosted.__file__) if "--stand-ins" in sys.argv else Path(__file__).parents[2] / "app.py"
    with tempfile.TemporaryDirectory() as scratch:
        soak(next((float(one) for one in sys.argv[1:] if one[0] != "-"), 5), served, Path(scratch))
