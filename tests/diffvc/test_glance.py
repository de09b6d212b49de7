import json
import os
import shutil
import subprocess
import sys
from itertools import pairwise, product

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from typer.testing import CliRunner

import roadscribe as rs
from roadscribe.core.api import models
from roadscribe.core.cli.main import app
from roadscribe.core.diffvc import glance
from roadscribe.core.diffvc.config import SHIPPED, Config, load_config
from roadscribe.core.diffvc.runtime import load_glancer
from roadscribe.core.diffvc.wording import Wording
from roadscribe.core.training.diffvc_captions import unsaid_words
from roadscribe.core.video.decode import Frame
from roadscribe.core.video.encode import write_video


@pytest.fixture(scope="module")
def photo(example):
    (frame,) = rs.frames_at(rs.open_clip(example), [1.0], max_side=320)
    return Image.fromarray(frame.picture)


@pytest.fixture(scope="module")
def edited(photo, tmp_path_factory):
    """A second of dark blobs, then two of the street."""
    blobs = cv2.resize(np.random.default_rng(0).integers(25, 70, (9, 16, 3), np.uint8), photo.size)
    frames = (Frame(number / 4, blobs if number < 4 else np.array(photo)) for number in range(12))
    return rs.finish(write_video(frames, tmp_path_factory.mktemp("edited") / "cut.mp4", fps=4, sound_from=None))


def test_each_shot_goes_from_noise_to_a_sentence(edited):
    seen, steps = list(rs.glancing(edited)), load_config(SHIPPED).steps + 1
    assert [(one.shot, one.step) for one in seen] == [(shot, step) for shot in (0, 1) for step in range(steps + 1)]
    first, second = (one for one in seen if one.final)
    assert (first.start, first.end, second.start, second.end) == pytest.approx((0, 1, 1, 3), abs=0.01)
    assert rs.glance(edited) == second.text != first.text
    assert {"street", "road", "bus", "car", "walking", "people"} & set(second.text.rstrip(".").split())


def test_a_seed_repeats_and_others_draw_other_samples(photo):
    assert list(rs.glancing([photo], 3)) == list(rs.glancing([photo], 3))
    assert len({rs.glance([photo], seed) for seed in range(8)}) > 1


def test_images_in_any_mode_or_orientation_read_the_same(photo):
    def pixels(image):
        return glance.read_shots([image])[0].pixels

    turned, grey = photo.transpose(Image.Transpose.ROTATE_90), photo.convert("L")
    turned.getexif()[0x0112] = 6
    assert np.array_equal(pixels(turned), pixels(photo)) and np.array_equal(
        pixels(photo.convert("RGBA")), pixels(photo)
    )
    assert np.array_equal(pixels(Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)), pixels(grey))
    assert rs.glance([photo, photo.resize((3000, 1))] * 20).endswith(".")


@pytest.mark.parametrize("footage", [[], ["a.jpg"], None, __file__, "missing.mp4", [Image.new("RGB", (0, 0))]])
def test_what_is_not_footage_is_refused(footage):
    with pytest.raises(rs.ClipError):
        rs.glance(footage)


def test_a_long_clip_is_read_in_parts_without_a_scan(edited, monkeypatch):
    monkeypatch.setattr(glance, "MAX_SCANNED_SECONDS", 1)
    monkeypatch.setattr(glance, "PART_SECONDS", 0.1)
    monkeypatch.delattr(glance, "read_frames")
    shots = glance.read_shots(rs.open_clip(edited, end=2))
    assert [(shot.start, shot.end) for shot in shots] == list(pairwise([0, 0.5, 1, 1.5, 2]))


def test_openvino_says_what_torch_says(edited):
    shots, on_torch = glance.read_shots(edited), load_glancer(rs.Settings(runtime="torch"))
    for seed in range(4):
        assert list(glance.glimpses(shots, seed, models().first_look)) == list(glance.glimpses(shots, seed, on_torch))


def test_the_command_prints_each_shot_without_importing_torch(edited):
    expected = rs.glance(edited, 2)
    command = [sys.executable, "-m", "roadscribe", "caption", edited, "--writer", "diffvc", "--seed", "2", "--json"]
    ran = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    result = json.loads(ran.stdout)
    assert result["caption"] == expected and len(result["shots"]) == 2 and result["facts"] == []
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "rough guess" in ran.stderr and "openvino" in imported and "torch" not in imported


@pytest.mark.parametrize("flags", [["--words", "9"], ["--no-hashtags"], ["--name", "P1=Ada"], ["--each-event"]])
def test_flags_that_a_first_look_cannot_honour_are_refused(flags, edited):
    result = CliRunner().invoke(app, ["caption", str(edited), "--writer", "diffvc", *flags])
    assert result.exit_code == 2 and "only --seed" in result.stderr


def test_the_shipped_model_is_small_and_cannot_name_anyone():
    assert (SHIPPED / "model.safetensors").stat().st_size < 30 * 2**20
    assert "obama" in unsaid_words() and not unsaid_words() & set(load_config(SHIPPED).words)


def test_a_version_1_model_still_opens(tmp_path, photo):
    shutil.copy(SHIPPED / "model.safetensors", tmp_path)
    fields = load_config(SHIPPED).model_dump(exclude={"pairs", "pair_weight"})
    (tmp_path / "config.json").write_text(
        json.dumps({"format": "roadscribe DiffVC model", "version": 1, "config": fields})
    )
    glancer = load_glancer(rs.Settings(diffvc=str(tmp_path), runtime="torch"))
    *_, last = glance.glimpses(glance.read_shots([photo]), 0, glancer)
    assert last.final and len(last.text.split()) > 3


@given(arrays(np.float32, st.tuples(st.integers(1, 4), st.just(4)), elements=st.floats(-3, 3, width=32)))
def test_the_wording_is_the_best_of_all_sentences(logits):
    wording = Wording(Config(words=("", "a", "car", "turns"), pairs=((0, 1, 9), (1, 2, 9), (2, 3, 5), (3, 0, 5))))

    def score(words):
        return logits[range(len(words)), words].sum() + wording.fit(np.array([0, *words]), np.array([*words, 0])).sum()

    assert score(wording.choose(logits)) == pytest.approx(
        max(map(score, product((1, 2, 3), repeat=len(logits)))), abs=1e-4
    )
    assert wording.choose(np.zeros((3, 4), np.float32)) == [1, 2, 3]


def test_a_damaged_model_is_refused(tmp_path):
    shutil.copy(SHIPPED / "config.json", tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"version https://git-lfs.github.com/spec/v1")
    with pytest.raises(rs.ModelError, match="damaged"):
        load_glancer(rs.Settings(diffvc=str(tmp_path)))


def test_most_road_clips_are_called_road_clips(real_data):
    road = {"car", "cars", "road", "street", "vehicle", "vehicles", "driving", "traffic"}
    sentences = [rs.glance(clip) for clip in sorted((real_data / "incidents").glob("*.mp4"))]
    assert sum(bool(road & set(text.lower().rstrip(".").split())) for text in sentences) > len(sentences) / 2


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("a man is is driving his car", "A person is driving their car."),
        ("a man and a woman are talking", "Two people are talking."),
        ("a female news anchor talks to her", "A news anchor talks to them."),
        ("a male walks with two girls", "A person walks with two people."),
        ("a german woman shows the manual", "A german person shows the manual."),
    ],
)
def test_a_first_look_guesses_nobodys_gender(said, shown):
    assert glance.tidied(said) == shown
