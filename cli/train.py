"""`brandpulse train`: labelled files in, a model bundle out."""

import logging
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from brandpulse.cli.options import INSTALL_TRAINING, ColumnOption, EncodingOption, JsonOption, LabelsOption
from brandpulse.inference.errors import BrandpulseError

TRAINING_LIBRARIES = ("torch", "onnx", "scipy", "transformers")

log = logging.getLogger(__name__)


class Architecture(StrEnum):
    DNN_MHAT = "dnn-mhat"
    ACL_SA = "acl-sa"
    SE_TRANSFORMER = "se-transformer"


def train(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Rows with text and label.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the bundle.")],
    arch: Annotated[Architecture | None, typer.Option(help="Train a new model of this architecture.")] = None,
    start: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="MODEL", help="Fine-tune a bundled model or a bundle.", show_default="fast"
        ),
    ] = None,
    glove: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            exists=True,
            dir_okay=False,
            help="With --arch: GloVe or fastText vectors, as text.",
        ),
    ] = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="The rows' language.", show_default="the commonest")
    ] = None,
    balance: Annotated[
        bool, typer.Option("--balance", help="Let a rare label weigh as much as a common one.")
    ] = False,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32, help="Decides the split, the first weights and the order.")
    ] = 0,
    epochs: Annotated[int | None, typer.Option(min=1, help="The most passes over the rows.")] = None,
    batch_size: Annotated[int | None, typer.Option(min=1, help="Rows in a step.")] = None,
    learning_rate: Annotated[float | None, typer.Option(min=1e-9, max=1, help="The peak rate.")] = None,
    labels: LabelsOption = None,
    columns: ColumnOption = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train or fine-tune a model on your labelled posts. Run it again to resume after an interruption."""
    if arch and start:
        raise BrandpulseError("Give --arch to train a new model or --from to fine-tune one, not both.")
    if glove and not arch:
        raise BrandpulseError(
            "--glove is for a new model, so give --arch too. A fine-tuned one keeps its vectors."
        )
    if missing := [name for name in TRAINING_LIBRARIES if not find_spec(name)]:
        raise BrandpulseError(f"Training needs {', '.join(missing)}. {INSTALL_TRAINING}")

    from brandpulse.cli.evaluate import print_evaluation
    from brandpulse.inference.catalogue import DEFAULT_MODEL
    from brandpulse.stream.formats.labelled import read_examples
    from brandpulse.stream.formats.options import ReadOptions
    from brandpulse.training.selection import prepare_split

    examples = read_examples(files, ReadOptions.from_flags(columns, encoding=encoding, labels=labels))
    rows = prepare_split(examples, language, seed)

    # Only now, so that a fault in the rows is reported without the wait for torch.
    from brandpulse.training.paper_models import PAPER_MODELS
    from brandpulse.training.train import TrainingOptions, train_bundle

    options = TrainingOptions(
        PAPER_MODELS[arch] if arch else None,
        start or DEFAULT_MODEL,
        glove,
        balance,
        seed,
        epochs,
        batch_size,
        learning_rate,
    )
    source = f"Its rows came from {', '.join(f'`{file.name}`' for file in files)}."
    try:
        result = train_bundle(rows, source, out, options)
    except KeyboardInterrupt:
        log.warning("Interrupted. The same command resumes from the last checkpoint.")
        raise
    log.info(f"Wrote the model and its card to {out}. Use it with --model {out}. On the validation rows:")
    print_evaluation(result, as_json)
