"""`brandpulse replay`."""

import json
import math
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brandpulse.cli.groups import ReadFlags, with_option_groups
from brandpulse.cli.options import BrandOption, ConfigOption, JsonOption, ModelOption
from brandpulse.inference.errors import BrandpulseError

if TYPE_CHECKING:
    from brandpulse.stream.brands import Brand
    from brandpulse.stream.ledger import Ledger
    from brandpulse.stream.store.store import Store

STALL_SECONDS = 30


@with_option_groups
def replay(
    files: Annotated[list[Path], typer.Argument(help="Recordings or folders of them. - is standard input.")],
    config: ConfigOption = None,
    brand: BrandOption = None,
    model: ModelOption = None,
    speed: Annotated[
        str, typer.Option(metavar="max|N", help="Keep the recording's own pace, N times faster.")
    ] = "max",
    serve: Annotated[bool, typer.Option("--serve", help="Serve the live page, until Ctrl-C.")] = False,
    wait: Annotated[
        bool | None,
        typer.Option(
            help="With Kafka: wait for the workers however long they take, or not at all.",
            show_default=f"wait until they stall for {STALL_SECONDS} s",
        ),
    ] = None,
    as_json: JsonOption = False,
    *,
    reading: ReadFlags,
) -> None:
    """Replay recordings through the pipeline, and print the summary."""
    from brandpulse.cli.progress import show_progress
    from brandpulse.cli.services import brands_to_show, open_destination, open_store, serving
    from brandpulse.cli.settings import load_settings
    from brandpulse.stream import replay as replaying
    from brandpulse.stream.formats.files import read_batches

    pace = _parse_speed(speed)
    settings = load_settings(config, brand, model)
    unreadable: list[BrandpulseError] = []
    batches = replaying.deferring_failure(read_batches(files, reading.options(settings)), unreadable)
    with open_store(settings) as store, ExitStack() as server:
        with open_destination(settings, store) as destination:
            if serve:
                url = server.enter_context(serving(settings, store))
                typer.echo(f"The live page is at {url}", err=True)
            sent = show_progress("Replaying", replaying.replay(batches, destination, pace))
            if wait is False and settings.kafka:
                typer.echo(f"{sent:,} records are in Kafka. The summary shows those done so far.", err=True)
            else:
                taken = replaying.catch_up(destination, sent, None if wait else STALL_SECONDS)
                show_progress("Waiting for the workers", taken, sent)
            ledger = destination.ledger()
        if sent or not unreadable:
            print_summary(ledger, brands_to_show(settings, store), store, as_json)
        if unreadable:
            raise unreadable[0]
        if serve:
            typer.echo(f"Still serving {url}. Press Ctrl-C to stop.", err=True)
            with suppress(KeyboardInterrupt):
                threading.Event().wait()


def _parse_speed(text: str) -> float | None:
    if text.lower() == "max":
        return None
    with suppress(ValueError):
        if 0 < (speed := float(text.removesuffix("x"))) < math.inf:
            return speed
    raise typer.BadParameter(f"{text!r} is neither max nor a number above 0", param_hint="--speed")


def print_summary(ledger: "Ledger", brands: list["Brand"], store: "Store", as_json: bool) -> None:
    from rich.console import Console

    from brandpulse.dashboards.metrics.summary import summarise
    from brandpulse.dashboards.reports.terminal import brand_table

    summaries = {brand.id: summarise(store.totals(brand.id)) for brand in brands}
    if as_json:
        typer.echo(
            json.dumps({"ledger": ledger.balance(), "brands": summaries}, ensure_ascii=False, indent=2)
        )
    else:
        Console().print(brand_table(brands, summaries))
        typer.echo(ledger)
    for remark in ledger.remarks():
        typer.echo(remark, err=as_json)
