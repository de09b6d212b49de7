import av
import numpy as np
import pytest

import roadscribe as rs
from roadscribe.core.export import lettering


def picture_of(path, time):
    (frame,) = rs.frames_at(rs.open_clip(path), [time])
    return frame.picture.astype(int)


@pytest.fixture
def bare_machine(monkeypatch):
    fonts = lettering._fonts(system=False)
    monkeypatch.setattr(lettering, "_fonts", lambda: fonts)


def test_the_clip_is_trimmed_captioned_and_without_its_location(filmed_scene, tmp_path):
    path = rs.export(filmed_scene, tmp_path / "post.mp4", "Look out ⚠️", blur=False)
    start, end = rs.export_span(filmed_scene)
    posted = rs.open_clip(path)
    assert start > 0 and posted.duration == pytest.approx(end - start, abs=0.11) and posted.has_audio
    assert np.abs(picture_of(path, 2)[:360] - picture_of(filmed_scene.clip.path, start + 2)).mean() < 4
    assert picture_of(path, 2)[362:].max() > 200
    assert b"53.8000" in filmed_scene.clip.path.read_bytes() and b"53.8000" not in path.read_bytes()
    with av.open(filmed_scene.clip.path) as original, av.open(path) as container:
        assert "location" in original.metadata and "location" not in container.metadata
        assert [stream.codec_context.name for stream in container.streams] == ["h264", "aac"]


def test_a_gif_shows_fvb_beside_pvb(filmed_scene, tmp_path):
    path = rs.export(filmed_scene, tmp_path / "a%d.gif", "", span=(2, 3), boxes=["fvb", "pvb"], blur=False)
    assert path.read_bytes().startswith(b"GIF89a") and list(tmp_path.iterdir()) == [path]
    assert rs.open_clip(path).duration == pytest.approx(1, abs=0.11)
    picture = picture_of(path, 0.5)[40:]
    half = picture.shape[1] // 2
    differs = np.abs(picture[:, : half - 2] - picture[:, half + 2 :]).max(axis=2) > 120
    assert 0.002 < differs.mean() < 0.05  # Only PVB has a box for the faceless cyclist.


def test_stopping_leaves_an_earlier_file_alone(filmed_scene, tmp_path):
    (path := tmp_path / "post.gif").write_text("earlier")
    work = rs.exporting(filmed_scene, path, "", blur=False)
    next(work), next(work)
    work.close()
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "caption", "options", "message"),
    [
        ("post.mov", "", {}, "must end in"),
        ("post.mp4", "", {"keep": ["V1"]}, "cannot be kept"),
        ("post.mp4", "", {"span": (11, 12)}, "holds nothing"),
        ("post.mp4", "", {"span": "all"}, "must be event, whole"),
        ("post.mp4", "", {"max_side": 0}, "longest side"),
        ("post.mp4", "x " * 600, {}, "1000 characters"),
        ("post.json", "My words", {}, "not text"),
    ],
    ids=range(7),
)
def test_a_bad_request_is_refused_before_any_work(filmed_scene, tmp_path, name, caption, options, message):
    with pytest.raises(rs.ExportError, match=message):
        next(rs.exporting(filmed_scene, tmp_path / name, caption, **options))


def test_the_original_is_never_replaced(filmed_scene):
    with pytest.raises(rs.ClipError, match="is the clip being read"):
        rs.export(filmed_scene, filmed_scene.clip.path, "", sound=False)


def test_accents_and_emoji_need_no_system_font(bare_machine):
    assert lettering.drawable("Zoe\u0308  Łukasz Việt 🚴‍♀️ 🇬🇧 ⚠️") == "Zoë Łukasz Việt 🚴‍♀️ 🇬🇧 ⚠️"
    assert not np.array_equal(lettering.lettered("Zoë", 30, 200), lettering.lettered("Zoe", 30, 200))
    car, flag, family = (lettering.lettered(text, 30) for text in ("🚗", "🇬🇧", "👨‍👩‍👧"))
    assert np.ptp(car, axis=2).max() > 100  # In colour.
    assert car.shape == flag.shape == family.shape  # Each sequence is one picture.


def test_letters_that_no_font_has_are_named_and_not_burned_in(bare_machine):
    with pytest.raises(rs.ExportError, match="has 北 京 ก ܐ,"):
        lettering.drawable("In 北京 é ก ܐ")


def test_a_caption_is_never_read_as_markup():
    assert lettering.lettered('#panic("x") /* $ [', 20).shape[1] > 2 * lettering.lettered("#panic", 20).shape[1]
