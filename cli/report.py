"""`brandpulse report`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brandpulse.cli.options import BrandOption, ConfigOption, JsonOption
from brandpulse.inference.errors import BrandpulseError

if TYPE_CHECKING:
    from brandpulse.dashboards.metrics.insights import Insights
    from brandpulse.dashboards.metrics.selection import Selection

_TIME_HELP = (
    "A day, a month or a time in the configured zone, or a span back from now: 2026-03-01, 2026-03, 7d."
)


def report(
    config: ConfigOption = None,
    brand: BrandOption = None,
    start: Annotated[str | None, typer.Option("--from", metavar="TIME", help=_TIME_HELP)] = None,
    end: Annotated[
        str | None,
        typer.Option("--to", metavar="TIME", help="As --from. A day or a month is included whole."),
    ] = None,
    source: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this source. Repeatable.")
    ] = None,
    language: Annotated[
        list[str] | None, typer.Option(metavar="CODE", help="Only this language. Repeatable.")
    ] = None,
    originals: Annotated[
        bool, typer.Option("--originals", help="Leave out reposts and pasted copies.")
    ] = False,
    as_json: JsonOption = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a page with charts.")] = None,
    xlsx: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a workbook, with the posts.")
    ] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the posts.")] = None,
) -> None:
    """Report on what is stored: all of it, unless narrowed."""
    from brandpulse.cli.services import open_insights, open_store
    from brandpulse.cli.settings import load_settings
    from brandpulse.dashboards.metrics.document import report_document
    from brandpulse.dashboards.metrics.selection import Selection
    from brandpulse.dashboards.metrics.times import parse_time

    settings = load_settings(config, brand)
    selection = Selection(
        None if start is None else parse_time(start, settings.timezone, "--from"),
        None if end is None else parse_time(end, settings.timezone, "--to", end=True),
        sources=tuple(source or ()),
        languages=tuple(language or ()),
        kinds=("original",) if originals else (),
    )
    files = {kind: path for kind, path in {"html": html, "xlsx": xlsx, "csv": csv}.items() if path}
    if len({path.resolve() for path in files.values()}) < len(files):
        raise BrandpulseError(f"give --{' and --'.join(files)} a file each: one would overwrite another")
    with open_store(settings) as store:
        insights = open_insights(settings, store)
        if as_json:
            typer.echo(json.dumps(report_document(insights, selection), ensure_ascii=False, indent=2))
        if files or not as_json:
            _present(insights, selection, files)


def _present(insights: "Insights", selection: "Selection", files: dict[str, Path]) -> None:
    from rich.console import Console

    from brandpulse.dashboards.reports.content import Report
    from brandpulse.dashboards.reports.formats import WRITERS
    from brandpulse.dashboards.reports.summary import terminal_report

    content = Report(insights, selection)
    for kind, path in files.items():
        WRITERS[kind](content, path)
        typer.echo(f"Wrote {path}. {content.scope}", err=True)
    if not files:
        Console().print(terminal_report(content))
    if not insights.status().mentions:
        if others := [brand.id for brand in insights.store.brands() if brand.id not in content.names]:
            typer.echo(f"The store has other brands: {', '.join(others)}.", err=True)
        typer.echo("Bring posts in with `brandpulse replay` or `brandpulse watch`.", err=True)
