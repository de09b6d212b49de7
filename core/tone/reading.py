"""A caption's tone, as the extractor reads it."""

from collections.abc import Mapping
from dataclasses import dataclass

from roadscribe.core.tone.controls import MAX_WORDS, MIN_WORDS, Tone

# How many traits and styles a profile keeps, and the least intensity worth keeping.
PROFILE_SIZE = 2
PROFILE_FLOOR = 0.3


@dataclass(frozen=True)
class Reading:
    """Intensities from 0 to 1; names that read as 0 are left out."""

    personality: Mapping[str, float]
    style: Mapping[str, float]
    informativeness: float
    words: int
    hashtags: bool
    emojis: bool
    first_person: bool
    mentions: bool
    place: bool
    date: bool

    def as_tone(self) -> Tone:
        """Controls that ask for this voice. The text's own handles, place and date are its facts, and stay behind."""
        return Tone(
            personality=_strongest(self.personality),
            style=_strongest(self.style),
            informativeness=self.informativeness,
            words=min(max(self.words, MIN_WORDS), MAX_WORDS),
            hashtags=self.hashtags,
            emojis=self.emojis,
            first_person=self.first_person,
        )


def _strongest(intensities: Mapping[str, float]) -> dict[str, float]:
    ranked = sorted(intensities.items(), key=lambda item: -item[1])
    return {name: round(value, 1) for name, value in ranked[:PROFILE_SIZE] if value >= PROFILE_FLOOR}
