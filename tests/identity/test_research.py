"""BAC's data set, training and evaluation, end to end on the built-in example and a tiny model."""

import json
import shutil
from collections import Counter
from dataclasses import replace

import pytest

import roadscribe as rs
from roadscribe.core.api import models
from roadscribe.core.asking import prompting
from roadscribe.core.evaluation.identity import Reply, Results, evaluate_identity, figures
from roadscribe.core.evaluation.identity_cases import our_labels
from roadscribe.core.training.identity import held_out, shot_example, train_identity
from roadscribe.core.training.identity_dataset import build_identity_dataset
from roadscribe.core.training.identity_shots import FILE_NAME, read_shots, shot_folders
from roadscribe.core.training.loop import Recipe
from roadscribe.core.training.video_examples import load_processor


@pytest.fixture(scope="module")
def data(example_scene, tmp_path_factory):
    """One shot of two frames, in which the leftmost person with a face is Ada."""
    folder = tmp_path_factory.mktemp("identity")
    faced = sorted((actor for actor in example_scene.actors if actor.face_at(1)), key=lambda actor: actor.box_at(1))
    saved = replace(example_scene, actors=tuple(faced), events=()).rename(faced[0].id, "Ada").save(folder / "s.json")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prompting, "FRAMES", 2)
        added = [rs.finish(build_identity_dataset([saved], None, folder / "shots", "fvb+ftc", 4)) for _ in range(2)]
    assert added == [1, 0]
    return folder / "shots"


def test_a_shot_is_in_the_authors_format(data):
    (folder,) = shot_folders(data)
    shot = json.loads((folder / FILE_NAME).read_text(encoding="utf-8"))
    assert set(shot) == {"caption", "fps", "frame_width", "frame_height", "questions", "frames"}
    assert shot["caption"].count("Ada") == 1
    assert {question["answer"] for question in shot["questions"]} == {"Ada", "UNIDENTIFIED"}
    for frame in shot["frames"]:
        assert (folder / "frames" / f"frame{frame['frame_index']}.jpg").is_file()
        assert [person["actor"] for person in frame["persons"]] == ["Ada"]


def test_only_the_caption_is_learned_and_the_prompt_says_who_is_where(data, tiny_model):
    processor, ((folder, shot),) = load_processor(tiny_model), read_shots(shot_folders(data))
    batch = shot_example(processor, folder, shot, "fvb+ftc")
    assert processor.decode(batch["targets"], skip_special_tokens=True).strip() == shot.caption
    assert all(part in processor.decode(batch["input_ids"][0]) for part in ("P1 is Ada", "Frame 2: P1 ["))


def test_training_lowers_held_out_loss_and_the_app_loads_the_adapter(data, tiny_model, tmp_path):
    for video in "abc":
        shutil.copytree(shot_folders(data)[0], tmp_path / "data" / video / "0")
    recipe = Recipe(learning_rate=1e-2, warm_up=0, epochs=2, batch=2)
    outcome = rs.finish(train_identity(tmp_path / "data", str(tiny_model), "fvb+ftc", recipe, tmp_path / "adapter"))
    assert outcome.steps == 2 and outcome.held_out_loss_after < outcome.held_out_loss_before
    settings = rs.Settings(model=str(tiny_model), runtime="torch", vision_adapter=str(outcome.adapter))
    assert "adapter" in type(models())(settings).vision.name


def test_a_video_is_held_out_whole(tmp_path):
    folders = [tmp_path / video / shot for video in "abc" for shot in "12"]
    assert held_out(folders) == {tmp_path / "b" / "1", tmp_path / "b" / "2"}


def test_the_authors_own_files_are_evaluated(data, tmp_path):
    """They have no person boxes, and list no strangers."""
    folder = shutil.copytree(shot_folders(data)[0], tmp_path / "shot")
    shot = json.loads((folder / FILE_NAME).read_text(encoding="utf-8"))
    for frame in shot["frames"]:
        del frame["persons"][0]["person_bbox"]
    asked = {"Who is on the left?": "Ada", "Who is furthest to the right?": "UNIDENTIFIED"}
    shot["questions"] = [{"id": q, "type": "position", "question": q, "answer": a} for q, a in asked.items()]
    (folder / FILE_NAME).write_text(json.dumps(shot), encoding="utf-8-sig")
    table = rs.finish(evaluate_identity(tmp_path, "all", ["scoring", "FVB"], None, with_captions=False))
    assert table["scoring"]["position"] == "100% (2/2)" and table["fvb"]["overall"].endswith("/2)")
    next((folder / "frames").iterdir()).unlink()
    with pytest.raises(rs.RoadscribeError, match="is missing"):
        rs.finish(evaluate_identity(tmp_path, "all", None, None, with_captions=False))


def test_a_forced_name_and_a_useless_reply_both_count_as_wrong():
    replies = [Reply("", "action", "", "UNIDENTIFIED", said, None) for said in ("Ada", None, "UNIDENTIFIED")]
    table = figures(Results(replies, [("Ada waves to Ada and Brad.", ["Ada", "Bo"]), ("Bo sits.", ["Bo"])]))
    assert table["UNIDENTIFIED"] == table["wrong name given"] == table["names once in the caption"] == "33% (1/3)"
    assert table["captions with another name"] == "50% (1/2)"


def test_enough_questions_are_kept_back():
    kept = [
        (labels, kind, who) for labels in our_labels().values() if labels.kept_back for kind, _, who in labels.questions
    ]
    strangers = sum(bool(who) and who not in labels.names for labels, _, who in kept)
    assert len(kept) >= 120 and 0.27 < strangers / len(kept) < 0.33
    assert len(Counter(kind for _, kind, _ in kept)) == 6
