import threading
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import gradio as gr
import pytest

from roadscribe.core import public as core
from roadscribe.ui import turns, visitors, work
from roadscribe.ui.files import MEGABYTE, Files
from roadscribe.ui.leftovers import Leftovers
from roadscribe.ui.rates import Rates
from roadscribe.ui.uploads import Uploads


def endless():
    while True:
        yield core.Progress("Working", 0)


def step_as_another(job):
    """One step in a thread that stays alive, as each visitor's does."""
    said, stepped = [], threading.Event()

    def step():
        try:
            said.append(next(job).stage)
        except core.RoadscribeError as error:
            said.append(str(error))
        stepped.set()
        time.sleep(5)

    threading.Thread(target=step, daemon=True).start()
    stepped.wait()
    return said[0]


def test_the_line_is_in_order_and_bounded_and_a_visitor_never_waits_for_themself(monkeypatch):
    monkeypatch.setenv("ROADSCRIBE_MAX_ANALYSES", "1")
    monkeypatch.setattr(turns, "MAX_WAITING", 2)
    line = turns.Turns()
    mine, newer, second, third, fourth = (line.taken(endless()) for _ in range(5))
    assert next(mine).stage == "Working"
    assert step_as_another(second).endswith("number 1 in line")
    assert step_as_another(third).endswith("number 2 in line")
    assert "too busy" in step_as_another(fourth)
    assert next(newer).stage == "Working"
    mine.close()
    assert next(second).stage.endswith("number 1 in line")
    newer.close()
    assert (next(second).stage, next(third).stage[-16:]) == ("Working", "number 1 in line")


def test_work_past_the_time_limit_is_closed(monkeypatch):
    monkeypatch.setenv("ROADSCRIBE_MAX_WORK_MINUTES", "0.001")
    job = endless()
    with pytest.raises(core.ClipError, match=r"over 0\.001 minutes"):
        core.finish(turns.Turns().taken(job))
    assert job.gi_frame is None


def test_idle_data_and_ownerless_files_go_after_the_stated_time(tmp_path, monkeypatch):
    monkeypatch.setenv("ROADSCRIBE_PUBLIC", "1")
    clock = SimpleNamespace(monotonic=lambda: now, time=lambda: time.time() + now)
    monkeypatch.setattr(visitors, "time", clock)
    monkeypatch.setattr("roadscribe.ui.uploads.time", clock)
    now, settings = 0, core.load_settings()
    everyone, uploads = visitors.Visitors(tmp_path), Uploads(tmp_path, settings, Rates(settings))
    idle, active = everyone.of("idle"), everyone.of("active")
    paths = [one.files.new("results.csv", lasting=True) for one in (idle, active)]
    paths += [tmp_path / "private/ownerless/ride.mp4", uploads.folder / "unclaimed/ride.mp4"]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    for now, left in ((9 * 60, [1, 1, 0, 1]), (59 * 60, [1, 1, 0, 0]), (61 * 60, [0, 1, 0, 0])):
        everyone.sweep()
        uploads.sweep()
        idle.worker.wait(10)
        assert [path.exists() for path in paths] == left, now
        everyone.of("active")
    assert "deleted after 60 idle minutes" in idle.state.problem


def test_a_full_server_frees_only_tabs_that_hold_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("ROADSCRIBE_PUBLIC", "1")
    monkeypatch.setenv("ROADSCRIBE_MAX_VISITORS", "3")
    monkeypatch.setattr(visitors, "TABS_AN_ADDRESS", 2)
    everyone, left = visitors.Visitors(tmp_path), []
    everyone.on_leave = left.append
    everyone.of("with a file", "home").files.new("ride.mp4").touch()
    everyone.of("empty", "home")
    with pytest.raises(gr.Error, match="2 tabs open"):
        everyone.of("third", "home")
    everyone.of("other", "school")
    with pytest.raises(gr.Error, match="as many visitors"):
        everyone.of("late", "office")
    monkeypatch.setattr(visitors, "SPARE_AFTER_SECONDS", 0)
    everyone.of("late", "office")
    assert left == ["empty"]


def test_the_disk_is_bounded_for_each_visitor_and_for_all(tmp_path, monkeypatch):
    monkeypatch.setenv("ROADSCRIBE_MAX_MEGABYTES", "1")
    monkeypatch.setenv("ROADSCRIBE_MAX_DISK_MEGABYTES", "4")
    first, second = (Files(tmp_path / "private", tmp_path / "served") for _ in range(2))
    first.new("a").write_bytes(bytes(3 * MEGABYTE))
    with pytest.raises(core.RoadscribeError, match="can keep 2 MB"):
        first.new("b")
    second.new("a").write_bytes(bytes(int(1.5 * MEGABYTE)))
    with pytest.raises(core.RoadscribeError, match="no room"):
        second.new("b")
    first.delete()
    second.new("b")


def test_a_scene_file_past_the_limit_is_not_parsed(tmp_path, monkeypatch):
    monkeypatch.setenv("ROADSCRIBE_PUBLIC", "1")
    (path := tmp_path / "scene.json").write_bytes(bytes(16 * MEGABYTE))
    with pytest.raises(core.SceneError, match=r"\(15 MB\)"):
        work.read_scene(path)


def test_a_scene_takes_memory_for_its_size_and_not_for_events_times_sightings(made_scene, tmp_path, monkeypatch):
    monkeypatch.setenv("ROADSCRIBE_PUBLIC", "1")
    cyclist = made_scene.actors[0]
    scene = made_scene.with_actors([replace(cyclist, track=cyclist.track * 100), *made_scene.actors[1:]])
    tracemalloc.start()
    try:
        loaded = work.read_scene(replace(scene, events=scene.events[:1] * 300).save(tmp_path / "scene.json"))
        assert tracemalloc.get_traced_memory()[1] < 10 * MEGABYTE
    finally:
        tracemalloc.stop()
    assert loaded.events[-1].actor == scene.actors[0]
    with pytest.raises(core.SceneError, match="over 4,500 actors, events and facts"):
        work.read_scene(replace(made_scene, events=made_scene.events * 2500).save(tmp_path / "scene.json"))


def test_several_clips_outlast_a_change_of_clip_and_download_without_the_servers_paths(
    hosted, ride, tmp_path, monkeypatch
):
    monkeypatch.setattr(core, "analyzing", hosted.analyzing)
    monkeypatch.setattr(core, "writing", hosted.writing)
    files = Files(tmp_path / "private", tmp_path / "served")
    (clip := tmp_path / "ride.mp4").write_bytes(ride)
    batch = core.finish(work.batching([clip], files.new("results", lasting=True), core.Tone()))
    files.clear_served()
    with ZipFile(work.zipped(batch, files)) as archive:
        assert sorted(Path(name).suffix for name in archive.namelist()) == [".csv", ".html", ".jpg", ".json", ".jsonl"]
        assert not [name for name in archive.namelist() if bytes(tmp_path) in archive.read(name)]


def test_gradio_keeps_nothing_of_a_closed_tab_once_its_calls_have_ended(tmp_path):
    page, everyone = gr.Blocks(), visitors.Visitors(tmp_path)
    leftovers, queue = Leftovers(page, everyone), page._queue
    page.state_holder = gr.state_holder.StateHolder()
    page.state_holder.set_blocks(page)
    for session in ("closed", "running", "back", "api"):
        page.state_holder[session].config_values[1] = "their place"
        queue.pending_messages_per_session[session] = ["their facts"]
    for session in ("closed", "running", "back"):
        everyone.leave(session)
    everyone.of("back")
    queue.event_ids_to_events["call"] = SimpleNamespace(session_hash="running")

    def kept():
        leftovers.free()
        assert set(page.state_holder.session_data) == set(queue.pending_messages_per_session)
        return set(queue.pending_messages_per_session)

    assert kept() == {"running", "back", "api"}
    queue.event_ids_to_events.clear()
    assert kept() == {"back", "api"}
    assert page.state_holder["api"].config_values and not page.state_holder["back"].config_values
