"""Choosing the next token: which are allowed, and how one is drawn."""

import re
from collections.abc import Iterable
from functools import cache

import numpy as np

from roadscribe.core.backends.language import Floats
from roadscribe.core.backends.text import Vocabulary
from roadscribe.core.tone.structure import FIRST_PERSON_WORDS

# Tokens less likely than this share of the best one are never drawn.
MIN_P = 0.1


def draw(
    logits: Floats, bias: Floats, temperature: float, random: np.random.Generator, min_p: float = MIN_P
) -> tuple[int, float]:
    """A token, and its log-probability under the model alone."""
    scores = logits + bias
    kept = np.flatnonzero(scores >= scores.max() + np.log(min_p))
    weights = np.exp((scores[kept] - scores[kept].max()).astype(np.float64) / temperature)
    token = int(random.choice(kept, p=weights / weights.sum()))
    return token, float(logits[token] - logits.max() - np.log(np.exp(logits - logits.max()).sum()))


def merged(logits: Floats, token: int, into: int) -> tuple[Floats, float]:
    """The logits with one token's chance given to another, and the share of their sum that was its."""
    both, result = np.logaddexp(logits[token], logits[into]), logits.copy()
    result[token], result[into] = -np.inf, both
    return result, float(np.exp(logits[token] - both))


def allowing(tokens: Iterable[int], size: int) -> Floats:
    """A bias under which only these tokens can be drawn."""
    bias = np.full(size, -np.inf, dtype=np.float32)
    bias[list(tokens)] = 0
    return bias


@cache
def tokens_like(pattern: str, vocabulary: Vocabulary) -> tuple[int, ...]:
    matches = re.compile(pattern).fullmatch
    return tuple(token for token, piece in enumerate(vocabulary.pieces) if matches(piece))


@cache
def prose_bias(vocabulary: Vocabulary) -> Floats:
    """No hashtags, handles, emoji, markup or line breaks: code decides where those go."""
    return allowing(tokens_like(r""" ?[A-Za-z0-9.,!?'":<>-]+""", vocabulary), len(vocabulary.pieces))


def word_tokens(words: Iterable[str], vocabulary: Vocabulary) -> list[int]:
    """The tokens that are one of these words whole, in any case."""
    forms = (vocabulary.encode(f" {form}") for word in words for form in (word, word.capitalize(), word.upper()))
    return [tokens[0] for tokens in forms if len(tokens) == 1]


def first_person_tokens(vocabulary: Vocabulary) -> tuple[int, ...]:
    return tokens_like(rf"(?i) (?:{'|'.join(FIRST_PERSON_WORDS)})", vocabulary)
