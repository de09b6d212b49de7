"""Ranking candidates by measured tone, facts, soundness, fluency and structure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from roadscribe.core.tone.claims import coverage, order_kept
from roadscribe.core.tone.extractor import Extractor
from roadscribe.core.writing.drafting import Candidate
from roadscribe.core.writing.requirements import Requirements

TONE_WEIGHT, FACT_WEIGHT, FLUENCY_WEIGHT, ORDER_WEIGHT, SIGNED_PENALTY = 3.0, 1.5, 0.6, 0.4, 0.2
# Below the tone's, since the soundest draft is often the one with no voice.
SOUNDNESS_WEIGHT = 2.0


@dataclass(frozen=True)
class Ranked:
    candidate: Candidate
    # Both from 0 to 1.
    tone_fit: float
    facts_told: float
    score: float


def rank(
    candidates: Sequence[Candidate], asked: Mapping[str, float], requirements: Requirements, extractor: Extractor
) -> list[Ranked]:
    """Best first. `asked` holds the traits and styles that count at this stage."""
    ranked = []
    for candidate in candidates:
        read = extractor.scores(candidate.text)
        # Past the top band, more is no fault.
        gaps = [abs((min(read[name], value) if value >= 0.8 else read[name]) - value) for name, value in asked.items()]
        tone_fit = max(0.0, 1 - fmean(gaps or [0]))
        told = fmean(coverage(fact, candidate.text) for fact in requirements.brief.facts)
        score = TONE_WEIGHT * tone_fit + FACT_WEIGHT * told + FLUENCY_WEIGHT * candidate.fluency
        score += SOUNDNESS_WEIGHT * candidate.soundness
        score += ORDER_WEIGHT * order_kept(requirements.brief.facts[0], candidate.text)
        score -= SIGNED_PENALTY * (requirements.signed(candidate.text) != candidate.text)
        ranked.append(Ranked(candidate, tone_fit, told, score))
    return sorted(ranked, key=lambda entry: -entry.score)
