"""`brandpulse demo`."""

import sys
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from brandpulse.cli.options import ModelOption
from brandpulse.inference.errors import BrandpulseError

if TYPE_CHECKING:
    from brandpulse.cli.settings import Settings
    from brandpulse.dashboards.metrics.insights import Insights
    from brandpulse.stream.demo.story import Story


def demo(
    model: ModelOption = None,
    serve: Annotated[
        bool | None, typer.Option(help="Serve the live page, until Ctrl-C.", show_default="in a terminal")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="The page's port.", show_default="8000, or any free one"),
    ] = None,
) -> None:
    """Play an invented story through the real pipeline, and serve the live page. Your data is not touched."""
    from rich.console import Console

    from brandpulse.cli.progress import show_progress
    from brandpulse.cli.services import open_destination, open_store
    from brandpulse.dashboards.metrics.insights import Insights
    from brandpulse.dashboards.metrics.selection import Selection
    from brandpulse.dashboards.reports.content import Report
    from brandpulse.dashboards.reports.summary import terminal_report
    from brandpulse.stream.demo.playback import play_live
    from brandpulse.stream.demo.story import ZONE, Story
    from brandpulse.stream.formats.batches import full_batches
    from brandpulse.stream.replay import replay

    story = Story(datetime.now(ZONE).date())
    with ExitStack() as stack:
        settings = _settings(story, Path(stack.enter_context(TemporaryDirectory(prefix="brandpulse-demo-"))))
        settings.model = model or settings.model
        store = stack.enter_context(open_store(settings))
        destination = stack.enter_context(open_destination(settings, store))
        sent = replay(full_batches(story.history), destination)
        show_progress("Scoring four weeks of posts", sent, len(story.history))
        insights = Insights(store, settings.tracked, ZONE, settings.campaigns, synthetic=True)
        typer.echo("Synthetic demo: every brand, person and post is invented. The labels are the model's.")
        Console().print(terminal_report(Report(insights, Selection())))
        if sys.stdout.isatty() if serve is None else serve:
            url = _serve(stack, settings, insights, port)
            with suppress(KeyboardInterrupt):
                typer.secho(f"\nThe live page is at {url}", bold=True, err=True)
                typer.echo("Press Ctrl-C to stop.", err=True)
                play_live(story, destination)


def _settings(story: "Story", data_dir: Path) -> "Settings":
    """Built without reading any file or variable, so no store, broker or webhook of the user's is reached."""
    from brandpulse.cli.settings import BrandSettings, Settings
    from brandpulse.dashboards.demo import demo_campaigns
    from brandpulse.stream.demo.cast import COMPANIES

    brands = {company.brand.id: BrandSettings(name=company.brand.name) for company in COMPANIES}
    return Settings.model_construct(data_dir=data_dir, brands=brands, campaigns=demo_campaigns(story))


def _serve(stack: ExitStack, settings: "Settings", insights: "Insights", port: int | None) -> str:
    from brandpulse.dashboards.api.server import run_server

    if port is None:
        with suppress(BrandpulseError):
            return stack.enter_context(run_server(insights, settings.host, settings.port))
    return stack.enter_context(run_server(insights, settings.host, port or 0))
