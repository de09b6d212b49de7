"""One stage's candidates, sampled side by side a sentence at a time.

A sentence that invents, repeats, overruns or is struck out by the model is thrown away and drawn again, so a draft is
never cut to length.
"""

import math
import re
from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field

import numpy as np

from roadscribe.core.backends.language import Branch, Floats, TokenTree
from roadscribe.core.backends.text import Vocabulary
from roadscribe.core.tone import structure
from roadscribe.core.writing import sampling, script
from roadscribe.core.writing.brief import Brief
from roadscribe.core.writing.guessing import Guesser
from roadscribe.core.writing.lookahead import Lookahead, Wish
from roadscribe.core.writing.requirements import Requirements
from roadscribe.core.writing.sober import additions, is_sober

CANDIDATES = 4
TEMPERATURE = 0.45
# A sentence that fails this often is blamed on the one before it.
TRIES_A_SENTENCE = 3
# Steps allowed, in multiples of one clean draft's: once one candidate is acceptable, once two are, and at most.
PATIENCE, LIMIT = (2.0, 1.15), 5.0
# A sentence is drawn again if the model would strike it out with more than this chance. After this many draws the
# least doubted one stands, so that a hard request still gets its caption.
DOUBT, DRAWS = 0.3, 3
# Or it would often be the same sentence again.
REDRAW_TEMPERATURE = 0.8
# A guess is worth this much less for each step that its attempt is ahead of the slowest.
LAG = 0.8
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
    # The chance, by the small writer's own account, that no sentence deserves to be struck out.
    soundness: float = 1.0


@dataclass(frozen=True)
class _Sentence:
    text: str
    log_probabilities: tuple[float, ...]
    branch: Branch
    doubt: float


@dataclass
class _Attempt:
    """A draft in progress: its accepted sentences and the one being written."""

    random: np.random.Generator
    steps: int = 0
    result: Candidate | None = None
    branch: Branch = ()
    pending: list[int] = field(default_factory=list)
    sentences: list[_Sentence] = field(default_factory=list)
    tokens: list[int] = field(default_factory=list)
    log_probabilities: list[float] = field(default_factory=list)
    line: str = ""
    failures: int = 0
    # The draws of the sentence being written that passed all but the model's own doubt.
    draws: list[_Sentence] = field(default_factory=list)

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
        (self._line_end,), (self._strike,) = map(vocabulary.encode, (script.LINE_END, script.STRIKE))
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
        self._guesser = Guesser(vocabulary)
        for fact in self._brief.facts:
            self._guesser.learn_line([self._line_end, *vocabulary.encode(f" {fact}")])

    def draft(self, root: Branch) -> Generator[str, None, list[Candidate]]:
        """Yield the leading draft at every step, and return the acceptable candidates.

        Each attempt has its own random numbers and counts its own steps, so lucky guesses change only the speed.
        """
        attempts = [self._open_sentence(_Attempt(random), root) for random in self._random.spawn(CANDIDATES)]

        def goes_on(attempt: _Attempt) -> bool:
            return not attempt.result and attempt.steps < self._deadline(attempts)

        while writing := list(filter(goes_on, attempts)):
            slowest = min(one.steps for one in writing)
            wishes = [Wish(one.branch, one.pending, self._line(one), LAG ** (one.steps - slowest)) for one in writing]
            lookahead = Lookahead(self._tree, wishes, self._guess)
            for attempt in writing:
                while goes_on(attempt) and (read := lookahead.after(attempt.branch, attempt.pending)):
                    attempt.branch, logits = read
                    self._step(attempt, logits, root)
                    if attempt is attempts[0]:
                        yield attempt.text
            yield attempts[0].text
        deadline = self._deadline(attempts)
        return [result for steps, result in _finished(attempts) if steps <= deadline]

    def _deadline(self, attempts: list[_Attempt]) -> int:
        clean_steps = TOKENS_A_WORD * self._brief.body_words + 6
        finishes = [steps for steps, _ in _finished(attempts)]
        waits = [max(steps, patience * clean_steps) for steps, patience in zip(finishes, PATIENCE, strict=False)]
        return math.ceil(min([LIMIT * clean_steps, *waits]))

    def _line(self, attempt: _Attempt) -> list[int]:
        return [self._line_end, *attempt.tokens]

    def _guess(self, before: Sequence[int]) -> dict[int, float]:
        odds = self._guesser.odds(before)
        return {token: chance for token, chance in odds.items() if self._prose[token] > -np.inf}

    def _step(self, attempt: _Attempt, logits: Floats, root: Branch) -> None:
        attempt.steps += 1
        candidate = self._advance(attempt, logits, root)
        if candidate and self._requirements.shortfalls(candidate.text):
            attempt.sentences.clear()
            self._open_sentence(attempt, root)
        elif candidate:
            attempt.result, attempt.line = candidate, ""

    def _advance(self, attempt: _Attempt, logits: Floats, root: Branch) -> Candidate | None:
        """Add one token. Returns the draft once it has its length."""
        logits, doubt = sampling.merged(logits, self._strike, into=self._line_end)
        temperature = REDRAW_TEMPERATURE if attempt.draws else TEMPERATURE
        token, log_probability = sampling.draw(logits, self._bias(attempt), temperature, attempt.random)
        self._guesser.learn(self._line(attempt), token)
        attempt.log_probabilities.append(log_probability)
        if token != self._line_end:
            attempt.tokens.append(token)
            attempt.pending = [token]
            attempt.line = self._vocabulary.decode(attempt.tokens).strip()
            if self._requirements.is_overlong(attempt.text):
                self._reject(attempt, root)
            return None
        padded = is_sober(self._brief.tone) and additions(attempt.line, self._brief.facts)
        if padded or self._requirements.gate.faults(attempt.line) or repeats(attempt.text, self._brief):
            self._reject(attempt, root)
            return None
        attempt.draws.append(_Sentence(attempt.line, tuple(attempt.log_probabilities), attempt.branch, doubt))
        if doubt > DOUBT and len(attempt.draws) < DRAWS:
            self._open_sentence(attempt, root)
            return None
        attempt.sentences.append(min(attempt.draws, key=lambda sentence: sentence.doubt))
        attempt.failures, attempt.draws = 0, []
        if not self._requirements.is_long_enough(attempt.accepted):
            self._open_sentence(attempt, root)
            return None
        fluency = min(np.mean(sentence.log_probabilities) for sentence in attempt.sentences)
        soundness = math.prod(1 - sentence.doubt for sentence in attempt.sentences)
        return Candidate(attempt.accepted, float(fluency), attempt.sentences[-1].branch, soundness)

    def _reject(self, attempt: _Attempt, root: Branch) -> None:
        attempt.failures += 1
        if attempt.failures >= TRIES_A_SENTENCE and attempt.sentences:
            attempt.sentences.pop()
            attempt.failures, attempt.draws = 0, []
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
        # The model's habit is so strong that the gate alone would refuse every try.
        if attempt.line.endswith("camera") and not self._requirements.gate.may_be_driving:
            bias[self._vocabulary.encode(" vehicle")] = -np.inf
        nudge = NUDGE * min(1.0, self._brief.count_words(text) / self._brief.body_words)
        if self._brief.tone.first_person and not structure.is_first_person(text):
            bias[self._first_person] += nudge
        missing = [placeholder for placeholder in self._brief.values if placeholder not in text]
        bias[self._placeholder_opening] += nudge if missing else -np.inf
        if missing and attempt.line.endswith("<"):
            return sampling.allowing((self._vocabulary.encode(name[1:])[0] for name in missing), len(bias))
        return bias


def _finished(attempts: list[_Attempt]) -> list[tuple[int, Candidate]]:
    """The different results, each with the steps that it first took, soonest first."""
    firsts: dict[str, tuple[int, Candidate]] = {}
    for attempt in sorted(attempts, key=lambda attempt: attempt.steps):
        if attempt.result:
            firsts.setdefault(attempt.result.text, (attempt.steps, attempt.result))
    return list(firsts.values())


def repeats(text: str, brief: Brief) -> bool:
    """Whether a sentence comes twice, or a run of three words more often than the facts have it."""
    sentences, needed = structure.sentences(text), _runs(" ".join(brief.facts))
    return len(set(sentences)) < len(sentences) or any(n > max(1, needed[run]) for run, n in _runs(text).items())


def _runs(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"[\w']+", text.lower())
    return Counter(zip(words, words[1:], words[2:], strict=False))
