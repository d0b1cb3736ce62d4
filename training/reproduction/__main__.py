import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from brandpulse.inference.errors import BrandpulseError
from brandpulse.training.reproduction.comparison import run_all
from brandpulse.training.reproduction.experiments import EXPERIMENTS
from brandpulse.training.reproduction.tables import comparison
from brandpulse.training.reproduction.workspace import Workspace


def main(
    data_folder: Path,
    out: Annotated[Path, typer.Option(help="Keeps finished runs. Give it again to resume.")] = Path(
        "build/reproduction"
    ),
    glove: Annotated[
        Path | None, typer.Option(help="Word vectors.", show_default="the file in DATA_FOLDER/glove")
    ] = None,
    only: Annotated[
        str, typer.Option(help='Only the rows whose name holds this, as in "acl-sa Airline".')
    ] = "",
    all_runs: Annotated[
        bool,
        typer.Option("--all-runs", help="Every fold, or six seeds. This takes about five times as long."),
    ] = False,
    runs: Annotated[
        int | None, typer.Option(min=1, help="This many folds or seeds for each row, if it has so many.")
    ] = None,
    processes: Annotated[int, typer.Option(min=1)] = os.cpu_count() or 1,
) -> None:
    """Compare the three architectures with their papers and with baselines, and print the tables."""
    experiments = [each for each in EXPERIMENTS if only.casefold() in each.name.casefold()]
    if not experiments:
        raise typer.BadParameter(f"No row's name holds {only!r}.", param_hint="--only")
    if all_runs or runs:
        experiments = [each.with_runs(runs) for each in experiments]
    glove = glove or min(data_folder.glob("glove/*"), default=None)
    if not glove:
        raise typer.BadParameter(f"{data_folder} has no glove folder. Name a file.", param_hint="--glove")
    os.environ["OMP_NUM_THREADS"] = "1"  # for the processes that run side by side
    run_all(experiments, data_folder, glove, Workspace(out), processes)
    print(comparison(Workspace(out), experiments))


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X", level=logging.INFO)
    try:
        typer.run(main)
    except BrandpulseError as error:
        sys.exit(f"Error: {error}")
