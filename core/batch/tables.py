"""A batch's rows as a spreadsheet, as JSON lines and as a page."""

import csv
import io
import json
import os
import re
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from roadscribe.core.batch.results import CSV, INDEX, JSONL, Batch, Row
from roadscribe.core.scene.facts import clock
from roadscribe.core.settings import ASSETS

VERSION = 1
COLUMNS = (
    *("file", "status", "severity", "possible_collision", "time", "event", "confidence"),
    *("caption", "problem", "duration", "facts", "thumbnail", "scene"),
)
# Where the decimal mark is a comma, spreadsheets split cells at semicolons, even inside quotes.
FORMULA_START = re.compile(r'(^|;)(?=[ "]*[=+\-@＝＋－＠])')


def render_tables(batch: Batch, link_clips: bool) -> dict[str, bytes]:
    """Each file's contents by its name."""
    records = [row_to_dict(row, batch.folder) for row in batch.rows]
    lines = "".join(json.dumps(record) + "\n" for record in records)
    # The byte-order mark tells Excel that it is UTF-8.
    return {CSV: _csv(records).encode("utf-8-sig"), JSONL: lines.encode(), INDEX: _index(batch, link_clips).encode()}


def row_to_dict(row: Row, folder: Path) -> dict[str, Any]:
    """Its files are named from the results' folder, so that the folder can be moved or shared."""
    fields = {name: value for name, value in asdict(row).items() if name != "path"}
    files = {name: path.relative_to(folder).as_posix() for name in ("thumbnail", "scene") if (path := fields[name])}
    return {"format": "roadscribe batch row", "version": VERSION, **fields, **files}


def inert(text: str) -> str:
    """One line that no spreadsheet takes for a formula."""
    return FORMULA_START.sub(r"\1'", re.sub(r"[\s\x00-\x1f]+", " ", text))


def _csv(records: list[dict[str, Any]]) -> str:
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(COLUMNS)
    table.writerows([_cell(record[column]) for column in COLUMNS] for record in records)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else None
    if isinstance(value, tuple):
        value = " ".join(value)
    return inert(value) if isinstance(value, str) else value


def _index(batch: Batch, link_clips: bool) -> str:
    def link(path: Path) -> str:
        try:
            return quote(os.fsencode(Path(os.path.relpath(path, batch.folder)).as_posix()))
        except ValueError:  # On another Windows drive.
            return path.as_uri()

    models = dict.fromkeys(name for row in batch.rows for name in row.models.values())
    return _template().render(batch=batch, link=link, link_clips=link_clips, clock=clock, models=models)


@cache
def _template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(ASSETS / "batch")
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True).get_template(INDEX)
