"""Rebuilds a language's `fast` and `accurate` from a data folder."""

from enum import StrEnum
from pathlib import Path
from random import Random
from typing import Annotated

import torch
import typer

from brandpulse.training.recipe import on_cpu, on_gpu
from brandpulse.training.recipe.cards import write_card
from brandpulse.training.recipe.corpus import read_corpus
from brandpulse.training.recipe.plans import PLANS


class Language(StrEnum):
    EN = "en"
    VI = "vi"


def main(
    data: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The public data sets.")],
    out: Annotated[Path, typer.Argument(help="The bundles go to OUT/fast and OUT/accurate.")],
    language: Language,
    large_teacher: Annotated[
        bool, typer.Option("--large-teacher", help="Distil both from a large model. This needs a GPU.")
    ] = False,
) -> None:
    plan = PLANS[language]
    torch.manual_seed(0)
    route = on_gpu if large_teacher else on_cpu
    for bundle in route.bundles(plan, read_corpus(data, plan.language, Random(0)), data, out):
        write_card(bundle, data, route.account(plan, bundle.manifest.architecture))


if __name__ == "__main__":
    typer.run(main)
