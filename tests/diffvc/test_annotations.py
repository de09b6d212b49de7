import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import roadscribe as rs
from roadscribe.core.diffvc.config import words_in
from roadscribe.core.training.diffvc_annotations import Video, read_videos
from roadscribe.core.training.diffvc_captions import choose_lessons

MSR_VTT = {
    "info": {},
    "videos": [{"video_id": "a_1_5", "split": "train"}, {"video_id": "b_0_9", "split": "test"}],
    "sentences": [
        {"video_id": "a_1_5", "caption": "A car turns."},
        {"video_id": "b_0_9", "caption": "A dog runs, fast"},
        {"video_id": "a_1_5", "caption": "A van’s door"},
    ],
}
FORMS = {
    "msr-vtt": {"videodatainfo.json": json.dumps(MSR_VTT)},
    "vatex": {
        "vatex_training_v1.0.json": '[{"videoID": "a_1_5", "enCap": ["A car turns.", "A van\'s door"], "chCap": []}]',
        "vatex_public_test_english_v1.1.json": '[{"videoID": "b_0_9", "enCap": ["A dog runs, fast"]}]',
        "vatex_private_test_without_annotations.json": '[{"videoID": "c_0_1"}]',
    },
    "msvd text": {
        "AllVideoDescriptions.txt": "# Notes\n\nb_0_9 A dog runs, fast\na_1_5 A car turns.\na_1_5\tA van's door\n",
        "README.txt": "Some other text",
    },
    "msvd table": {
        "video_corpus.csv": "VideoID,Start,End,WorkerID,Source,AnnotationTime,Language,Description\n"
        "a,1,5,1,clean,9,English,A car turns.\na,1,5,2,clean,9,French,Une voiture\n\na,1,5,3,clean,9,English,\n"
        'a,1,5,4,clean,9,English,A van\'s door\nb,0.0,9.0,1,clean,9,English,"A dog runs, fast"\n'
    },
    "lines": {
        "captions.jsonl": '{"id": "a_1_5", "split": "Train", "captions": ["A car turns.", "A van\'s door", "..."]}\n'
        '{"id": "b_0_9", "split": "test", "captions": ["A dog runs, fast"]}\n'
    },
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "clips").mkdir()
    for name in ("a_1_5.avi", "a_1_5.jpg", "b_0_9.MP4"):
        (tmp_path / "clips" / name).touch()
    return tmp_path


@pytest.mark.parametrize("saved", [{"encoding": "utf-8"}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
@pytest.mark.parametrize("form", FORMS)
def test_every_data_set_reads_the_same(form, saved, folder):
    for name, text in FORMS[form].items():
        (folder / name).write_text(text, **saved)
    assert sorted(read_videos([folder]), key=lambda video: video.id) == [
        Video("a_1_5", "train", folder / "clips" / "a_1_5.avi", ("a car turns", "a van's door")),
        Video("b_0_9", "test", folder / "clips" / "b_0_9.MP4", ("a dog runs fast",)),
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("vatex.json", '[{"videoID": "a_1_5", "enCap": ["A car"]}]', "file's name"),
        ("info.json", '{"videos": []}', "sentences"),
        ("corpus.csv", "VideoID;Start;End;Language;Description\n", "comma-separated"),
        ("lines.jsonl", '{"id": "z", "split": "train", "captions": ["A car"]}', "z.mp4"),
        ("lines.jsonl", '{"id": "a_1_5", "split": "dev", "captions": []}', "line 1"),
        (
            "lines.jsonl",
            "\n".join(json.dumps({"id": 1, "split": s, "captions": []}) for s in ("train", "test")),
            "already",
        ),
        ("empty.txt", "", "no captions"),
        ("notes.docx", "", "not an annotation file"),
    ],
)
def test_bad_annotations_are_refused_with_the_cause(name, text, cause, folder):
    (folder / name).write_text(text)
    with pytest.raises(rs.RoadscribeError, match=cause):
        read_videos([folder / name])


def test_missing_videos_are_counted(folder, caplog):
    (folder / "clips" / "b_0_9.MP4").unlink()
    (folder / "info.json").write_text(json.dumps(MSR_VTT))
    assert [video.id for video in read_videos([folder / "info.json"], folder / "clips")] == ["a_1_5"]
    assert "1 of 2" in caplog.text


@given(st.text())
def test_splitting_words_twice_changes_nothing(text):
    assert words_in(" ".join(words_in(text))) == words_in(text)


def test_agreed_captions_are_drawn_most_and_names_never(tmp_path):
    captions = (
        "a red car drives past",
        "a red car drives by",
        "we all love good soup",
        "obama drives a red car",
        "a car",
    )
    lessons = choose_lessons([Video("v", "train", tmp_path, captions)], 100, 10, 2.0)
    assert "obama" not in lessons.vocabulary and len(lessons.words) == 3
    assert lessons.weights[2] < lessons.weights[0] / 10
