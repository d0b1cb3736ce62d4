"""`brandpulse models`."""

import json
import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from brandpulse.cli.options import INSTALL_TRAINING, ConfigOption, JsonOption, ModelOption
from brandpulse.inference.errors import BrandpulseError

app = typer.Typer(help="List, import and export models.", no_args_is_help=True)


class Backend(StrEnum):
    PYTHON = "python"
    ONNXRUNTIME = "onnxruntime"


@app.command("list")
def list_models(config: ConfigOption = None, model: ModelOption = None, as_json: JsonOption = False) -> None:
    """Show the bundled models, and which bundle scores each language with the current settings."""
    from rich.console import Console
    from rich.table import Table

    from brandpulse.cli.settings import load_settings
    from brandpulse.inference.catalogue import BUNDLED_FOLDER, listing

    entries = listing(load_settings(config, None, model).model)
    if as_json:
        typer.echo(json.dumps([entry._asdict() for entry in entries], indent=2))
        return
    table = Table("Model", "Language", "Architecture", "Labels", "Size", "In use", box=None, pad_edge=False)
    table.columns[0].overflow = "fold"
    for entry in entries:
        size, in_use = f"{entry.bytes / 1e6:.1f} MB", "yes" if entry.in_use else ""
        table.add_row(entry.model, entry.language, entry.architecture, str(len(entry.labels)), size, in_use)
    Console(markup=False).print(table)
    typer.echo(f"\nModel cards: {BUNDLED_FOLDER / 'MODEL' / 'LANGUAGE' / 'card.md'}")


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The model repository to write.")],
    model: ModelOption = None,
    backend: Annotated[
        Backend, typer.Option(help="python runs on a CPU; onnxruntime on a GPU, in NVIDIA's container.")
    ] = Backend.PYTHON,
    config: ConfigOption = None,
) -> None:
    """Write a Triton model repository. It replaces brandpulse's own models there, and no others."""
    from brandpulse.cli.settings import load_settings
    from brandpulse.inference.triton.repository import write_repository

    names = write_repository(load_settings(config, None, model).model, folder, backend.value)
    # Triton has no login, and listens on every address unless told otherwise.
    loopback = " ".join(f"--{service}-address=127.0.0.1" for service in ("grpc", "http", "metrics"))
    command = f"tritonserver --model-repository={shlex.quote(str(folder.absolute()))} {loopback}"
    typer.echo(f"Wrote {', '.join(names)}. Serve them with: {command}")


@app.command("import")
def import_model(
    source: Annotated[
        str, typer.Argument(help="A Hugging Face sequence classifier: its name or its folder.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The bundle's folder.")],
    language: Annotated[
        str, typer.Option(metavar="CODE", help="The language that it reads, such as fr, or mul for all.")
    ] = "en",
    labels: Annotated[
        str | None,
        typer.Option(
            metavar="A,B,C",
            help="What each of its outputs means, in order, as in negative,neutral,positive.",
            show_default="the model's own names",
        ),
    ] = None,
) -> None:
    """Turn a Hugging Face classifier into a bundle."""
    from brandpulse.inference.language.codes import language_code

    code = language_code(language)
    if code is None:
        raise BrandpulseError(
            f"--language {language}: give a code such as en or fr, or mul for all languages."
        )
    try:
        from brandpulse.training.importing import import_classifier
    except ModuleNotFoundError as error:
        raise BrandpulseError(f"Importing needs {error.name}. {INSTALL_TRAINING}") from None

    import_classifier(source, out, code, labels.lower().replace(",", " ").split() if labels else None)
    typer.echo(f"Wrote {out}, a model for {code}. Use it with: --model {out}")
