"""Tone records as training examples for the text-only writer."""

from collections.abc import Iterator, Sequence

import torch

from roadscribe.core.backends.text import Vocabulary
from roadscribe.core.tone import structure
from roadscribe.core.tone.corpus import Record, Sheet
from roadscribe.core.training.loop import Batch
from roadscribe.core.writing import script

# Text, and whether the model learns to write it.
Segment = tuple[str, bool]


def segments(sheet: Sheet, record: Record) -> Iterator[Segment]:
    """A record's whole script, cut where decoding cuts it, so that both tokenise alike."""
    final = record.personality_draft
    details = [detail for detail in (script.PLACE, script.DATE, script.HANDLE) if detail in final]
    yield script.OPENING, False
    for fact in sheet.facts[: record.facts_used]:
        yield script.fact_line(fact), False
    yield script.style_line(record.style, structure.is_first_person(final), details), False
    yield from _draft(record.style_draft)
    if script.describe(record.personality):
        yield script.voice_line(record.personality), False
        yield from _draft(final)
    if emojis := structure.emojis(final):
        yield from _line(script.EMOJI_LEAD, " " + "".join(emojis))
    for hashtag in structure.hashtags(final):
        yield from _line(script.HASHTAG_LEAD, hashtag.removeprefix("#"))


def pack(scripts: Sequence[Sequence[Segment]], vocabulary: Vocabulary) -> Batch:
    """Merge scripts into one prefix tree, so that the facts and drafts they share are computed once."""
    tokens, paths = [vocabulary.start], [[0]]
    children: dict[tuple[int, int], int] = {}
    predictors, targets = [], []
    for one in scripts:
        node = 0
        for text, learned in one:
            for token in vocabulary.encode(text):
                if (node, token) not in children:
                    children[node, token] = len(tokens)
                    paths.append([*paths[node], len(tokens)])
                    tokens.append(token)
                    if learned:
                        predictors.append(node)
                        targets.append(token)
                node = children[node, token]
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
    body = structure.body(text)
    left = structure.count_words(body)
    for sentence in structure.sentences(body):
        yield from _line(script.sentence_lead(left), " " + sentence)
        left -= structure.count_words(sentence)


def _line(lead: str, content: str) -> Iterator[Segment]:
    yield lead, False
    yield content, True
    yield script.LINE_END, True
