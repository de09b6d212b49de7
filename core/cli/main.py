"""The command's entry point. Commands import the library only when they run, so that --help is instant."""

import io
import logging
import sys

import typer

from roadscribe.core.cli import batch, bench, clips, diffvc, doctor, export, identity, research
from roadscribe.core.errors import RoadscribeError

app = typer.Typer(
    help="True captions for road clips, in the voice you ask for.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    clips.serve,
    clips.caption,
    clips.analyze,
    identity.ask,
    clips.overlay,
    export.export,
    export.rewrite,
    batch.batch,
    bench.bench,
    doctor.doctor,
):
    app.command()(command)
research.train.command("diffvc")(diffvc.train_diffvc)
research.evaluate.command("captions")(diffvc.evaluate_captions)
app.add_typer(research.dataset, name="dataset")
app.add_typer(research.train, name="train")
app.add_typer(research.evaluate, name="evaluate")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Captions hold emoji, which a Windows pipe's code page lacks.
    log = logging.getLogger("roadscribe")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app()
    except RoadscribeError as error:
        sys.exit(str(error))
    except ImportError as error:
        if not (advice := doctor.missing_system_library(error)):
            raise
        sys.exit(advice)
