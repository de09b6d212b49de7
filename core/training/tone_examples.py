"""Tone records as training examples for the text-only writer."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import torch

from roadscribe.core.backends.text import Vocabulary
from roadscribe.core.tone import structure
from roadscribe.core.tone.corpus import Record, Sample, Sheet
from roadscribe.core.training.loop import Batch
from roadscribe.core.writing import script

# A sentence has one verdict to a dozen words, so it counts this many times.
VERDICT_WEIGHT = 5


class Segment(NamedTuple):
    text: str
    # How often each of its tokens counts in the loss.
    weight: int = 0
    # For one token: what the model learns to write in its place.
    instead: str | None = None


def scripts(sheet: Sheet, record: Record) -> list[list[Segment]]:
    """The record's script, then those of its samples. Each is cut where decoding cuts it, so both tokenise alike."""
    final = record.personality_draft
    details = [detail for detail in (script.PLACE, script.DATE, script.HANDLE) if detail in final]
    lines = [script.OPENING, *map(script.fact_line, sheet.facts[: record.facts_used])]
    prompt = [*map(Segment, lines), Segment(script.style_line(record.style, structure.is_first_person(final), details))]
    voice = Segment(script.voice_line(record.personality))

    own = [*prompt, *_draft(record.style_draft)]
    if script.describe(record.personality):
        own += [voice, *_draft(final)]
    if emojis := structure.emojis(final):
        own += _line(script.EMOJI_LEAD, " " + "".join(emojis))
    for hashtag in structure.hashtags(final):
        own += _line(script.HASHTAG_LEAD, hashtag.removeprefix("#"))

    styled = [[*prompt, *_reviewed(sample)] for sample in record.style_samples]
    voiced = [[*first, voice, *_reviewed(sample)] for first in styled[:1] for sample in record.personality_samples]
    return [own, *styled, *voiced]


def pack(texts: Sequence[Sequence[Segment]], vocabulary: Vocabulary) -> Batch:
    """Merge scripts into one prefix tree, so that the facts and drafts they share are computed once."""
    tokens, paths = [vocabulary.start], [[0]]
    children: dict[tuple[int, int], int] = {}
    lessons: dict[int, list[tuple[int, int]]] = {}
    for one in texts:
        node = 0
        for text, weight, instead in one:
            for token in vocabulary.encode(text):
                if (node, token) not in children:
                    children[node, token] = len(tokens)
                    paths.append([*paths[node], len(tokens)])
                    tokens.append(token)
                if weight:
                    (target,) = vocabulary.encode(instead) if instead else (token,)
                    lessons.setdefault(children[node, token], [(node, target)] * weight)
                node = children[node, token]
    predictors, targets = zip(*chain.from_iterable(lessons.values()), strict=True)
    visible = torch.zeros(len(tokens), len(tokens), dtype=torch.bool)
    for node, path in enumerate(paths):
        visible[node, path] = True
    return {
        "input_ids": torch.tensor([tokens]),
        "position_ids": torch.tensor([[len(path) - 1 for path in paths]]),
        "attention_mask": torch.where(visible, 0.0, torch.finfo(torch.float32).min)[None, None],
        "logits_to_keep": torch.tensor(predictors),
        "targets": torch.tensor(targets),
    }


def _draft(text: str) -> Iterator[Segment]:
    for lead, sentence in _sentences(text):
        yield from _line(lead, sentence)


def _reviewed(sample: Sample) -> Iterator[Segment]:
    """Only a faultless sample is imitated. Of any other, the model learns just which sentences to take back."""
    for number, (lead, sentence) in enumerate(_sentences(sample.text)):
        yield Segment(lead)
        yield Segment(sentence, int(not sample.struck and not sample.weak))
        yield Segment(script.LINE_END, VERDICT_WEIGHT, script.STRIKE if number in sample.struck else None)


def _sentences(text: str) -> Iterator[tuple[str, str]]:
    body = structure.body(text)
    left = structure.count_words(body)
    for sentence in structure.sentences(body):
        yield script.sentence_lead(left), " " + sentence
        left -= structure.count_words(sentence)


def _line(lead: str, content: str) -> list[Segment]:
    return [Segment(lead), Segment(content, 1), Segment(script.LINE_END, 1)]
