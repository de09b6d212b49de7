"""Text as pictures. Typst shapes any script and draws colour emoji, and needs no system library or font to do so."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import cast

import cv2
import emoji
import matplotlib
import numpy as np
import typst

from roadscribe.core.backends.seams import Picture
from roadscribe.core.documents import write_file
from roadscribe.core.errors import ExportError
from roadscribe.core.settings import ASSETS, load_settings

GROUND = (17, 18, 21)
MAX_CHARACTERS = 1000
_IN_NO_FONT = "\u0378"  # Unassigned in Unicode.


def lettered(text: str, size: float, width: int | None = None) -> Picture:
    """White on GROUND, wrapped to `width` pixels, or one line as wide as it needs."""
    (png,) = _typeset([text], size, width)
    return np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB), np.uint8)


def drawable(text: str) -> str:
    """The text tidied, or an error where it would be burned in as empty boxes."""
    visible = (letter for letter in text if letter.isspace() or unicodedata.category(letter) not in ("Cc", "Cs"))
    text = unicodedata.normalize("NFC", " ".join("".join(visible).lstrip("\ufeff").split()))
    if len(text) > MAX_CHARACTERS:
        raise ExportError(f"A caption to burn in can have {MAX_CHARACTERS} characters at most, not {len(text)}.")
    if unusual := [letter for letter in dict.fromkeys(text) if not letter.isascii()]:
        empty_box, *drawn = _typeset([f"x {letter}" for letter in (_IN_NO_FONT, *unusual)], 16, 96)
        if missing := [letter for letter, png in zip(unusual, drawn, strict=True) if png == empty_box]:
            raise ExportError(
                f"No font on this machine has {' '.join(missing[:5])}, so reword the caption or install one, "
                "such as Noto."
            )
    return text


def _typeset(texts: Sequence[str], size: float, width: int | None) -> list[bytes]:
    given = {
        "texts": [{"runs": list(_runs(text)), "right_to_left": _right_to_left(text)} for text in texts],
        "size": size,
        "width": width,
        "margin": 0.9 if width else 0.45,
        "ground": GROUND,
    }
    template = (ASSETS / "export" / "lettering.typ").read_bytes()
    pages = typst.compile(template, font_paths=_fonts(), format="png", ppi=72, sys_inputs={"given": json.dumps(given)})
    return [pages] if len(texts) == 1 else cast(list[bytes], pages)


@cache
def _fonts(system: bool = True) -> typst.Fonts:
    """Ours, then matplotlib's for Arabic, Hebrew and symbols, then the system's for other scripts."""
    # Typst takes whole folders, and matplotlib's has a font that draws every character as a placeholder.
    copies = load_settings().cache / "fonts"
    for font in Path(matplotlib.get_data_path(), "fonts", "ttf").glob("*.ttf"):
        if font.name.startswith(("DejaVu", "STIXGeneral")) and not (copies / font.name).exists():
            write_file(font.read_bytes(), copies / font.name, ExportError)
    return typst.Fonts(system, include_embedded_fonts=False, font_paths=[ASSETS / "export" / "fonts", copies])


def _runs(text: str) -> Iterator[tuple[str, str]]:
    done = 0
    for found in [*emoji.emoji_list(text), None]:
        words = text[done : found["match_start"] if found else None]
        for odd, run in enumerate(re.split(r"((?<!\S)[#@]\S*[^\s.,!?:;])", words)):
            yield "tag" if odd % 2 else "words", run
        if found:
            yield "words" if found["emoji"] in "©®™" else "emoji", found["emoji"]
            done = found["match_end"]


def _right_to_left(text: str) -> bool:
    return next((way != "L" for way in map(unicodedata.bidirectional, text) if way in ("L", "R", "AL")), False)
