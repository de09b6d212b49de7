import csv
import errno
import io
import json
import os
import shutil
import signal
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import roadscribe as rs
from roadscribe.core.batch import inputs
from roadscribe.core.batch.tables import render_tables
from roadscribe.core.cli.main import app
from roadscribe.core.video.decode import Frame
from roadscribe.core.video.encode import write_video


def table(batch):
    return list(csv.DictReader(io.StringIO(batch.csv.read_text(encoding="utf-8-sig"))))


def elements(batch):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(batch.index.read_text(encoding="utf-8"))
    return found


def test_each_file_has_one_row_the_most_severe_first_and_a_bad_one_fails_alone(clips, run):
    folder = clips("a.mp4", "b-notable.mp4", "rear/z-incident.mp4", "bug.mp4", ".hidden.mp4", "Thumbs.db")
    (folder / "notes.mp4").write_text("Notes from the drive.")
    os.mkfifo(folder / "pipe.mp4")
    (folder / "rear" / "loop").symlink_to(folder)
    batch = run(folder)
    assert [(row["file"], row["status"], row["severity"], row["problem"]) for row in table(batch)] == [
        ("rear/z-incident.mp4", "done", "incident", ""),
        ("b-notable.mp4", "done", "notable", ""),
        ("a.mp4", "done", "routine", ""),
        ("bug.mp4", "failed", "", "Something went wrong (KeyError); the log has the details."),
        ("notes.mp4", "failed", "", "notes.mp4 is text, not a video."),
        ("pipe.mp4", "failed", "", "pipe.mp4 is a device or a pipe, not a video file."),
    ]
    lines = [json.loads(line) for line in batch.jsonl.read_text().splitlines()]
    assert [(line["file"], line["version"]) for line in lines] == [(row.file, 1) for row in batch.rows]
    scene = rs.load_scene(batch.folder / lines[0]["scene"])
    assert lines[0]["event"] == scene.describe(scene.events[0])
    assert cv2.imread(batch.folder / lines[0]["thumbnail"]).shape == (48, 64, 3)


def test_odd_names_stay_text_and_every_link_leads_to_a_file(clips, run):
    names = ['<script>alert(1)"é#?.mp4', "=cmd|' calc'!A0.mp4", "two\nlines.mp4", os.fsdecode(b"latin\xe9.mp4")]
    batch = run(clips(*names), tone=rs.Tone(place="<img src=x onerror=alert(1)>"))
    assert batch.counts == {"routine": 4}
    assert "'=cmd|' calc'!A0.mp4" in [row["file"] for row in table(batch)]
    found = elements(batch)
    links = [attributes.get("href") or attributes["src"] for tag, attributes in found if tag in ("a", "img")]
    assert len(links) == 2 + 2 * len(names) and "script" not in dict(found)
    assert all((batch.folder / unquote(link.partition("#")[0], errors="surrogateescape")).is_file() for link in links)


@given(st.text(st.sampled_from("=+-@＝ \t\r\n\x00\xa0;,\"'a1"), max_size=8))
def test_no_cell_is_a_formula_however_a_spreadsheet_splits_it(text):
    row = rs.Row(text, Path("ride.mp4"), "failed", text, event=text, caption=text, facts=(text, text))
    written = render_tables(rs.Batch(Path.cwd(), (row,)), link_clips=False)["results.csv"].decode("utf-8-sig")
    for delimiter in ",;\t":
        lines = list(csv.reader(io.StringIO(written), delimiter=delimiter))
        assert not [cell for line in lines for cell in line if cell.lstrip().startswith(tuple("=+-@＝"))]


def test_a_rerun_does_only_what_has_changed(clips, run, seen, tmp_path):
    folder = clips("a.mp4", "b.mp4", "c.mp4")
    first = run(folder)
    assert seen() == ["a.mp4", "b.mp4", "c.mp4"]
    moved = shutil.copytree(folder, tmp_path / "another card", copy_function=shutil.copyfile)
    assert (run(moved).skipped, seen()) == (3, [])

    with (folder / "b.mp4").open("ab") as recorded_over:
        recorded_over.write(b"\0")
    first.rows[2].thumbnail.write_bytes(b"")
    assert (run(folder).skipped, seen()) == (1, ["b.mp4"])
    assert first.rows[1].scene.is_file() and first.rows[2].thumbnail.stat().st_size

    shorter = run(folder, tone=rs.Tone(words=9))
    assert seen() == [] and all(row.caption.startswith("9 words") for row in shorter.rows)
    run(folder, grounding="pvb")
    assert len(seen()) == 3


@pytest.mark.parametrize("write", range(1, 18))
def test_a_disk_that_fills_at_any_write_loses_nothing(write, clips, run, seen, monkeypatch, tmp_path):
    folder, real, done = clips("a.mp4", "b-incident.mp4"), Path.write_bytes, []

    def filling(path, contents):
        if len(done) >= write - 1:
            real(path, contents[: len(contents) // 2])
            raise OSError(errno.ENOSPC, "No space left on device")
        done.append(contents)
        return real(path, contents)

    with monkeypatch.context() as disk:
        disk.setattr(Path, "write_bytes", filling)
        disk.setattr("roadscribe.core.batch.run.TABLES_EVERY_SECONDS", 1000)
        if write > 16:  # That is all of its writes.
            run(folder)
        else:
            with pytest.raises(rs.RoadscribeError, match="no space left on device"):
                run(folder)
    finished = sum(contents.count(b'"recipe"') for contents in done)
    seen()
    batch = run(folder)
    assert (batch.skipped, len(seen())) == (finished, 2 - finished)
    assert [row["severity"] for row in table(batch)] == ["incident", "routine"]
    assert {path.name for path in batch.folder.iterdir()} == {
        "index.html",
        "results.csv",
        "results.jsonl",
        "results-files",
    }


def test_a_killed_run_resumes_and_the_file_that_killed_it_comes_last(clips, seen, stand_ins, tmp_path):
    folder, out = clips("a.mp4", "b-fatal.mp4", "c.mp4"), tmp_path / "out"
    command = [sys.executable, stand_ins.__file__, folder, out]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    assert seen() == ["a.mp4", "b-fatal.mp4"]
    updates = rs.batching(folder, out, stages=stand_ins.STAGES)
    batch = next(update.batch for update in updates if update.stage == "3 of 3: b-fatal.mp4")
    updates.close()
    assert seen() == ["c.mp4"] and batch.skipped == 1
    assert [(row["file"], row["status"]) for row in table(batch)] == [
        ("a.mp4", "done"),
        ("c.mp4", "done"),
        ("b-fatal.mp4", "waiting"),
    ]


def test_the_users_own_files_are_never_overwritten(clips, run, tmp_path):
    folder = clips("a.mp4")
    (tmp_path / "index.html").write_text("My site")
    with pytest.raises(rs.RoadscribeError, match="is not a batch's own"):
        run(folder, tmp_path)
    with pytest.raises(rs.RoadscribeError, match="a folder of their own"):
        run(folder, folder)
    batch = run(folder, folder / "results")
    batch.csv.write_text("file,my notes")
    assert len(table(run(folder, folder / "results"))) == len(run(folder, folder / "again").rows) == 1
    assert (batch.folder / "results-edited-1.csv").read_text() == "file,my notes"
    assert (tmp_path / "index.html").read_text() == "My site"


def test_a_failure_under_new_settings_keeps_the_earlier_result(clips, run, seen, monkeypatch):
    folder = clips("a.mp4")
    run(folder)
    with monkeypatch.context() as stricter:
        stricter.setenv("ROADSCRIBE_MAX_SIDE", "10")
        assert run(folder, seed=1).counts == {"failed": 1}
    assert (run(folder).skipped, seen()) == (1, ["a.mp4"])


def test_what_would_fail_every_file_ends_the_batch(clips, run, seen, stand_ins, tmp_path, monkeypatch):
    folder = clips("no-model.mp4", "z.mp4")
    with pytest.raises(rs.ModelError):
        run(folder)
    assert seen() == ["no-model.mp4"]

    running = rs.batching(folder, tmp_path / "out", stages=stand_ins.STAGES)
    next(running)
    with pytest.raises(rs.RoadscribeError, match="Another batch"):
        run(folder)
    running.close()

    (tmp_path / "out/results-files/batch.json").write_text('{"format": "roadscribe batch", "version": 2}')
    with pytest.raises(rs.RoadscribeError, match="version 2"):
        run(folder)
    monkeypatch.setattr(inputs, "MAX_FILES", 1)
    for source, sentence in ((folder, "at most 1 files"), (tmp_path / "absent", "no folder"), ([], "no files")):
        with pytest.raises(rs.RoadscribeError, match=sentence):
            run(source, tmp_path / "other")
    assert not (tmp_path / "other").exists()


def test_a_list_may_hold_one_name_twice_and_progress_never_goes_back(clips, stand_ins, tmp_path):
    folder, updates = clips("front/a.mp4", "rear/a.mp4"), []
    batch = rs.finish(
        rs.batching(sorted(folder.glob("*/*")), tmp_path / "out", stages=stand_ins.STAGES), updates.append
    )
    assert [row.file for row in batch.rows] == ["a.mp4", "a.mp4 (2)"]
    assert len({row.scene for row in batch.rows}) == 2
    assert str(folder) not in batch.index.read_text() + batch.jsonl.read_text()
    fractions = [update.fraction for update in updates]
    assert fractions == sorted(fractions) and updates[-1].batch.counts == {"routine": 1, "waiting": 1}


def test_the_command_runs_the_real_models(clips, tmp_path):
    folder = clips("a.mp4")
    (folder / "empty.mp4").touch()
    arguments = ["batch", str(folder), "--out", str(tmp_path / "out"), "--words", "10", "--json"]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    printed = json.loads(result.stdout)
    assert (result.exit_code, printed["counts"]) == (0, {"routine": 1, "failed": 1})
    first = json.loads(Path(printed["jsonl"]).read_text().splitlines()[0])
    assert first["caption"] and {"detector", "vision", "writer"} <= set(first["models"])
    (folder / "a.mp4").unlink()
    assert CliRunner().invoke(app, arguments).exit_code == 1


def test_a_rerun_leads_the_scenes_to_clips_that_have_moved(clips, run, seen, tmp_path):
    run(folder := clips("ride.mp4"))
    (row,) = run(folder.rename(tmp_path / "moved")).rows
    assert rs.load_scene(row.scene).clip.path == tmp_path / "moved" / "ride.mp4" and seen() == ["ride.mp4"]


def test_a_cut_off_file_says_so_and_leads_the_routine_ones(clips, run):
    folder, noise = clips("a.mp4"), np.random.default_rng(0).integers(0, 255, (40, 48, 64, 3), np.uint8)
    frames = (Frame(number / 10, picture) for number, picture in enumerate(noise))
    cut = rs.finish(write_video(frames, folder / "z.mp4", fps=10, sound_from=None))
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 3])
    batch = run(folder)
    assert [(row.file, row.status, bool(row.problem)) for row in batch.rows] == [
        ("z.mp4", "done", True),
        ("a.mp4", "done", False),
    ]
    assert "breaks off" in batch.index.read_text(encoding="utf-8")
