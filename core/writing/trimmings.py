"""Emoji and hashtags for a chosen draft."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np

from roadscribe.core.backends.language import Branch, Floats, TokenTree
from roadscribe.core.backends.text import Vocabulary
from roadscribe.core.tone import structure
from roadscribe.core.writing import sampling, script
from roadscribe.core.writing.lookahead import Lookahead, Wish
from roadscribe.core.writing.proper_names import spell_out, usual_hashtags
from roadscribe.core.writing.requirements import Requirements

MAX_HASHTAGS, MAX_EMOJIS = 3, 2
HASHTAG_SAMPLES, EMOJI_SAMPLES = 9, 3
MAX_TOKENS = 8
# Hashtags should differ from one another; for an emoji, the likeliest fits best.
TEMPERATURES = {script.HASHTAG_LEAD: 1.0, script.EMOJI_LEAD: 0.5}
MIN_P = {script.HASHTAG_LEAD: 0.04, script.EMOJI_LEAD: sampling.MIN_P}
# Used only when the gate refuses all that the model offers. They state nothing.
NEUTRAL_HASHTAGS = ("#CaughtOnCamera", "#WatchThis")
NEUTRAL_EMOJI = "🎥"


@dataclass(frozen=True)
class Trimmings:
    emojis: str = ""
    hashtags: tuple[str, ...] = ()

    def dress(self, text: str, words: int) -> str:
        """The text with its emoji, and as many hashtags as bring it nearest to the asked length."""
        count = max(1, words - structure.count_words(text))
        return " ".join(filter(None, [text, self.emojis, *self.hashtags[:count]]))


def trim(
    tree: TokenTree, draft: Branch, vocabulary: Vocabulary, requirements: Requirements, random: np.random.Generator
) -> Generator[None, None, Trimmings]:
    tone, size = requirements.brief.tone, len(vocabulary.pieces)
    line_end = vocabulary.encode(script.LINE_END)
    letters = sampling.allowing([*sampling.tokens_like("[A-Za-z]+", vocabulary), *line_end], size)
    symbols = sampling.allowing([*sampling.tokens_like(r" ?[^\x00-\x7f]+", vocabulary), *line_end], size)
    starts = [(script.HASHTAG_LEAD, letters)] * (HASHTAG_SAMPLES * tone.hashtags)
    starts += [(script.EMOJI_LEAD, symbols)] * (EMOJI_SAMPLES * tone.emojis)
    return pick((yield from _sample_lines(tree, draft, vocabulary, starts, random)), requirements)


def pick(lines: Sequence[str], requirements: Requirements) -> Trimmings:
    """Those that pass the gate, from lines that each offer one hashtag or some emoji, best first."""

    def allowed(text: str) -> bool:
        return not requirements.gate.faults(text)

    tags = [line for line in lines if len(line) > 3 and line.startswith("#") and allowed(line)]
    # A coined hashtag is often nonsense, and two that open with one word say the same.
    offered: dict[str, str] = {}
    for tag in sorted(tags, key=lambda tag: tag not in usual_hashtags()):
        offered.setdefault(spell_out(tag).lower().partition(" ")[0], tag)
    hashtags = [*offered.values(), *NEUTRAL_HASHTAGS][
        : max(min(len(offered), MAX_HASHTAGS), requirements.brief.planned_hashtags)
    ]
    choices = (list(dict.fromkeys(filter(allowed, structure.emojis(line)))) for line in lines)
    emojis = next(filter(None, choices), [NEUTRAL_EMOJI] * requirements.brief.tone.emojis)
    return Trimmings("".join(emojis[:MAX_EMOJIS]), tuple(hashtags))


def _sample_lines(
    tree: TokenTree,
    draft: Branch,
    vocabulary: Vocabulary,
    starts: list[tuple[str, Floats]],
    random: np.random.Generator,
) -> Generator[None, None, list[str]]:
    """One line for each lead, likeliest first; a line that does not end in time is dropped."""
    (line_end,) = vocabulary.encode(script.LINE_END)
    shoots = {number: (draft, [line_end, *vocabulary.encode(lead)]) for number, (lead, _) in enumerate(starts)}
    written: list[list[tuple[int, float]]] = [[] for _ in starts]
    for _ in range(MAX_TOKENS):
        if not shoots:
            break
        lookahead = Lookahead(tree, [Wish(*shoot) for shoot in shoots.values()])
        for number, shoot in list(shoots.items()):
            read = lookahead.after(*shoot)
            assert read
            branch, row = read
            lead, bias = starts[number]
            token, log_probability = sampling.draw(row, bias, TEMPERATURES[lead], random, MIN_P[lead])
            written[number].append((token, log_probability))
            shoots[number] = branch, [token]
            if token == line_end:
                del shoots[number]
        yield
    ended = sorted(set(range(len(starts))) - set(shoots), key=lambda n: -np.mean([p for _, p in written[n]]))
    return [starts[n][0] + vocabulary.decode([token for token, _ in written[n][:-1]]) for n in ended]
