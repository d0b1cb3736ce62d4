"""Options that several commands share. Every command loads this, so it imports nothing slow."""

from pathlib import Path
from typing import Annotated

import typer

INSTALL_TRAINING = "In brandpulse's checkout, run: pip install '.[train]'"

ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="Settings file.", show_default="brandpulse.toml"),
]
BrandOption = Annotated[
    list[str] | None,
    typer.Option("--brand", metavar="NAME", help="Track a name as a word, @handle or #hashtag. Repeatable."),
]
ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model", metavar="MODEL", help="A bundled model or a bundle's folder.", show_default="fast"
    ),
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="FIELD=NAME", help="The column that holds a field, as in text=Body."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
SourceOption = Annotated[
    str | None,
    typer.Option("--source", metavar="NAME", help="Where plain rows came from. Ids are unique within it."),
]
DatesOption = Annotated[
    str | None,
    typer.Option("--dates", metavar="day-first|month-first", help="How to read a date such as 01/02/2026."),
]
EncodingOption = Annotated[
    str | None, typer.Option("--encoding", metavar="NAME", help="The files' text encoding, such as cp1258.")
]
LabelsOption = Annotated[
    str | None,
    typer.Option(
        "--labels", metavar="VALUE=LABEL,...", help="What labels mean, as in 0=negative,1=positive."
    ),
]
