"""Judges of captions. None of them selects candidates, or was trained on our corpus."""

import re
from functools import cache
from typing import Any, Protocol

from pydantic import HttpUrl

from roadscribe.core.backends.client import Client
from roadscribe.core.backends.hub import fetch
from roadscribe.core.errors import ModelError
from roadscribe.core.settings import Settings
from roadscribe.core.tone import structure
from roadscribe.core.tone.vocabulary import STYLES

_STYLE_CLAIMS = {
    "advisory": "gives advice",
    "analogy": "compares one thing to another",
    "call to action": "urges the reader to take action",
    "conversational": "is casual and chatty",
    "exaggeration": "exaggerates",
    "factual": "is a neutral, factual report",
    "instructional": "gives instructions",
    "judgemental": "passes judgement on someone",
    "metaphorical": "uses a metaphor",
    "motivational": "is motivational",
    "persuasive": "tries to persuade",
    "pop culture references": "refers to a film, game or show",
    "proverbial": "contains a proverb",
    "rhetorical question": "asks a rhetorical question",
    "suspense": "is suspenseful",
    "understatement": "plays things down",
}


class Judge(Protocol):
    def supports(self, text: str, claim: str) -> float:
        """From 0, the text contradicts the claim, to 1, it bears the claim out."""
        ...

    def states(self, text: str, fact: str) -> bool:
        """Whether the text says so, and is not merely silent."""
        ...


def intensity(judge: Judge, caption: str, attribute: str) -> float:
    """How strongly a caption shows a trait or style. Naming the tone earns nothing: those words are taken out."""
    stem = max(attribute.split(), key=len)[:6] if attribute != "pop culture references" else "pop culture"
    unnamed = re.sub(rf"#?\b{re.escape(stem)}\w*", "", caption, flags=re.IGNORECASE)
    claim = f"This text {_STYLE_CLAIMS[attribute]}." if attribute in STYLES else f"The writer sounds {attribute}."
    return judge.supports(unnamed, claim)


def consistency(judge: Judge, caption: str, facts: str) -> float:
    return judge.supports(facts, structure.body(caption))


def load_judge(name: str, settings: Settings) -> Judge:
    return ServedJudge(name, settings.judge_url, settings) if settings.judge_url else EntailmentJudge(name)


class EntailmentJudge:
    def __init__(self, name: str) -> None:
        from transformers import pipeline

        from roadscribe.core.backends.torch_models import best_device, fast_dtype

        device, folder = best_device(), str(fetch(name))
        classify: Any = pipeline("text-classification", folder, top_k=None, device=device, dtype=fast_dtype(device))

        @cache
        def odds(text: str, claim: str) -> dict[str, float]:
            scores = classify([{"text": text, "text_pair": claim}], truncation=True)[0]
            return {score["label"].lower(): score["score"] for score in scores}

        self._odds = odds

    def supports(self, text: str, claim: str) -> float:
        odds = self._odds(text, claim)
        return odds["entailment"] / (odds["entailment"] + odds["contradiction"])

    def states(self, text: str, fact: str) -> bool:
        return self._odds(text, fact)["entailment"] > 0.5


class ServedJudge:
    """Any OpenAI-compatible server."""

    def __init__(self, name: str, url: HttpUrl, settings: Settings) -> None:
        self._client = Client("The judge's server", url, settings.judge_key, name, settings.server_timeout)

    def supports(self, text: str, claim: str) -> float:
        return self._rate(f"Text: {text}\nClaim: {claim}\nHow well does the text bear the claim out?")

    def states(self, text: str, fact: str) -> bool:
        return self._rate(f"Text: {text}\nFact: {fact}\nHow surely does the text state this fact?") > 0.5

    def _rate(self, question: str) -> float:
        (reply,) = self._client.wait_for(f"{question} Answer with one number from 0 to 100.", [{"temperature": 0}])
        if not (numbers := re.findall(r"\d+(?:\.\d+)?", reply.text)):
            raise ModelError("The judge's server did not answer with a number.")
        return min(float(numbers[-1]) / 100, 1.0)
