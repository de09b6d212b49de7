"""RoadTones' chain: key event, style draft, personality draft, selection."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace

import numpy as np

from roadscribe.core.backends.chat import ChatModel
from roadscribe.core.backends.language import LanguageModel
from roadscribe.core.errors import ToneError
from roadscribe.core.progress import relay
from roadscribe.core.tone.claims import claims_in
from roadscribe.core.tone.controls import Tone
from roadscribe.core.tone.extractor import shipped_extractor
from roadscribe.core.tone.structure import length_slack
from roadscribe.core.writing import script
from roadscribe.core.writing.authors import Author, ScriptAuthor
from roadscribe.core.writing.brief import Brief, Source, make_brief
from roadscribe.core.writing.chat_author import ChatAuthor
from roadscribe.core.writing.requirements import Requirements
from roadscribe.core.writing.results import Caption, Draft, Stage
from roadscribe.core.writing.selection import Ranked, rank
from roadscribe.core.writing.sober import is_sober

MAX_ALTERNATIVES = 3
JOKING = {"amusing", "cheerful", "childish", "foolish", "frivolous", "fun-loving", "humorous", "playful"}
JOKING |= {"ridiculous", "sarcastic", "silly", "witty", "zany"}


def stream_caption(
    source: Source, tone: Tone, seed: int, writer: Callable[[], LanguageModel | ChatModel]
) -> Generator[Draft | Caption, None, None]:
    """Yield at every decoding step, so that a caller can stop promptly; a draft may repeat. The last is the caption."""
    if not isinstance(seed, int) or seed < 0:
        raise ToneError(f"The seed must be a whole number from 0 up, not {seed!r}.")
    brief = make_brief(source, tone)
    event = Draft("event", brief.fill(" ".join(map(_as_sentence, brief.facts))))
    yield event

    model = writer()
    requirements, extractor = Requirements(brief), shipped_extractor()
    author = _author(model, requirements, np.random.default_rng(seed))

    candidates = yield from relay(author.style(), lambda text: Draft("style", brief.fill(text)))
    ranked = rank(candidates, tone.style, requirements, extractor)
    drafts = [event, _best("style", ranked, brief)]
    yield drafts[-1]

    notes = list(_notes(source, tone, brief))
    if ranked and script.describe(tone.personality):
        voicing = author.personality(ranked[0].candidate)
        candidates = yield from relay(voicing, lambda text: Draft("personality", brief.fill(text)))
        if not candidates:
            notes.append("No personality draft passed the checks, so this is the style draft. Try another take.")
        ranked = rank(candidates, {**tone.style, **tone.personality}, requirements, extractor) or ranked
    drafts.append(_best("personality", ranked, brief))
    yield drafts[-1]

    if ranked:
        trimmings = yield from relay(author.trim(ranked[0].candidate), lambda _: drafts[-1])
        texts = [
            trimmings.dress(brief.fill(requirements.signed(entry.candidate.text)), brief.tone.words) for entry in ranked
        ]
    else:
        notes.append("No draft passed the checks, so these are the plain facts. Try another take or another length.")
        texts = [brief.fill(requirements.signed(" ".join(map(_as_sentence, brief.facts))))]
    measured = extractor.read(texts[0], source.facts)
    if ranked and measured.words < tone.words - length_slack(tone.words):
        notes.append(f"The facts take {measured.words} of the {tone.words} words, and this tone adds nothing to them.")
    yield Caption(
        text=texts[0],
        drafts=tuple(drafts),
        reason=_reason(ranked),
        alternatives=tuple(texts[1 : 1 + MAX_ALTERNATIVES]),
        notes=tuple(notes),
        plain=not ranked,
        facts=tuple(source.facts),
        facts_used=len(brief.facts),
        tone=tone,
        measured=replace(measured, place=script.PLACE in brief.values, date=script.DATE in brief.values),
        seed=seed,
        names=tuple(source.names),
        place=source.place,
        date=source.date,
        seconds=source.seconds,
        models={**source.models, "writer": model.name},
    )


def _author(model: LanguageModel | ChatModel, requirements: Requirements, random: np.random.Generator) -> Author:
    if isinstance(model, ChatModel):
        return ChatAuthor(model, requirements, random)
    return ScriptAuthor(model, requirements, random)


def _best(stage: Stage, ranked: Sequence[Ranked], brief: Brief) -> Draft:
    return Draft(stage, brief.fill(ranked[0].candidate.text) if ranked else "")


def _as_sentence(fact: str) -> str:
    return fact[0].upper() + fact[1:] + ("" if fact.rstrip("\"'").endswith((".", "!", "?")) else ".")


def _notes(source: Source, tone: Tone, brief: Brief) -> Iterator[str]:
    if len(brief.facts) < brief.wanted:
        yield (
            f"Length wins: {tone.words} words hold {len(brief.facts)} of the {brief.wanted} facts that "
            "informativeness asks for."
        )
    elif len(brief.facts) > brief.wanted and not is_sober(tone):
        yield f"Length wins: it takes {len(brief.facts)} facts to fill {tone.words} words in this voice."
    crash = any(claims_in(fact) & {"crash", "injury"} for fact in source.facts)
    if crash and any(tone.personality.get(trait, 0) >= 0.4 for trait in JOKING):
        yield "This may show a collision. A joking tone could hurt the people in it."


def _reason(ranked: Sequence[Ranked]) -> str:
    if not ranked:
        return "No candidate passed the fact, length and switch checks."
    among = f"The best of {len(ranked)} candidates" if len(ranked) > 1 else "The only candidate"
    return (
        f"{among} that passed the fact, length and switch checks: it measures {ranked[0].tone_fit:.0%} on the asked "
        f"tone and carries {ranked[0].facts_told:.0%} of the chosen facts."
    )
