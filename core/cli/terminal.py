"""Progress goes to standard error, and results alone to standard output."""

import json
import sys
from typing import Any

from roadscribe.core.progress import Progress, Work, finish


def with_progress[T](work: Work[T]) -> T:
    """One bar on a terminal; a line for each stage in a log."""
    from tqdm import tqdm

    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(total=1.0, bar_format=layout, leave=False, disable=None) as bar:
        last_line = ""

        def show(progress: Progress) -> None:
            nonlocal last_line
            if not bar.disable:
                bar.n = min(progress.fraction, 1.0)
                bar.set_description_str(progress.stage)
            elif progress.stage != last_line:
                print(last_line := progress.stage, file=sys.stderr)

        return finish(work, show)


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=2, default=str))


def print_table(columns: dict[str, dict[str, str]]) -> None:
    """A Markdown table with a column for each system and a row for each figure."""
    rows = [["", *columns], ["---"] * (len(columns) + 1)]
    names = dict.fromkeys(name for figures in columns.values() for name in figures)
    rows += [[name, *(figures.get(name, "") for figures in columns.values())] for name in names]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    for row in rows:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) + " |")


def print_figures(columns: dict[str, dict[str, Any]], as_json: bool) -> None:
    if as_json:
        print_json(columns)
    else:
        print_table(
            {system: {name: str(value) for name, value in figures.items()} for system, figures in columns.items()}
        )
