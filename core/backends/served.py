"""A model behind an OpenAI-compatible server, as vision model and as writer."""

import base64
import math
import re
from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from statistics import fmean
from typing import Any

import cv2

from roadscribe.core.backends.chat import Completion
from roadscribe.core.backends.client import Client, Content, Reply
from roadscribe.core.backends.replies import STAGE, first_sentence
from roadscribe.core.backends.seams import Picture
from roadscribe.core.progress import Progress, Work

MAX_SIDE = 1024
JPEG_QUALITY = 90
CHOICE_TOKENS = 12
# The most that OpenAI's format allows.
TOP_TOKENS = 20
# Replies sampled besides the likeliest, from a server that gives no log-probabilities.
EXTRA_VOTES = 3

Answers = Mapping[str, Sequence[str]]


class Served:
    large = True

    def __init__(self, name: str, client: Client) -> None:
        self.name = name
        self._client = client

    def look(self, pictures: Sequence[Picture], legend: str = "") -> Work["ServedViewing"]:
        parts = []
        for number, picture in enumerate(pictures):
            yield Progress(STAGE, number / len(pictures))
            parts.append({"type": "image_url", "image_url": {"url": _data_url(picture)}})
        return ServedViewing(self._client, parts, legend and legend + "\n")

    def complete(
        self, prompt: str, max_tokens: int, temperature: float, seeds: Sequence[int]
    ) -> Generator[str, None, list[Completion]]:
        options = [{"max_tokens": max_tokens, "temperature": temperature, "seed": s, "logprobs": True} for s in seeds]
        replies = yield from self._client.ask(_inert(prompt), options)
        return [Completion(r.text, r.finish_reason != "length", fmean(r.log_probabilities or [0])) for r in replies]


class ServedViewing:
    """The pictures go first with every question, where a server's prefix cache finds them."""

    def __init__(self, client: Client, pictures: Sequence[Mapping[str, Any]], legend: str) -> None:
        self._client, self._pictures, self._legend = client, pictures, legend

    def choose(self, question: str, answers: Answers, opening: str = "") -> dict[str, float]:
        # No server-neutral way exists to begin the model's reply for it.
        task = f'Go on from "{opening.strip()}"' if opening else "Reply"
        request = f"{question}\n{task} with one of these and nothing else: {', '.join(w[0] for w in answers.values())}."
        (likeliest,) = self._briefly(request, [{"temperature": 0, "logprobs": True, "top_logprobs": TOP_TOKENS}])
        masses = dict.fromkeys(answers, 0.0)
        for token, log_probability in likeliest.openings:
            if answer := _opened_by(token, answers):
                masses[answer] += math.exp(log_probability)
        if sum(masses.values()) < 0.5:
            others = self._briefly(request, [{"temperature": 1, "seed": seed} for seed in range(EXTRA_VOTES)])
            votes = Counter(_named_by(reply.text, answers) for reply in (likeliest, *others))
            masses = {answer: votes[answer] + votes[None] / len(answers) for answer in answers}
        return {answer: mass / sum(masses.values()) for answer, mass in masses.items()}

    def reply(self, request: str, max_tokens: int) -> Generator[str, None, str]:
        (reply,) = yield from self._client.ask(self._content(request), [{"temperature": 0, "max_tokens": max_tokens}])
        return reply.text

    def describe(self, request: str) -> Work[str]:
        return first_sentence(self, request)

    def _briefly(self, request: str, options: Sequence[Mapping[str, Any]]) -> list[Reply]:
        return self._client.wait_for(self._content(request), [{**one, "max_tokens": CHOICE_TOKENS} for one in options])

    def _content(self, request: str) -> Content:
        return [*self._pictures, {"type": "text", "text": _inert(self._legend + request)}]


def _inert(text: str) -> str:
    """Servers read their model's control tokens, such as <|im_end|>, in the user's text too."""
    return re.sub(r"<(?=\||(?:image|video|(?:start|end)_of_\w+)>)", "< ", text)


def _opened_by(token: str, answers: Answers) -> str | None:
    """The one answer that has this token as a word, or as the start of one. "I" and "s" start too many."""
    piece = token.strip().lower()
    fitting = [
        answer
        for answer, words in answers.items()
        if any(word.lower() == piece or (len(piece) > 2 and word.lower().startswith(piece)) for word in words)
    ]
    return fitting[0] if len(fitting) == 1 else None


def _named_by(text: str, answers: Answers) -> str | None:
    """The one answer that a reply names. A letter counts only as a label, and not as the word "a"."""

    def pattern(word: str) -> str:
        return rf"\b{re.escape(word)}\b(?! \w)" if len(word) == 1 else rf"(?i)(?<!not )\b{re.escape(word)}\b"

    named = [answer for answer, words in answers.items() if any(re.search(pattern(word), text) for word in words)]
    return named[0] if len(named) == 1 else None


def _data_url(picture: Picture) -> str:
    scale = min(1.0, MAX_SIDE / max(picture.shape[:2]))
    size = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
    fitted = cv2.cvtColor(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2BGR)
    _, jpeg = cv2.imencode(".jpg", fitted, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"
