"""A tone in plain words, for a model that reads instructions."""

from collections.abc import Mapping

from roadscribe.core.tone.controls import BANDS, Tone, band


def shades(intensities: Mapping[str, float]) -> str:
    """As in "sarcastic (very strong), calm (weak)"."""
    return ", ".join(f"{name} ({BANDS[band(value)]})" for name, value in intensities.items())


def instructions(tone: Tone) -> str:
    groups = {"Personality": tone.personality, "Style": tone.style}
    parts = [f"{title}: {shades(asked)}." for title, asked in groups.items() if asked]
    parts.append(f"Use {tone.words} words and {tone.informativeness:.0%} of the facts.")
    switches = {"hashtags": tone.hashtags, "emoji": tone.emojis, "first person": tone.first_person}
    parts += [f"{'Use' if on else 'No'} {name}." for name, on in switches.items()]
    parts += [f"Mention {detail}." for detail in (*tone.mentions, tone.place, tone.date) if detail]
    return " ".join(parts)
