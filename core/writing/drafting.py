"""One stage's candidates, sampled side by side a sentence at a time.

A sentence that invents, repeats or overruns is thrown away and drawn again, so a draft is never cut to length.
"""

import re
from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass, field

import numpy as np

from roadscribe.core.backends.language import Branch, Floats, TokenTree
from roadscribe.core.backends.text import Vocabulary
from roadscribe.core.tone import structure
from roadscribe.core.writing import sampling, script
from roadscribe.core.writing.brief import Brief
from roadscribe.core.writing.requirements import Requirements

CANDIDATES = 4
TEMPERATURE = 0.45
# A sentence that fails this often is blamed on the one before it.
TRIES_A_SENTENCE = 3
# Steps allowed, in multiples of one clean draft's: once some candidate is acceptable, and at most.
PATIENCE, LIMIT = 1.15, 5.0
TOKENS_A_WORD = 1.5
# Added to a required word's logit by the time a draft that lacks it reaches its end.
NUDGE = 4.0
# Taken from the words with which the model pads: "That is the moment in this clip."
PADDING_PENALTY = 3.0

_PADDING = " (That|clip|moment|footage|video|story)"
_ENDS_SENTENCE = re.compile(r"""[.!?]["']?$""")


@dataclass(frozen=True)
class Candidate:
    text: str
    # The mean log-probability of a token in its least likely sentence, since one senseless sentence spoils it.
    fluency: float
    # Where it ends in the small writer's tree, short of its last line break.
    branch: Branch = ()


@dataclass(frozen=True)
class _Sentence:
    text: str
    log_probabilities: tuple[float, ...]
    branch: Branch


@dataclass
class _Attempt:
    """A draft in progress: its accepted sentences and the one being written."""

    branch: Branch = ()
    pending: list[int] = field(default_factory=list)
    sentences: list[_Sentence] = field(default_factory=list)
    tokens: list[int] = field(default_factory=list)
    log_probabilities: list[float] = field(default_factory=list)
    line: str = ""
    failures: int = 0

    @property
    def accepted(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    @property
    def text(self) -> str:
        return f"{self.accepted} {self.line}".strip()


class Drafter:
    def __init__(
        self, tree: TokenTree, vocabulary: Vocabulary, requirements: Requirements, random: np.random.Generator
    ) -> None:
        self._tree, self._vocabulary, self._requirements, self._random = tree, vocabulary, requirements, random
        self._brief: Brief = requirements.brief
        (self._line_end,) = vocabulary.encode(script.LINE_END)
        self._first_person = list(sampling.first_person_tokens(vocabulary))
        self._placeholder_opening = vocabulary.encode(" <")
        tone = self._brief.tone
        self._prose = sampling.prose_bias(vocabulary).copy()
        # A caption shows its tone and does not name it.
        named = (trait + ending for trait in tone.personality for ending in ("", "ly"))
        self._prose[sampling.word_tokens(named, vocabulary)] = -np.inf
        from_facts = vocabulary.encode(" " + " ".join(self._brief.facts).replace("@", ""))
        self._prose[from_facts] = 0
        self._prose[list(set(sampling.tokens_like(_PADDING, vocabulary)) - set(from_facts))] -= PADDING_PENALTY
        if not tone.first_person:
            self._prose[self._first_person] = -np.inf

    def draft(self, root: Branch) -> Generator[str, None, list[Candidate]]:
        """Yield the leading draft at every step, and return the acceptable candidates."""
        attempts = [self._open_sentence(_Attempt(), root) for _ in range(CANDIDATES)]
        found: dict[str, Candidate] = {}
        clean_steps = TOKENS_A_WORD * self._brief.body_words + 6
        for step in range(int(LIMIT * clean_steps)):
            if not attempts or (len(found) > 1 and step > PATIENCE * clean_steps) or (found and step > 2 * clean_steps):
                break
            branches, logits = self._tree.grow([(attempt.branch, attempt.pending) for attempt in attempts])
            for attempt, branch, row in zip(list(attempts), branches, logits, strict=True):
                attempt.branch = branch
                candidate = self._advance(attempt, row, root)
                if candidate and not self._requirements.shortfalls(candidate.text):
                    found[candidate.text] = candidate
                    attempts = [other for other in attempts if other is not attempt]
                elif candidate:
                    attempt.sentences.clear()
                    self._open_sentence(attempt, root)
            yield next(iter(found)) if found else attempts[0].text
        return list(found.values())

    def _advance(self, attempt: _Attempt, logits: Floats, root: Branch) -> Candidate | None:
        """Add one token. Returns the draft once it has its length."""
        token, log_probability = sampling.draw(logits, self._bias(attempt), TEMPERATURE, self._random)
        attempt.log_probabilities.append(log_probability)
        if token != self._line_end:
            attempt.tokens.append(token)
            attempt.pending = [token]
            attempt.line = self._vocabulary.decode(attempt.tokens).strip()
            if self._requirements.is_overlong(attempt.text):
                self._reject(attempt, root)
            return None
        if self._requirements.gate.faults(attempt.line) or repeats(attempt.text, self._brief):
            self._reject(attempt, root)
            return None
        attempt.sentences.append(_Sentence(attempt.line, tuple(attempt.log_probabilities), attempt.branch))
        attempt.failures = 0
        if not self._requirements.is_long_enough(attempt.accepted):
            self._open_sentence(attempt, root)
            return None
        fluency = min(np.mean(sentence.log_probabilities) for sentence in attempt.sentences)
        return Candidate(attempt.accepted, float(fluency), attempt.branch)

    def _reject(self, attempt: _Attempt, root: Branch) -> None:
        attempt.failures += 1
        if attempt.failures >= TRIES_A_SENTENCE and attempt.sentences:
            attempt.sentences.pop()
            attempt.failures = 0
        self._open_sentence(attempt, root)

    def _open_sentence(self, attempt: _Attempt, root: Branch) -> _Attempt:
        lead = script.sentence_lead(self._requirements.words_left(attempt.accepted))
        attempt.branch = attempt.sentences[-1].branch if attempt.sentences else root
        attempt.pending = [self._line_end] * bool(attempt.sentences) + self._vocabulary.encode(lead)
        attempt.tokens, attempt.log_probabilities, attempt.line = [], [], ""
        return attempt

    def _bias(self, attempt: _Attempt) -> Floats:
        bias, text = self._prose.copy(), attempt.text
        if _ENDS_SENTENCE.search(attempt.line):
            bias[self._line_end] = 0
        nudge = NUDGE * min(1.0, self._brief.count_words(text) / self._brief.body_words)
        if self._brief.tone.first_person and not structure.is_first_person(text):
            bias[self._first_person] += nudge
        missing = [placeholder for placeholder in self._brief.values if placeholder not in text]
        bias[self._placeholder_opening] += nudge if missing else -np.inf
        if missing and attempt.line.endswith("<"):
            return sampling.allowing((self._vocabulary.encode(name[1:])[0] for name in missing), len(bias))
        return bias


def repeats(text: str, brief: Brief) -> bool:
    """Whether a sentence comes twice, or a run of three words more often than the facts have it."""
    sentences, needed = structure.sentences(text), _runs(" ".join(brief.facts))
    return len(set(sentences)) < len(sentences) or any(n > max(1, needed[run]) for run, n in _runs(text).items())


def _runs(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"[\w']+", text.lower())
    return Counter(zip(words, words[1:], words[2:], strict=False))
