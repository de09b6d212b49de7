import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roadscribe.core.errors import ClipError
from roadscribe.core.video.decode import frames_at, read_frames, scaled_size
from roadscribe.core.video.probe import open_clip


def test_every_form_gives_the_same_upright_frames_however_they_are_reached(card, form):
    clip = open_clip(form)
    assert (clip.width, clip.height, clip.duration, clip.fps) == pytest.approx((160, 96, 3, 30), abs=0.01)
    frames = list(read_frames(clip, 10))
    assert [card.number(frame) for frame in frames] == list(range(0, 90, 3))
    assert card.colour_error(frames[0]) <= 8

    window = list(read_frames(clip, 10, start=1.3, end=2.3))
    assert [frame.time for frame in window] == [frame.time for frame in frames[13:23]]
    assert np.array_equal([frame.picture for frame in window], [frame.picture for frame in frames[13:23]])
    trimmed = open_clip(form, 2.0)
    assert [card.number(frame) for frame in frames_at(trimmed, [0, 0.5, 9])] == [60, 75, 89]


@settings(max_examples=20, deadline=None, derandomize=True)
@given(start=st.integers(0, 89), wanted=st.lists(st.integers(-5, 95), max_size=8))
def test_any_times_in_any_trim_get_their_own_frames(card, start, wanted):
    times = [(number + 0.5) / 30 for number in wanted]
    frames = list(frames_at(open_clip(card.path, start / 30), times))
    assert [frame.time for frame in frames] == sorted(times)
    assert [card.number(frame) for frame in frames] == [min(start + max(number, 0), 89) for number in sorted(wanted)]


def test_near_times_share_a_decoder(card, children):
    frames = frames_at(open_clip(card.path), [step / 150 + 0.001 for step in range(450)])
    assert [card.number(frame) for frame in frames] == [step // 5 for step in range(450)]
    assert len(children) == 2


@pytest.mark.parametrize("extension", ["mp4", "ts"])
def test_the_end_of_a_long_clip_is_reached_by_seeking(card, tmp_path, children, extension):
    path = tmp_path / f"long.{extension}"
    card.ffmpeg("-stream_loop 599 -i", card.convert("mute.mp4", "-an -c copy"), "-c copy", path)
    clip = open_clip(path)
    assert clip.duration == pytest.approx(1800)
    assert [card.number(frame) for frame in read_frames(clip, 5, start=1795, end=1796)] == [30, 36, 42, 48, 54]
    assert {"-ss", "-skip_initial_bytes"} & set(children[-1].args)
    assert [card.number(frame) for frame in frames_at(clip, [1799, 0.5, 901])] == [15, 30, 60]


def test_a_variable_rate_holds_each_picture_until_the_next(card):
    path = card.convert("variable.mp4", "-vf select='lt(n,30)+gte(n,75)+not(mod(n,15))' -fps_mode vfr -bf 0")
    clip = open_clip(path)
    assert clip.fps == 30
    assert [card.number(frame) for frame in read_frames(clip, 5, start=1.2, end=2.1)] == [30, 30, 45, 45, 60]


@pytest.mark.parametrize(("start", "end", "number"), [(1.1, 1.2, 33), (2, 1, 60), (7, 8, 89), (-2, -1, 0)])
def test_an_empty_window_gives_one_frame(card, start, end, number):
    assert [card.number(frame) for frame in read_frames(open_clip(card.path), 1, start=start, end=end)] == [number]


@pytest.mark.parametrize(("max_side", "size"), [(None, (96, 160)), (4000, (96, 160)), (55, (33, 55)), (1, (1, 1))])
def test_frames_shrink_but_never_grow(card, max_side, size):
    clip = open_clip(card.convert("portrait.mp4", "-vf transpose -frames:v 1 -an"))
    (frame,) = read_frames(clip, 4, max_side=max_side)
    assert scaled_size(clip, max_side) == size == frame.picture.shape[1::-1]
    assert frame.picture.flags.writeable


def test_untagged_hd_is_taken_for_bt709(card):
    path = card.convert("hd.mp4", "-vf scale=1280:768,setparams=colorspace=unknown -frames:v 1 -an")
    assert card.colour_error(next(read_frames(open_clip(path), 1, max_side=160))) <= 4


@pytest.mark.parametrize("name", ["still.jpg", "still.png", "animated.gif"])
def test_pictures_are_clips_too(card, name):
    clip = open_clip(card.convert(name, "-ss 1" if name.endswith("gif") else "-ss 1 -frames:v 1 -update 1"))
    assert card.number(next(read_frames(clip, 4))) == 30


@pytest.mark.parametrize("name", ["card.mp4", "clock-wraps.ts", "full-range.avi"])
def test_a_cut_off_file_is_read_up_to_the_cut(card, tmp_path, name):
    data = card.form(name).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) * 4 // 5])
    clip = open_clip(tmp_path / name)
    frames = list(read_frames(clip, 10))
    assert 1 < clip.duration < 2.9
    assert len(frames) == pytest.approx(clip.duration * 10, abs=1)
    assert card.number(frames[9]) == 27


def test_a_file_that_has_gone_is_named(card, tmp_path):
    clip = open_clip(shutil.copy(card.path, tmp_path))
    clip.path.unlink()
    with pytest.raises(ClipError, match="is no longer there"):
        next(read_frames(clip, 4))


@pytest.mark.parametrize("read", [lambda clip: read_frames(clip, 30), lambda clip: frames_at(clip, np.arange(90) / 30)])
def test_closing_the_frames_ends_ffmpeg(card, children, read):
    frames = read(open_clip(card.path))
    next(frames)
    (ffmpeg,) = children
    assert ffmpeg.poll() is None
    frames.close()
    assert ffmpeg.returncode is not None
