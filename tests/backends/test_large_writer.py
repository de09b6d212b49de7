"""The chain and the account of an event, with a server that says what chat models say. No real model runs."""

from dataclasses import replace

import pytest

import roadscribe as rs
from roadscribe.core import api
from roadscribe.core.scene.account import add_accounts, checked_account
from roadscribe.core.tone import structure

FACTS = "A blue van cuts in from the right."
GOOD = "A blue van cuts in from the right, so always leave some room."
WRY = "Oh wonderful, a blue van cuts in from the right. How thoughtful."
TONE = rs.Tone(style={"advisory": 0.5}, words=12)


@pytest.fixture
def write(scripted, monkeypatch):
    """`write(answer, ...)` writes through the public function, with the server replying `answer(prompt)`."""
    models = scripted.models()
    monkeypatch.setattr(api, "models", lambda: models)

    def through_the_server(answer, tone=TONE, facts=FACTS, **options):
        scripted.script = lambda handler, body: handler.say(answer(body["messages"][0]["content"]))
        return rs.write(facts, tone, **options)

    return through_the_server


def test_the_chain_runs_stage_by_stage(write, scripted):
    caption = write(
        lambda prompt: WRY if GOOD in prompt else GOOD, rs.Tone({"sarcastic": 0.9}, {"advisory": 0.7}, words=12)
    )
    assert [draft.text for draft in caption.drafts] == [FACTS, GOOD, WRY]
    assert (caption.text, caption.plain, caption.models["writer"]) == (WRY, False, "m (served)")
    style, voice = (scripted.seen[n]["messages"][0]["content"] for n in (0, -1))
    assert "advisory (strong)" in style and "sarcastic" not in style and "sarcastic (very strong)" in voice


def test_a_draft_handed_back_unchanged_is_not_called_a_personality_draft(write):
    caption = write(lambda _: GOOD, rs.Tone({"sarcastic": 0.9}, words=12))
    assert caption.text == GOOD and "this is the style draft" in caption.notes[0]


def test_the_users_words_never_reach_the_server_and_switches_hold(write, scripted, made_scene):
    def answer(prompt):
        if "hashtags in" in prompt:
            return "#LookTwice #Mumbai #BusCrash #StayAlert 🚑 👀"
        return "<name1>, a cyclist in red, crosses from the left, directly in front of us in <place>. 😮 #Wow"

    tone = rs.Tone({}, {}, 0, 20, True, True, True, ["@roads"], "Leeds")
    caption = write(answer, tone, made_scene.rename("P1", "Zoë"))
    assert not caption.plain and caption.text.startswith("Zoë, a cyclist") and "in Leeds. @roads" in caption.text
    assert structure.hashtags(caption.text) == ["#LookTwice", "#StayAlert"] and "👀" in caption.text
    assert not any(word in str(scripted.seen) for word in ("Zoë", "Leeds", "@roads"))


@pytest.mark.parametrize(
    "reply",
    [
        f'"{GOOD}"',
        f"Sure! Here is your caption:\n\n“{GOOD}” 🚐 #Vans",
        f"**Caption:** {GOOD} (13 words)",
        f"{GOOD} The police in Mumbai fined the driver for it.",
        f"{GOOD} And then it",
    ],
)
def test_wrapping_and_spare_sentences_are_dropped(write, reply):
    assert write(lambda _: reply).text == GOOD


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ("A blue van cuts in from the right in Mumbai, so leave room.", "'Mumbai' is not in the facts"),
        ("A blue van cuts in from the right and hits a cyclist.", "'cyclist' is not in the facts"),
        ("A blue van cuts in from the right, so we leave some room.", "wrong person"),
        ("A blue van cuts in.", "it has 5 words and needs 12"),
        ("A blue van cuts in from the right, so always leave some", "does not end"),
        ("A blue van cuts in from the right, 孟买 so leave some room.", "not plain English"),
        ("A blue van cuts in from the right, see vans.example for more.", "not plain English"),
        ("A blue van cuts in from the right, so stay #safe out there.", "not plain English"),
        ("A blue van cuts in from the right, says <name1> to everyone.", "'<name1>' is not in the facts"),
        ("", "the key fact is missing"),
    ],
)
def test_a_bad_draft_is_sent_back_and_never_shown_as_final(write, reply, why):
    assert write(lambda prompt: GOOD if why in prompt else reply).text == GOOD


def test_a_writer_that_keeps_inventing_gives_the_plain_facts(write, scripted):
    caption = write(lambda _: "A blue van cuts in from the right in Mumbai, so leave room.")
    assert (caption.text, caption.plain, len(scripted.seen)) == (FACTS, True, 16)


def test_the_seed_decides_what_is_asked(write, scripted):
    for seed in (1, 1, 2):
        write(lambda _: GOOD, seed=seed, writer="large")
    first, again, other = ({request["seed"] for request in scripted.seen[n : n + 4]} for n in (0, 4, 8))
    assert first == again != other and len(first) == 4
    with pytest.raises(rs.ToneError, match="auto, small or large"):
        write(lambda _: GOOD, writer="huge")


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("A cyclist comes from the left at a junction and crosses in front of us.", True),
        ("The cyclist crosses from left to right and turns right. It is Tuesday.", True),
        ("A cyclist crosses in front of us and stops.", True),
        ("A cyclist crosses from the right.", False),
        ("A cyclist crosses from right to left.", False),
        ("A cyclist overtakes us.", False),
        ("A cyclist in blue crosses.", False),
        ("A pedestrian crosses from the left.", False),
        ("A cyclist crosses behind a car.", False),
        ("A cyclist crosses and we swerve.", False),
        ("A cyclist crosses and collides with us.", False),
        ("A cyclist crosses fast.", False),
        ("A cyclist recklessly crosses.", False),
        ("A cyclist crosses at high speed.", False),
        ("A cyclist crosses without looking.", False),
        ("A cyclist called Ada crosses.", False),
        ("Two cyclists cross from the left.", False),
        ("A cyclist crosses on a sunny day.", False),
        ("A cyclist crosses and", False),
        ("", False),
    ],
)
def test_an_account_is_kept_only_where_the_tracks_allow(made_scene, reply, kept):
    assert checked_account(reply, made_scene, made_scene.events[0]) == (reply.split(" It is")[0] if kept else None)


def test_an_account_becomes_a_fact_of_its_own_event(scripted, made_scene, example, tmp_path):
    account = "A cyclist crosses from the left at a junction."
    scripted.script = lambda handler, _: handler.say(account)
    crossing = replace(made_scene.events[0], peak=1.0)
    scene = replace(made_scene, clip=rs.open_clip(example), events=(crossing, replace(made_scene.events[1], peak=1.5)))
    scene = rs.load_scene(rs.finish(add_accounts(scene, scripted.models().vision)).save(tmp_path / "scene.json"))
    assert [fact.source for fact in scene.facts if fact.text == account] == ["vision"]
    assert account not in [fact.text for fact in scene.focus(scene.events[1]).facts]
    assert [part["type"] for part in scripted.seen[0]["messages"][0]["content"]] == ["image_url"] * 6 + ["text"]
