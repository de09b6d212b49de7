"""Ready-made tones, and the user's own as versioned JSON."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from roadscribe.core.documents import read_document, write_document
from roadscribe.core.errors import ToneError
from roadscribe.core.tone.controls import Tone

KIND, VERSION = "preset", 1

PRESETS = {
    "safety advisory": Tone({"caring": 0.5}, {"advisory": 0.7}, informativeness=0.4, words=28, hashtags=True),
    "neutral report": Tone({"objective": 0.5}, {"factual": 0.9}, informativeness=1.0, words=35),
    "coaching note": Tone({"practical": 0.7}, {"instructional": 0.7}, informativeness=0.4, words=35),
    "social post": Tone(
        {"dramatic": 0.5}, {"conversational": 0.7}, 0.3, words=22, hashtags=True, emojis=True, first_person=True
    ),
    "alt text": Tone({}, {"factual": 0.9}, informativeness=1.0, words=22),
}


def load_preset(name_or_path: str | Path) -> Tone:
    """One of PRESETS by name, or a saved preset."""
    name = " ".join(str(name_or_path).lower().replace("-", " ").replace("_", " ").split())
    if name in PRESETS:
        return PRESETS[name]
    if not Path(name_or_path).is_file():
        raise ToneError(f"{name_or_path} is neither a file nor a preset ({', '.join(PRESETS)}).")
    return read_document(Path(name_or_path), KIND, VERSION, _from_dict, ToneError, max_megabytes=1)


def save_preset(tone: Tone, path: str | Path) -> Path:
    return write_document(
        {"format": f"roadscribe {KIND}", "version": VERSION, "tone": asdict(tone)}, Path(path), ToneError
    )


def _from_dict(fields: dict[str, Any]) -> Tone:
    if unknown := set(fields["tone"]) - set(asdict(Tone())):
        raise ValueError(f"{min(unknown)!r} is not a tone control")
    return TypeAdapter(Tone).validate_python(fields["tone"])
