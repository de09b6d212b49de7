"""`ask`, and the research commands about who did what."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import roadscribe as rs
from roadscribe.core.cli import options as opt
from roadscribe.core.cli.clips import _edited, _scene
from roadscribe.core.cli.research import Folder, Part, dataset, evaluate, train
from roadscribe.core.cli.terminal import print_figures, print_json, with_progress

# The paper's best strategy.
TRAINING_GROUNDING = "fvb+ftc"


def ask(
    source: opt.Source,
    questions: Annotated[list[str], Argument(metavar="QUESTION...", help='Such as "Who wears a helmet?".')],
    method: Annotated[str | None, Option(help="scoring or prompt; by default, the one that suits the model.")] = None,
    names: opt.Names = None,
    people: opt.People = None,
    notes: opt.Notes = None,
    grounding: opt.Grounding = None,
    detector: opt.Detector = None,
    start: opt.Start = 0.0,
    end: opt.End = None,
    as_json: opt.Json = False,
) -> None:
    """Answer questions about a clip. "Who" gets a name that you gave, UNIDENTIFIED or NOBODY."""
    from roadscribe.core.asking.ask import checked_question

    questions, named = [checked_question(question, method) for question in questions], opt.names(names)
    scene = _edited(_scene(source, start, end, grounding, detector, people), named, notes)
    answers = []
    for question in questions:
        answers.append(answer := with_progress(rs.asking(scene, question, method)))
        if not as_json:
            print(answer.text, flush=True)
            if answer.actor and answer.time is not None:
                where = f"{answer.actor.id}, best seen at {rs.clock(answer.time)}"
                print(f"{where} (confidence {answer.confidence:.2f})", file=sys.stderr)
    if as_json:
        print_json(answers[0].to_dict() if len(answers) == 1 else [answer.to_dict() for answer in answers])


@dataset.command("identity")
def dataset_identity(
    sources: Annotated[list[Path], Argument(metavar="CLIP...", help="Videos, folders of them, or saved scenes.")],
    out: Annotated[Path, Option("--out", "-o", help="A folder of shots; a rerun goes on where it stopped.")],
    people: opt.People = None,
    grounding: Annotated[str, Option(help="How the model is shown who is where.")] = TRAINING_GROUNDING,
    questions: Annotated[int, Option(min=0, help="The most to write for a shot.")] = 4,
) -> None:
    """BAC's pipeline: shots of 8 frames with their known people, a caption and questions, in the authors' format."""
    from roadscribe.core.training.identity_dataset import build_identity_dataset

    building = build_identity_dataset(sources, people, out, rs.grounding_named(grounding), questions)
    print(f"{with_progress(building)} shots added to {out}")


@train.command("identity")
def train_identity(
    shots: Folder,
    out: Annotated[Path, Option("--out", "-o", help="The adapter's folder; a rerun resumes there.")] = Path(
        "runs/identity"
    ),
    model: Annotated[str | None, Option(help="The base model; by default, ROADSCRIBE_MODEL.")] = None,
    grounding: Annotated[str, Option(help="How the model is shown who is where.")] = TRAINING_GROUNDING,
    epochs: Annotated[float, Option(min=0.001)] = 1.0,
    learning_rate: Annotated[float, Option(min=0)] = 5e-5,
    batch: Annotated[int, Option(min=1, help="Shots an update, over all processes.")] = 8,
    seed: opt.Seed = 0,
) -> None:
    """Train BAC's adapter on the shots' captions. Load it with ROADSCRIBE_VISION_ADAPTER."""
    from roadscribe.core.training import identity
    from roadscribe.core.training.loop import Recipe

    recipe = Recipe(dropout=0.05, learning_rate=learning_rate, schedule="cosine", epochs=epochs, batch=batch, seed=seed)
    base = model or rs.load_settings().model
    print_json(asdict(with_progress(identity.train_identity(shots, base, rs.grounding_named(grounding), recipe, out))))


@evaluate.command("identity")
def evaluate_identity(
    folder: Annotated[Path, Argument(exists=True, file_okay=False, help="Shots in BAC's format, or our test clips.")],
    part: Annotated[Part, Option(help="Of our test clips: `report` is those kept back from tuning.")] = Part.ALL,
    system: Annotated[
        list[str] | None, Option(help="`scoring`, or a grounding for the prompt; by default, all.")
    ] = None,
    captions: Annotated[bool, Option(help="Also count the names in each system's captions.")] = True,
    answers: Annotated[Path | None, Option(help="Write every answer and caption to this JSON file.")] = None,
    as_json: opt.Json = False,
) -> None:
    """Compare scoring with BAC's prompt under each grounding strategy."""
    from roadscribe.core.evaluation import identity

    evaluating = identity.evaluate_identity(folder, part.value, system, answers, with_captions=captions)
    print_figures(with_progress(evaluating), as_json)


@evaluate.command("faces")
def evaluate_faces(
    folder: Annotated[Path, Argument(exists=True, file_okay=False, help="A folder of photos for each of 40 or more.")],
    seed: opt.Seed = 0,
    as_json: opt.Json = False,
) -> None:
    """Find the face matcher's naming threshold on half of the people, and measure it on the other half."""
    from roadscribe.core.api import models
    from roadscribe.core.evaluation import identity_faces

    measuring = identity_faces.evaluate_faces(folder, models().yunet, models().face_matcher, seed)
    print_figures(with_progress(measuring), as_json)
