import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import roadscribe as rs
from roadscribe.core.api import models
from roadscribe.core.evaluation.events import Label, Verdict, _score, evaluate_events
from roadscribe.core.evaluation.invention import InventionCheck
from roadscribe.core.evaluation.judges import intensity, load_judge
from roadscribe.core.evaluation.tone import Judged, _controls, evaluate_tone
from roadscribe.core.evaluation.tone_cases import make_cases
from roadscribe.core.tone.corpus import read_sheets


@pytest.fixture
def server():
    """An OpenAI-compatible stand-in that gives `server.answer` and keeps what it was sent."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            served.seen.append(
                (self.path, self.headers["Authorization"], self.rfile.read(int(self.headers["Content-Length"])))
            )
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": served.answer}}]}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.seen, served.answer = [], "80"
        served.settings = rs.Settings(judge_url=f"http://127.0.0.1:{served.server_port}/v1", judge_key="secret")
        threading.Thread(target=served.serve_forever, daemon=True).start()
        yield served
        served.shutdown()


def test_a_served_judge_never_sees_the_tones_name(server):
    judge = load_judge("large", server.settings)
    assert intensity(judge, "I say this sarcastically. #Sarcasm", "sarcastic") == 0.8
    path, key, body = server.seen[0]
    assert (path, key) == ("/v1/chat/completions", "Bearer secret")
    assert b"sarcastically" not in body and b"Sarcasm" not in body
    server.answer = "no idea"
    with pytest.raises(rs.ModelError, match="did not answer with a number"):
        judge.supports("a", "b")


def test_the_tagger_finds_inventions_and_only_those():
    check, given = InventionCheck(), "A bus cuts in on 2 cars. Leeds @roads"
    assert check.invented("A bus cuts in on two cars in Leeds, @roads.", given) == []
    assert check.invented("A bus cuts in on three cars in Mumbai, @police.", given) == ["Mumbai", "@police", "3"]


def test_cases_are_unseen_and_cover_every_style():
    cases = make_cases(40, 25, 0)
    assert len(cases) == 210
    assert not {case.facts for case in cases} & {
        tuple(sheet.facts) for sheet in read_sheets() if sheet.split == "train"
    }
    assert set(rs.STYLES) <= {case.attribute for case in cases}


def test_ladders_are_scored_by_order():
    cases = make_cases(2, 0, 0)
    scores = [0.1, 0.2, 0.5, 0.9, 0.1, 0.9, 0.5, 0.6]
    figures = _controls(
        [Judged(c, "Hi.", False, {c.attribute: s}, 1, None, []) for c, s in zip(cases, scores, strict=True)]
    )
    assert (figures["0.9 scores above 0.1"], figures["0.3, 0.6 and 0.9 in order"]) == ("100% (2/2)", "50% (1/2)")
    assert figures["length within 10% or 2 words"] == "0% (0/8)"


def test_tone_evaluation_runs_both_writers(server, tmp_path, monkeypatch):
    monkeypatch.setattr(models(), "settings", server.settings)
    figures = rs.finish(evaluate_tone(make_cases(0, 1, 0), "large", models(), tmp_path))
    assert set(figures) == {"Roadscribe", "prompt only"}
    assert (figures["Roadscribe"]["all switches right"], figures["Roadscribe"]["FC"]) == ("100% (2/2)", "80.0")


def test_event_scores():
    labels = [Label(actor="cyclist", impact=4, light="day"), Label(impact=2, light="night"), Label(impact=None)]
    verdicts = [
        Verdict(frozenset({"cyclist"}), 4.9, True, "day", incident_before=True),
        Verdict(frozenset(), None, False, None),
        Verdict(frozenset(), None, False, "day"),
    ]
    assert list(_score(verdicts, labels).values()) == ["100% (1/1)", "50% (1/2)", "50% (1/2)", "50% (1/2)", "50% (1/2)"]


def test_events_are_evaluated_from_a_folder(example, tmp_path):
    (tmp_path / "street.mp4").symlink_to(example)
    (tmp_path / "labels.json").write_text(json.dumps({"street.mp4": {"impact": None, "light": "day"}}))
    figures = rs.finish(evaluate_events(tmp_path, "all", models(), with_stock=False))
    assert figures["Roadscribe"]["calm not rated incident"] == figures["Roadscribe"]["day or night"] == "100% (1/1)"
    assert figures["trivial guess"]["calm not rated incident"] == "0% (0/1)"
