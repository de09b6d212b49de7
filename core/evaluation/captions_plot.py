"""The plot of caption quality against denoising steps."""

import io
from pathlib import Path

from matplotlib.figure import Figure

from roadscribe.core.documents import write_file
from roadscribe.core.errors import RoadscribeError


def plot_steps(
    curve: dict[int, tuple[float, float]], shipped: int, others: dict[str, float], data: str, path: Path
) -> None:
    """`curve` holds CIDEr, and the percentage of captions with a repeated word, for each step count."""
    figure = Figure(figsize=(9, 3.4), dpi=110, layout="constrained")
    quality, repeats = figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2)
    for column, (axes, title) in enumerate(
        [(quality, f"CIDEr on {data}"), (repeats, "Captions that repeat a word, %")]
    ):
        axes.plot(list(curve), [point[column] for point in curve.values()], "o-", label="DiffVC")
        axes.plot(shipped, curve[shipped][column], "ko", fillstyle="none", markersize=12, label="its setting")
        axes.set(title=title, xlabel="DDIM steps", xscale="log")
        axes.set_xticks(list(curve), list(map(str, curve)))
        axes.minorticks_off()
    for number, (name, score) in enumerate(others.items(), 1):
        quality.axhline(score, color=f"C{number}", linestyle="--", label=name)
    quality.set_ylim(bottom=0)
    repeats.set_ylim(bottom=0)
    figure.legend(*quality.get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(picture := io.BytesIO(), format=path.suffix[1:].lower())
    write_file(picture.getvalue(), path, RoadscribeError)
