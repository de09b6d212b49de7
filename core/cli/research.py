"""The commands that build data, train and measure."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from roadscribe.core.cli import options as opt
from roadscribe.core.cli.terminal import print_figures, print_json, with_progress

dataset = Typer(help="Build training data.", no_args_is_help=True)
train = Typer(help="Train the shipped weights, or your own.", no_args_is_help=True)
evaluate = Typer(help="Measure the product.", no_args_is_help=True)

Folder = Annotated[Path, Argument(exists=True, file_okay=False)]
Records = Annotated[Path | None, Option(exists=True, help="A .jsonl file or a folder of them; by default, our corpus.")]
Judge = Annotated[str, Option(help="An entailment model, or the model's name on the server at ROADSCRIBE_JUDGE_URL.")]
DEFAULT_JUDGE = "facebook/bart-large-mnli"


class Part(StrEnum):
    ALL = "all"
    TUNE = "tune"
    REPORT = "report"


@dataset.command("tones")
def dataset_tones(
    posts: Annotated[Path, Argument(help="JSON or JSON Lines, each item with `summary`, `caption` and maybe `clip`.")],
    out: Annotated[Path, Option("--out", "-o", help="A .jsonl file; a rerun goes on where it stopped.")],
    neighbours: Annotated[int, Option(min=1, help="How many similar events to take tones from.")] = 8,
    keep: Annotated[int, Option(min=1, help="How many of the least alike tones to write in.")] = 3,
    seed: opt.Seed = 0,
) -> None:
    """RoadTones' pipeline: caption each event in the most different tones of its neighbours."""
    from roadscribe.core.training.tone_dataset import build_tone_dataset

    print(f"{with_progress(build_tone_dataset(posts, out, neighbours, keep, seed))} records added to {out}")


@train.command("tone")
def train_tone(
    out: Annotated[Path, Option("--out", "-o", help="The adapter's folder; a rerun resumes there.")] = Path(
        "runs/tone"
    ),
    records: Records = None,
    model: Annotated[str | None, Option(help="The base model; by default, ROADSCRIBE_MODEL.")] = None,
    start: Annotated[Path | None, Option(exists=True, file_okay=False, help="An adapter to go on training.")] = None,
    epochs: Annotated[float, Option(min=0.001)] = 2.0,
    learning_rate: Annotated[float, Option(min=0)] = 5e-4,
    first_layer: Annotated[int, Option(min=0, help="Layers below this get no adapter, which trains faster.")] = 8,
    seed: opt.Seed = 0,
) -> None:
    """Train a tone adapter. Records with clips train the video-conditioned chain of thought."""
    from roadscribe.core.settings import load_settings
    from roadscribe.core.tone.corpus import CORPUS
    from roadscribe.core.training import tone
    from roadscribe.core.training.loop import Recipe

    recipe = Recipe(first_layer=first_layer, learning_rate=learning_rate, epochs=epochs, seed=seed)
    training = tone.train_tone(records or CORPUS, model or load_settings().model, recipe, out, start)
    print_json(asdict(with_progress(training)))


@train.command("extractor")
def train_extractor(
    out: Annotated[Path, Option("--out", "-o")] = Path("extractor.npz"), records: Records = None
) -> None:
    """Fit the tone extractor, and measure it on the test sheets."""
    from roadscribe.core.evaluation.extractor import evaluate_extractor
    from roadscribe.core.tone.corpus import CORPUS
    from roadscribe.core.training import extractor

    print_json(evaluate_extractor(extractor.train_extractor(records or CORPUS, out), records or CORPUS))


@evaluate.command("events")
def evaluate_events(
    folder: Folder,
    part: Annotated[Part, Option(help="`report` is the clips that were kept back from tuning.")] = Part.ALL,
    stock: Annotated[bool, Option(help="Also ask the vision model alone, on 8 uniform frames.")] = True,
    as_json: opt.Json = False,
) -> None:
    """Score the first event on labelled clips, beside the stock model and trivial guesses."""
    from roadscribe.core.api import models
    from roadscribe.core.evaluation import events

    print_figures(with_progress(events.evaluate_events(folder, part.value, models(), with_stock=stock)), as_json)


@evaluate.command("tracking")
def evaluate_tracking(folder: Folder) -> None:
    """Score tracks against MOT-format ground truth (NAME.mp4 beside NAME.txt)."""
    from roadscribe.core.api import models
    from roadscribe.core.evaluation import tracking

    print_json(with_progress(tracking.evaluate_tracking(folder, models().detector)))


@evaluate.command("blur")
def evaluate_blur(folder: Folder, as_json: opt.Json = False) -> None:
    """Score privacy blur against MOT-format ground truth (NAME.mp4 beside NAME.txt)."""
    from roadscribe.core.api import models
    from roadscribe.core.evaluation import blur

    print_figures(with_progress(blur.evaluate_blur(folder, models().detector, models().face_finder)), as_json)


@evaluate.command("tone")
def evaluate_tone(
    out: Annotated[Path, Option("--out", "-o", help="Where the captions go; a rerun reuses them.")] = Path(
        "runs/tone-eval"
    ),
    ladders: Annotated[int, Option(min=1, help="Each is four captions.")] = 40,
    pairs: Annotated[int, Option(min=1, help="Informativeness pairs, of two captions each.")] = 25,
    judge: Judge = DEFAULT_JUDGE,
    seed: opt.Seed = 0,
    as_json: opt.Json = False,
) -> None:
    """RoadTones-Eval on the corpus's test sheets, beside prompt-only writing."""
    from roadscribe.core.api import models
    from roadscribe.core.evaluation import tone
    from roadscribe.core.evaluation.tone_cases import make_cases

    print_figures(with_progress(tone.evaluate_tone(make_cases(ladders, pairs, seed), judge, models(), out)), as_json)


@evaluate.command("judge")
def evaluate_judge(
    pairs: Annotated[Path, Argument(help="A JSON list of {attribute, weaker, stronger}.")], judge: Judge = DEFAULT_JUDGE
) -> None:
    """Check that the judge, and the extractor, can tell a weaker caption from a stronger one."""
    from roadscribe.core.evaluation.judge_check import check_judge
    from roadscribe.core.evaluation.judges import load_judge
    from roadscribe.core.settings import load_settings

    print_figures(with_progress(check_judge(pairs, load_judge(judge, load_settings()))), as_json=False)
