"""The client, against servers that are slow, broken or unlike `transformers serve`."""

import asyncio
import base64
import io
import json
import math
import socket
import time
import traceback

import numpy as np
import pytest
from PIL import Image

import roadscribe as rs
from roadscribe.core.backends.models import Models
from roadscribe.core.progress import relay

KEY = "sk-very-secret"
RED = np.full((1080, 1920, 3), (255, 0, 0), dtype=np.uint8)
LIGHT = {"day": ["day", "daytime"], "night": ["night"]}


def say(models):
    return rs.finish(relay(models.writer.complete("Hello", 9, 0.7, [1]), lambda _: None))[0]


def error_json(status, fields):
    return lambda handler, _: handler.begin(status, "application/json", json.dumps(fields))


def stream_of(body):
    return lambda handler, _: handler.begin(body=body)


def forever(text):
    def script(handler, _):
        handler.begin()
        while True:
            handler.event(text)
            time.sleep(0.01)

    return script


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        (error_json(401, {"error": {"message": f"Incorrect key {KEY[:-2]}**"}}), "refused the key (HTTP 401)."),
        (error_json(404, {"error": "model 'm' not found"}), "no model m (HTTP 404): model 'm' not found."),
        (error_json(400, {"object": "error", "message": "At most 1\nimage."}), "(HTTP 400): At most 1 image."),
        (error_json(429, []), "is busy or out of quota (HTTP 429)."),
        (error_json(500, {"detail": "x" * 190 + KEY}), "x…."),
        (error_json(307, {}), "give its final address (HTTP 307)."),
        (error_json(200, {"hello": 1}), "often ends in /v1."),
        (lambda handler, _: handler.begin(200, "text/html", "<html>"), "often ends in /v1."),
        (lambda handler, _: handler.begin(502, "text/html", f"<html>{KEY}"), "failed (HTTP 502)."),
        (lambda handler, _: None, "broke off its reply."),
        (stream_of('data: {"choices": [{"delta": {"content": "A bus"}}]}\n\n'), "broke off its reply."),
        (stream_of(f'data: {{"error": "bad {KEY}"}}\n\n'), "failed: bad …."),
        (stream_of('error: {"message": "context is full"}\n\n'), "failed: context is full."),
        (stream_of("data: [1]\n\n"), "often ends in /v1."),
        (lambda handler, _: handler.say("<think>Let me see"), "turn reasoning off."),
        (lambda handler, _: time.sleep(1), "in 0.5 s (ROADSCRIBE_SERVER_TIMEOUT)."),
        (forever("a"), "in 0.5 s (ROADSCRIBE_SERVER_TIMEOUT)."),
        (forever("a" * 30_000), "more than 50,000 characters."),
    ],
)
def test_each_failure_is_one_sentence_without_the_key(scripted, script, problem):
    scripted.script = script
    with pytest.raises(rs.ModelError) as caught:
        say(scripted.models(server_key=KEY, server_timeout=0.5 if "TIMEOUT" in problem else 60))
    assert str(caught.value).startswith("The model server ") and str(caught.value).endswith(problem)
    assert KEY[:7] not in "".join(traceback.format_exception(caught.value))


def test_a_server_that_is_down_is_said_to_be():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://user:hunter2@127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(rs.ModelError, match="cannot be reached") as caught:
            say(Models(rs.Settings(server_url=url, server_model="m")))
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("text", ["", "word "])
def test_stopping_hangs_up_even_before_the_first_word(scripted, text):
    scripted.script = forever(text)
    writing = scripted.models().writer.complete("Hello", 9, 0.7, [1])
    while not (next(writing).startswith(text.strip()) and scripted.seen):
        pass
    writing.close()
    assert scripted.hung_up.wait(10)


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_an_address_works_as_people_write_it(scripted, path):
    scripted.script = lambda handler, _: handler.say("<think>Hm.</think>\n\nHello 🚲")
    assert say(scripted.models(server_url=scripted.url + path, server_key=f" {KEY}\n")).text == "Hello 🚲"
    assert (scripted.seen[0]["path"], scripted.seen[0]["key"]) == ("/v1/chat/completions", f"Bearer {KEY}")


def test_comments_usage_and_a_running_event_loop_make_no_difference(scripted):
    async def in_a_notebook():
        return say(scripted.models()).text

    word = json.dumps({"choices": [{"delta": {"content": "a\u2028b"}}]}, ensure_ascii=False)
    scripted.script = stream_of(f': ping\r\n\r\ndata:{word}\r\n\r\ndata: {{"choices": []}}\r\n\r\ndata: [DONE]\r\n\r\n')
    assert asyncio.run(in_a_notebook()) == "a\u2028b"


def test_a_server_that_refuses_log_probabilities_is_asked_without(scripted):
    refuse = error_json(400, {"error": {"message": "`logprobs` is not supported with this model"}})
    scripted.script = lambda handler, body: refuse(handler, body) if "logprobs" in body else handler.say("Hello")
    assert say(scripted.models()).text == "Hello"


def test_a_choice_uses_log_probabilities_and_pictures_keep_their_colours(scripted):
    odds = {"Night": 0.6, " night": 0.1, "Day": 0.1, "I": 0.2}
    top = [{"token": token, "logprob": math.log(share)} for token, share in odds.items()]
    scripted.script = lambda handler, _: handler.say("Night", logprobs={"content": [top[0] | {"top_logprobs": top}]})
    viewing = rs.finish(scripted.models().vision.look([RED], "P1: person."))
    assert viewing.choose("When?", LIGHT) == pytest.approx({"day": 0.125, "night": 0.875})
    ((picture, text),) = [request["messages"][0]["content"] for request in scripted.seen]
    sent = Image.open(io.BytesIO(base64.b64decode(picture["image_url"]["url"].split(",")[1])))
    assert sent.size == (1024, 576) and sent.getpixel((0, 0)) == pytest.approx((255, 0, 0), abs=3)
    assert text["text"].startswith("P1: person.\nWhen?")


@pytest.mark.parametrize(
    ("answers", "replies", "share"),
    [
        (LIGHT, ["It is daytime.", "Day", "Night", "I cannot tell."], 0.625),
        (LIGHT, ["Day or night", "Not day", "", "Today"], 0.5),
        ({"day": ["A"], "night": ["B"]}, ["A. Day", "A", "Answer: B", "A road"], 0.625),
    ],
)
def test_without_log_probabilities_replies_vote(scripted, answers, replies, share):
    scripted.script = lambda handler, body: handler.say(replies[body.get("seed", -1)])
    assert rs.finish(scripted.models().vision.look([RED])).choose("When?", answers)["day"] == share


@pytest.mark.parametrize(
    ("url", "vision", "leave", "notice"),
    [
        ("http://localhost:1", "auto", False, "on this machine."),
        ("http://[::1]:1", "auto", False, "on this machine."),
        ("https://me:pw@models.invalid/v1", "auto", True, "leave this machine for the server at models.invalid."),
        (
            "https://models.invalid/v1",
            "small",
            False,
            "(but no frames) leave this machine for the server at models.invalid.",
        ),
    ],
)
def test_the_page_can_say_what_leaves(url, vision, leave, notice):
    backends = Models(rs.Settings(server_url=url, server_model="m", vision=vision)).backends()
    assert (backends.frames_leave, backends.large_writer) == (leave, "m") and backends.notice.endswith(notice)


@pytest.mark.parametrize(
    ("variables", "problem"),
    [
        ({"SERVER_KEY": f"{KEY}\u200b"}, "ROADSCRIBE_SERVER_KEY is not usable"),
        ({"SERVER_URL": f"me:{KEY}@host"}, "ROADSCRIBE_SERVER_URL is not usable"),
        ({"SERVER_URL": "http://models.invalid", "SERVER_KEY": KEY}, "must be set together"),
        ({"WRITER": "huge"}, "ROADSCRIBE_WRITER is 'huge'"),
    ],
)
def test_a_bad_setting_is_named_without_its_secret(monkeypatch, variables, problem):
    for name, value in variables.items():
        monkeypatch.setenv(f"ROADSCRIBE_{name}", value)
    with pytest.raises(rs.SettingsError, match=problem) as caught:
        rs.load_settings()
    assert KEY not in "".join(traceback.format_exception(caught.value))
