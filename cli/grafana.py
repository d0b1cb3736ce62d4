"""`brandpulse grafana`."""

import os
import re
from pathlib import Path
from typing import Annotated

import typer

from brandpulse.cli.options import ConfigOption
from brandpulse.inference.errors import BrandpulseError

app = typer.Typer(help="Build the Grafana dashboards, or install them in a Grafana.", no_args_is_help=True)

_PAGE_HELP = "The live page as a reader's browser reaches it, for links to posts."


def _web_address(url: str | None) -> str | None:
    if url is not None and not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[^\s?#]*)?", url):
        raise typer.BadParameter("give an address such as https://host:3000, with no password or query in it")
    return url


@app.command()
def build(
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write.")] = Path("deploy/grafana"),
    page_url: Annotated[
        str, typer.Option(metavar="URL", callback=_web_address, help=_PAGE_HELP)
    ] = "http://localhost:8000",
) -> None:
    """Write the dashboards and the provisioning files that docker-compose.yml mounts."""
    from brandpulse.dashboards.grafana.build import write_provisioning

    write_provisioning(out, page_url)
    typer.echo(f"Wrote the dashboards and their provisioning to {out}", err=True)


@app.command()
def push(
    url: Annotated[
        str,
        typer.Option(envvar="GRAFANA_URL", metavar="URL", callback=_web_address, help="Grafana's address."),
    ],
    api_url: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            callback=_web_address,
            help="`brandpulse serve` as Grafana reaches it.",
            show_default="this machine",
        ),
    ] = None,
    page_url: Annotated[
        str | None,
        typer.Option(metavar="URL", callback=_web_address, help=_PAGE_HELP, show_default="--api-url"),
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Install or update the dashboards, with a service account's token from GRAFANA_TOKEN."""
    from brandpulse.cli.settings import load_settings
    from brandpulse.dashboards.grafana import push as pushing
    from brandpulse.dashboards.grafana.build import FOLDER, api_data_source, dashboards

    if not (key := os.environ.get("GRAFANA_TOKEN", "").strip()):
        raise BrandpulseError(
            "set GRAFANA_TOKEN to the token of a Grafana service account with the Admin role"
        )
    settings = load_settings(config)
    api_url = api_url or f"http://127.0.0.1:{settings.port}"
    data_source = api_data_source(api_url, settings.bearer_token)
    boards = dashboards(page_url or api_url, str(settings.timezone))
    pushing.push(url, key, data_source, boards)
    typer.echo(
        f"{len(boards)} dashboards are at {url.rstrip('/')}/dashboards/f/{FOLDER}. They read from {api_url}."
    )
