"""`brandpulse evaluate`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brandpulse.cli.options import (
    BrandOption,
    ColumnOption,
    ConfigOption,
    EncodingOption,
    JsonOption,
    LabelsOption,
    ModelOption,
)

if TYPE_CHECKING:
    from brandpulse.inference.evaluation import Evaluation

# Small enough for the progress bar to move with a slow model.
BATCH_SIZE = 512


def evaluate(
    files: Annotated[list[Path], typer.Argument(help="Rows with text, label and, optionally, target.")],
    model: ModelOption = None,
    as_json: JsonOption = False,
    config: ConfigOption = None,
    brand: BrandOption = None,
    labels: LabelsOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Measure a model on labelled data. A row's target, where given, is the brand to judge."""
    import numpy as np

    from brandpulse.cli.progress import show_progress
    from brandpulse.cli.services import open_scorer
    from brandpulse.cli.settings import load_settings
    from brandpulse.inference import evaluation
    from brandpulse.inference.sentiment import LABELS
    from brandpulse.stream.formats.labelled import read_examples
    from brandpulse.stream.formats.options import ReadOptions
    from brandpulse.stream.matcher import Matcher
    from brandpulse.stream.scoring import with_tracked_brands

    settings = load_settings(config, brand, model)
    matcher, scorer = Matcher(settings.tracked), open_scorer(settings)
    examples = read_examples(files, ReadOptions.from_flags(column, encoding=encoding, labels=labels))
    probabilities = np.empty((len(examples), len(LABELS)), np.float32)

    def score_in_batches() -> Iterator[int]:
        for start in range(0, len(examples), BATCH_SIZE):
            passages = [example.passage for example in examples[start : start + BATCH_SIZE]]
            end = start + len(passages)
            probabilities[start:end] = scorer.score(with_tracked_brands(passages, matcher)).probabilities
            yield end

    show_progress("Scoring", score_in_batches(), len(examples))
    print_evaluation(evaluation.evaluate([example.label for example in examples], probabilities), as_json)


def print_evaluation(result: "Evaluation", as_json: bool) -> None:
    import msgspec
    from rich.console import Console

    from brandpulse.inference.evaluation import render

    if as_json:
        typer.echo(msgspec.json.format(msgspec.json.encode(result)))
    else:
        Console().print(render(result))
