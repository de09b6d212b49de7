"""Questions. A scripted model checks the logic around the model; the real one answers about the built-in example."""

import gc
import json
import pickle
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import roadscribe as rs
from roadscribe.core.asking import looks
from roadscribe.core.asking.ask import answer
from roadscribe.core.asking.checks import checks_for
from roadscribe.core.asking.open_questions import UNKNOWN
from roadscribe.core.asking.wording import read_who


class Scripted:
    name = "scripted"

    def __init__(self, says="", yes=0.9, large=False):
        self.says, self.yes, self.large = says, yes, large
        self.looks, self.heard = 0, []

    def look(self, pictures, legend=""):
        yield rs.Progress("Looking", 0)
        self.looks += 1
        self.heard.append(legend)
        return self

    def choose(self, question, answers, opening=""):
        self.heard.append(question)
        return {"yes": self.yes, "no": 1 - self.yes}

    def reply(self, request, max_tokens):
        self.heard.append(request)
        yield from (self.says[:end] for end in range(len(self.says) + 1))
        return self.says


@pytest.fixture
def scene(made_scene, example):
    """The made scene over real pictures, with the cyclist named."""
    clip = replace(made_scene.clip, path=example, fingerprint=rs.open_clip(example).fingerprint)
    return replace(made_scene, clip=clip).rename("P1", "Ada")


def ask(scene, question, vision, method=None):
    return rs.finish(answer(scene, question, vision, method))


@pytest.mark.parametrize(
    ("question", "text", "actor"),
    [
        ("Who is on the left?", "Ada", "P1"),
        ("who's furthest to the right", "UNIDENTIFIED", "P2"),
        ("Who moves from left to right?", "Ada", "P1"),
        ("Who moves from right to left?", "NOBODY", None),
        ("Who stands still?", "UNIDENTIFIED", "P2"),
        ("Who appears last?", "Ada", "P1"),
        ("At 0:08, who is in view?", "UNIDENTIFIED", "P2"),
        ("Who is to the right of ada?", "UNIDENTIFIED", "P2"),
        ("Who is next to the cyclist?", "UNIDENTIFIED", "P2"),
        ("What is the name of the cyclist?", "Ada", "P1"),
        ("Who is the motorcyclist?", "NOBODY", None),
        ("Who crosses the road?", "Ada", "P1"),
        ("Who crosses in front of us?", "Ada", "P1"),
        ("Who cuts in?", "UNIDENTIFIED", "V1"),
        ("Who overtakes us?", "NOBODY", None),
        ("Who is between the two cyclists?", "NOBODY", None),
        ("Who is P1?", "Ada", "P1"),
    ],
)
def test_the_tracks_settle_place_order_and_manoeuvres(scene, question, text, actor):
    vision = Scripted()
    found = ask(scene, question, vision)
    assert (found.text, found.actor and found.actor.id, vision.looks) == (text, actor, 0)
    assert 0 < found.confidence <= 1 and pickle.loads(pickle.dumps(found)) == found


@pytest.mark.parametrize(
    ("predicate", "question", "negated"),
    [
        ("carries a bag", "Does the person carry a bag?", False),
        ("watches the tram", "Does the person watch the tram?", False),
        ("is not wearing a hat", "Is the person wearing a hat?", True),
        ("does not wear a hat", "Does the person wear a hat?", True),
    ],
)
def test_the_rest_becomes_a_plain_question(predicate, question, negated):
    (check,) = checks_for(predicate, "person")
    assert (check.question.split("\n")[0], check.negated) == (question, negated)


def test_a_name_that_is_also_a_word_is_not_misread(made_scene):
    assert read_who("Who wears a red coat?", made_scene.rename("P1", "Red").actors).looks == "wears a red coat"


WORDS = "who which is the Ada P2 @3 left right of to between and behind next first last cyclist at 0:04 end not 's ?"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(words=st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3), max_size=9))
def test_any_who_question_gets_one_of_the_three_answers(scene, monkeypatch, words):
    def at_crops(self, clip, sightings):
        yield rs.Progress("Looking", 0)
        return [self.vision] * len(sightings)

    monkeypatch.setattr(looks.Looks, "at_crops", at_crops)
    assert ask(scene, " ".join(["Who", *words]), Scripted()).text in ("Ada", "UNIDENTIFIED", "NOBODY")


def test_scoring_never_shows_the_model_a_name_and_looks_once(scene):
    vision = Scripted()
    ask(scene, "Who wears a hat next to Ada?", vision)
    ask(scene, "Who wears a hat?", vision)
    looked, vision.yes = vision.looks, 0.01
    assert ask(scene.rename("P2", "Bo"), "Who wears a coat?", vision).text == "NOBODY"
    assert vision.looks == looked > 0 and "ada" not in " ".join(vision.heard).lower()


def test_looks_do_not_outlive_the_scene(scene):
    mine = replace(scene, clip=replace(scene.clip, fps=7))
    ask(mine, "Who wears a hat?", Scripted())
    assert len(looks._kept) == 1
    del mine
    gc.collect()
    assert not looks._kept


@pytest.mark.parametrize(
    ("says", "text", "actor", "method"),
    [
        ("Ada.", "Ada", "P1", "prompt"),
        ("It is P1", "Ada", "P1", "prompt"),
        ("UNIDENTIFIED", "UNIDENTIFIED", "P2", "prompt"),
        ("Nobody.", "NOBODY", None, "prompt"),
        ("Brad Pitt", "UNIDENTIFIED", "P2", "scoring"),
    ],
)
def test_a_large_model_is_prompted_and_can_give_only_known_names(scene, says, text, actor, method):
    vision = Scripted(says, large=True)
    found = ask(scene, "Who is on the right?", vision)
    assert (found.text, found.actor and found.actor.id, found.method) == (text, actor, method)
    assert "P1 is Ada" in vision.heard[0]


@pytest.mark.parametrize(
    ("question", "says", "text"),
    [
        ("What is Ada wearing?", "The man is wearing a long coat.", "Ada is wearing a long coat."),
        ("What is going on?", "A car waits by the kerb", "A car waits by the kerb."),
        ("What is going on?", "The cyclist is hit by a car.", UNKNOWN),
        ("What is going on?", "There is a horse on the road.", UNKNOWN),
        ("Did the cyclist crash?", "Yes.", UNKNOWN),
        ("What is going on?", "The actor we see is Brad Pitt, on foot.", UNKNOWN),
        ("What is going on?", "Brad is on foot.", UNKNOWN),
        ("What is going on?", "The cyclist falls and is injured.", UNKNOWN),
        ("When does the bus stop?", "The bus stops at 0:55.", UNKNOWN),
        ("Whatever happened, was anyone hurt?", "No.", UNKNOWN),
    ],
)
def test_a_sentence_is_checked_before_each_word_is_shown(scene, question, says, text):
    steps = []
    assert rs.finish(answer(scene, question, Scripted(says)), steps.append).text == text
    shown = {step.text for step in steps if isinstance(step, rs.AnswerSoFar)}
    assert not any(word in partial for partial in shown for word in ("Br", "injur", "0:5", "hit", "horse"))
    assert text == UNKNOWN or (len(shown) > 2 and all(map(text.startswith, shown)))


def test_what_happens_is_answered_by_the_facts(scene):
    assert ask(scene, "What happens in this clip?", Scripted()).text == f"{scene.facts[0].text} We stop."


@pytest.mark.parametrize(
    ("question", "method", "cause"),
    [
        (" ? ", None, "some words"),
        ("Who " * 100, None, "at most"),
        ("Who waves?", "guess", "not a method"),
        ("Who is at fault?", None, "blame"),
        ("Who waves at 5:00?", None, "ends at 0:10"),
    ],
)
def test_a_bad_question_is_refused(scene, question, method, cause):
    with pytest.raises(rs.SceneError, match=cause):
        ask(scene, question, Scripted(), method)


def test_closing_stops_the_looking(scene):
    vision = Scripted()
    work = answer(scene, "Who wears a hat?", vision)
    next(work)
    work.close()
    assert vision.looks == 0


def test_the_real_model_tells_a_named_person_from_a_stranger(example_scene, tmp_path):
    faced = sorted((actor for actor in example_scene.actors if actor.face_at(1)), key=lambda actor: actor.box_at(1))
    pale, dark = faced[0], faced[-1]
    saved = example_scene.save(tmp_path / "scene.json")
    questions = ["Who wears a beige coat?", "Who is the man in a black coat and sunglasses?", "Who holds an umbrella?"]
    command = [sys.executable, "-m", "roadscribe", "ask", saved, *questions, "--name", f"{pale.id}=Ada", "--json"]
    found = [(one["answer"], one["actor"]) for one in json.loads(subprocess.check_output(command))]
    assert found == [("Ada", pale.id), ("UNIDENTIFIED", dark.id), ("NOBODY", None)]
