"""`brandpulse serve`."""

import gc
import threading
from contextlib import suppress
from typing import Annotated

import typer

from brandpulse.cli.options import BrandOption, ConfigOption


def serve(
    config: ConfigOption = None,
    brand: BrandOption = None,
    host: Annotated[
        str | None,
        typer.Option(
            help="Address to listen on. Beyond loopback it needs a token.", show_default="127.0.0.1"
        ),
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="0 takes any free port.", show_default="8000")
    ] = None,
) -> None:
    """Serve the live page and the API, and send alerts to the webhook."""
    with suppress(KeyboardInterrupt):
        from brandpulse.cli.services import open_store, serving
        from brandpulse.cli.settings import load_settings

        settings = load_settings(config, brand)
        settings.host = host or settings.host
        settings.port = settings.port if port is None else port
        with open_store(settings) as store, serving(settings, store) as url:
            # Sweeping the libraries' objects for garbage would now and then stall an answer.
            gc.freeze()
            typer.echo(f"Serving on {url} (Ctrl-C stops it)", err=True)
            threading.Event().wait()
