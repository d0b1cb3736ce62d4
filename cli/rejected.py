"""`brandpulse rejected`."""

from pathlib import Path
from typing import Annotated

import typer

from brandpulse.cli.options import BrandOption, ConfigOption, JsonOption, ModelOption

SHOWN_CHARACTERS = 200
SHOWN_FAULTS = 10

app = typer.Typer(help="List the records that could not be read, and send them again.", no_args_is_help=True)


@app.command("list")
def list_(config: ConfigOption = None, brand: BrandOption = None, as_json: JsonOption = False) -> None:
    """Show each rejected record with its position and reason. --json gives whole records, one a line."""
    import msgspec

    from brandpulse.cli.services import open_store
    from brandpulse.cli.settings import load_settings
    from brandpulse.stream.resending import Entry

    with open_store(load_settings(config, brand)) as store:
        for entry in map(Entry.of, store.rejections):
            if as_json:
                typer.echo(msgspec.json.encode(entry))
            else:
                typer.echo(_printable(f"{entry.position}: {entry.reason}"))
                typer.echo(f"    {_printable(entry.raw[:SHOWN_CHARACTERS])}")
        typer.echo(f"{len(store.rejections):,} rejected", err=True)


@app.command()
def resend(
    file: Annotated[
        Path | None,
        typer.Argument(help="Lines of `list --json` with `raw` mended.", show_default="all, unchanged"),
    ] = None,
    config: ConfigOption = None,
    brand: BrandOption = None,
    model: ModelOption = None,
) -> None:
    """Send rejected records through the pipeline again. Those that are still unreadable stay listed."""
    from brandpulse.cli.progress import show_progress
    from brandpulse.cli.replay import STALL_SECONDS
    from brandpulse.cli.services import brands_to_show, open_destination, open_store
    from brandpulse.cli.settings import load_settings
    from brandpulse.stream import resending
    from brandpulse.stream.replay import catch_up

    settings = load_settings(config, brand, model)
    mended = resending.read_entries(file) if file else None
    with open_store(settings) as store:
        settings.tracked = brands_to_show(settings, store)
        with open_destination(settings, store) as destination:
            attempts = resending.attempts(store.rejections, mended)
            outcome = resending.resend(attempts, store.rejections, destination, settings.timezone)
            sent, unreadable = outcome.items_sent, outcome.unreadable
            show_progress("Waiting for the workers", catch_up(destination, sent, STALL_SECONDS), sent)
            ledger = destination.ledger()
    for position, reason in unreadable[:SHOWN_FAULTS]:
        typer.echo(_printable(f"{position} still cannot be read: {reason}"), err=True)
    if mended and (gone := len(mended) - outcome.records_sent - len(unreadable)):
        typer.echo(f"Lines skipped, because their records are no longer listed: {gone:,}", err=True)
    ledger.rejected += len(unreadable)
    typer.echo(ledger)


@app.command()
def clear(config: ConfigOption = None, brand: BrandOption = None) -> None:
    """Remove every rejected record."""
    from brandpulse.cli.services import open_store
    from brandpulse.cli.settings import load_settings

    with open_store(load_settings(config, brand)) as store:
        count = len(store.rejections)
        store.rejections.remove(store.rejections)
    typer.echo(f"{count:,} removed", err=True)


def _printable(text: str) -> str:
    """A record's control characters must not reach the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
