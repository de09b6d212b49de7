"""The chain's stages by chat prompts. A large model cannot be steered token by token, so it is told what to mend."""

import re
from collections.abc import Generator
from itertools import accumulate

import numpy as np

from roadscribe.core.backends.chat import ChatModel, Completion
from roadscribe.core.progress import relay
from roadscribe.core.tone import structure
from roadscribe.core.writing import prompts
from roadscribe.core.writing.authors import Drafting
from roadscribe.core.writing.drafting import CANDIDATES, TEMPERATURE, Candidate, repeats
from roadscribe.core.writing.requirements import Requirements
from roadscribe.core.writing.trimmings import Trimmings, pick

ROUNDS = 4
TOKENS_A_WORD, SPARE_TOKENS, TRIMMINGS_TOKENS = 2, 40, 60

_PLAIN_MARKS = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "…": "...", "*": None, "`": None})
_PREAMBLE = re.compile(r"^(?:(?:sure|here|okay)\b[^\n]*:\s*\n|(?:\w+ )?(?:caption|draft):)", re.IGNORECASE)
_AFTERWORD = re.compile(r"(?:#\w+\s*|\(\d+ words\)\s*)+$")
# The gate reads English prose; another script, a link or a stray hashtag would slip past it.
_NOT_PROSE = re.compile(r"""[^A-Za-z0-9 .,;:!?'"()<>&-]|[A-Za-z]{2,}\.[A-Za-z]{2,}""")
_ENDS_WELL = re.compile(r"""[.!?]["')]?(?: <handle>)?$""")


class ChatAuthor:
    def __init__(self, model: ChatModel, requirements: Requirements, random: np.random.Generator) -> None:
        self._model, self._requirements, self._random = model, requirements, random
        self._brief = requirements.brief
        self._rewriting: str | None = None

    def style(self) -> Drafting:
        return self._draft(prompts.style_prompt(self._brief))

    def personality(self, draft: Candidate) -> Drafting:
        self._rewriting = draft.text
        return self._draft(prompts.personality_prompt(self._brief, draft.text))

    def trim(self, draft: Candidate) -> Generator[None, None, Trimmings]:
        tone = self._brief.tone
        if not (tone.hashtags or tone.emojis):
            return Trimmings()
        asking = self._ask(prompts.trimmings_prompt(self._brief, draft.text), TRIMMINGS_TOKENS, 1)
        (reply,) = yield from relay(asking, lambda _: None)
        whole = reply.text if reply.finished else re.sub(r"#\w*$", "", reply.text)
        lines = structure.hashtags(whole) * tone.hashtags + [" ".join(structure.emojis(whole))] * tone.emojis
        return pick(lines, self._requirements)

    def _draft(self, prompt: str) -> Drafting:
        request, max_tokens = prompt, TOKENS_A_WORD * self._brief.body_words + SPARE_TOKENS
        for _ in range(ROUNDS):
            replies = yield from relay(self._ask(request, max_tokens, CANDIDATES), _tidied)
            found = {text: Candidate(text, reply.fluency) for reply in replies if (text := self._usable(reply))}
            if found:
                return list(found.values())
            nearest = min((_tidied(reply.text) for reply in replies), key=lambda text: len(self._problems(text)))
            request = prompts.retry_prompt(prompt, nearest, self._problems(nearest))
        return []

    def _ask(self, prompt: str, max_tokens: int, count: int) -> Generator[str, None, list[Completion]]:
        return self._model.complete(prompt, max_tokens, TEMPERATURE, self._random.integers(2**31, size=count).tolist())

    def _usable(self, reply: Completion) -> str | None:
        """The most of its opening sentences that pass every check. No sentence is ever cut."""
        openings = accumulate(structure.sentences(_tidied(reply.text)), lambda text, sentence: f"{text} {sentence}")
        return next((text for text in reversed(list(openings)) if not self._problems(text)), None)

    def _problems(self, text: str) -> list[str]:
        requirements, brief = self._requirements, self._brief
        facts = " ".join(brief.facts)
        fits = requirements.is_long_enough(text) and not requirements.is_overlong(text)
        named = [t for t in brief.tone.personality if re.search(rf"(?i)\b{re.escape(t)}(ly|ally)?\b", text)]
        checks = {
            f"it has {brief.count_words(text)} words and needs {brief.body_words}": not fits,
            "its last sentence does not end": not _ENDS_WELL.search(text),
            "it is not plain English prose": not set(_NOT_PROSE.findall(text)) <= set(_NOT_PROSE.findall(facts))
            or bool(structure.hashtags(text)),
            "it is the draft unchanged": text == self._rewriting,
            "it repeats itself": repeats(text, brief),
            "it names the tone": any(trait not in facts.lower() for trait in named),
        }
        failed = [problem for problem, fails in checks.items() if fails]
        return [*requirements.gate.faults(text), *failed, *requirements.shortfalls(text)]


def _tidied(reply: str) -> str:
    """Without what chat models wrap a caption in."""
    text = _PREAMBLE.sub("", structure.without_emojis(reply.translate(_PLAIN_MARKS)).strip())
    text = _AFTERWORD.sub("", " ".join(re.sub(r"[—–]", " - ", text).split())).strip()
    text = re.sub(r" (?=[.,!?](?!\w))", "", text)
    return text[1:].removesuffix('"') if text.startswith('"') and '"' not in text[1:-1] else text
