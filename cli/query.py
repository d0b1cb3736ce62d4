"""`brandpulse query`."""

import json
from collections import deque
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brandpulse.cli.groups import ReadFlags, with_option_groups
from brandpulse.cli.options import BrandOption, ConfigOption, JsonOption

if TYPE_CHECKING:
    from brandpulse.cli.settings import Settings
    from brandpulse.stream.brands import Brand


@with_option_groups
def query(
    text: Annotated[str, typer.Argument(metavar="QUERY", help="A query, or the id of a tracked brand.")],
    files: Annotated[list[Path], typer.Argument(help="Recordings or folders of them. - is standard input.")],
    limit: Annotated[
        int | None, typer.Option(min=0, help="Posts to show.", show_default="20, or all as JSON")
    ] = None,
    missed: Annotated[bool, typer.Option("--missed", help="Show the posts that do not match.")] = False,
    as_json: JsonOption = False,
    config: ConfigOption = None,
    brand: BrandOption = None,
    *,
    reading: ReadFlags,
) -> None:
    """Try a query on recordings, and show what it matches. Stores nothing."""
    from rich.console import Console

    from brandpulse.cli.settings import load_settings
    from brandpulse.stream.formats.files import read_batches
    from brandpulse.stream.query.trial import Trial, highlighted

    settings = load_settings(config, brand)
    trial = Trial(_brand_to_try(text, settings, brand))
    results = trial.run(read_batches(files, reading.options(settings)))
    chosen = ((post, spans or []) for post, spans in results if (spans is None) == missed)
    console = Console(soft_wrap=True)
    for post, spans in islice(chosen, 20 if limit is None and not as_json else limit):
        if as_json:
            typer.echo(json.dumps({"id": post.id, "text": post.text, "spans": spans}, ensure_ascii=False))
        else:
            console.print(highlighted(post, spans, brackets=not console.is_terminal))
    # The count is of every post, shown or not.
    deque(results, maxlen=0)
    typer.echo(trial.summary(), err=as_json)


def _brand_to_try(text: str, settings: "Settings", names: list[str] | None) -> "Brand":
    from brandpulse.stream.brands import Brand

    for brand in settings.tracked:
        if brand.id == text:
            typer.echo(f"Trying the query of {brand.name}: {brand.query}", err=True)
            return brand
    return Brand("", names[0] if names else "", text)
