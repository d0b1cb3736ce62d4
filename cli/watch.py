"""`brandpulse watch`."""

import math
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brandpulse.cli.groups import with_option_groups
from brandpulse.cli.options import BrandOption, ConfigOption, JsonOption, ModelOption

if TYPE_CHECKING:
    from brandpulse.cli.settings import Settings
    from brandpulse.stream.sources.source import Source
    from brandpulse.stream.store.store import Store

app = typer.Typer(help="Follow a live source until Ctrl-C, then print the summary.", no_args_is_help=True)

DAY_SECONDS = 86_400

UrlOption = Annotated[str, typer.Option("--url", metavar="URL", help="The service's address.")]
SilenceOption = Annotated[
    float,
    typer.Option("--silence", min=0.1, max=DAY_SECONDS, help="Reconnect after this many silent seconds."),
]
FromNowOption = Annotated[bool, typer.Option("--from-now", help="Skip what was posted since the last run.")]


@dataclass(frozen=True)
class _Run:
    config: ConfigOption = None
    brand: BrandOption = None
    model: ModelOption = None
    serve: Annotated[bool, typer.Option("--serve", help="Serve the live page too.")] = False
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also append every message to a file to replay.")
    ] = None
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop after this long.")] = None
    as_json: JsonOption = False

    @cached_property
    def settings(self) -> "Settings":
        from brandpulse.cli.settings import load_settings

        return load_settings(self.config, self.brand, self.model)

    def follow(self, open_source: Callable[["Store"], "Source"], *, from_now: bool = False) -> None:
        from brandpulse.cli.progress import show_progress
        from brandpulse.cli.replay import print_summary
        from brandpulse.cli.services import brands_to_show, open_destination, open_store, serving
        from brandpulse.stream.sources.lease import sole_watcher
        from brandpulse.stream.sources.recorder import Recorder
        from brandpulse.stream.sources.watch import Watch

        with open_store(self.settings) as store, ExitStack() as stack:
            source = open_source(store)
            stack.enter_context(sole_watcher(store, source.name))
            destination = stack.enter_context(open_destination(self.settings, store))
            if self.serve:
                url = stack.enter_context(serving(self.settings, store))
                typer.echo(f"The live page is at {url}", err=True)
            watch = Watch(source, destination, store, Recorder(self.record) if self.record else None)
            if from_now:
                watch.skip_backlog()
            with watch.running(), suppress(KeyboardInterrupt):
                typer.echo(f"Watching {source.name}. Press Ctrl-C to stop.", err=True)
                show_progress(
                    "Records read", watch.counts(math.inf if self.seconds is None else self.seconds)
                )
            ledger = destination.ledger()
            if behind := watch.sent - ledger.read:
                typer.echo(f"{behind:,} records are safe in Kafka, waiting for a worker.", err=True)
            print_summary(ledger, brands_to_show(self.settings, store), store, self.as_json)


@app.command()
@with_option_groups
def bluesky(
    *,
    run: _Run,
    from_now: FromNowOption = False,
    url: UrlOption = "wss://jetstream2.us-east.bsky.network/subscribe",
    silence: SilenceOption = 20,
) -> None:
    """Every public post on Bluesky. Needs no key."""
    from brandpulse.stream.sources.bluesky import Bluesky

    run.follow(lambda store: Bluesky(url, silence), from_now=from_now)


@app.command()
@with_option_groups
def mastodon(
    *,
    server: Annotated[str, typer.Option(metavar="HOST", help="The server that your account is on.")],
    hashtag: Annotated[
        list[str] | None,
        typer.Option(metavar="TAG", help="Follow this instead of the public timeline. Repeatable."),
    ] = None,
    run: _Run,
    from_now: FromNowOption = False,
    silence: SilenceOption = 60,
) -> None:
    """A Mastodon server's public timeline, or hashtags. Needs BRANDPULSE_MASTODON_TOKEN."""
    from brandpulse.cli.services import brands_to_track
    from brandpulse.stream.sources.mastodon import Mastodon

    run.follow(
        lambda store: Mastodon(server, hashtag or (), silence, brands_to_track(run.settings), store),
        from_now=from_now,
    )


@app.command()
@with_option_groups
def x(
    *,
    daily_cap: Annotated[int, typer.Option(min=1, help="The most posts to pay for in a UTC day.")] = 1000,
    rule: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TEXT", help="A stream rule in X's syntax, in place of the brands'. Repeatable."
        ),
    ] = None,
    show_rules: Annotated[
        bool, typer.Option("--show-rules", help="Print the rules and send nothing.")
    ] = False,
    run: _Run,
    url: UrlOption = "https://api.x.com",
    silence: SilenceOption = 21,
) -> None:
    """X's filtered stream, which charges for each post. Needs BRANDPULSE_X_TOKEN."""
    from brandpulse.cli.services import brands_to_track
    from brandpulse.stream.sources.x import FilteredStream
    from brandpulse.stream.sources.x_rules import StreamRule, stream_rules

    rules = [StreamRule(value, "own") for value in rule or ()] or stream_rules(brands_to_track(run.settings))
    if show_rules:
        typer.echo("\n".join(f"{each.label}\t{each.value}" for each in rules))
    else:
        run.follow(lambda store: FilteredStream(url, rules, daily_cap, silence))


@app.command()
@with_option_groups
def youtube(
    *,
    video: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="A video's id or link, beside those claimed. Repeatable."),
    ] = None,
    channel: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A channel's UC… id. Repeatable.")
    ] = None,
    daily_quota: Annotated[int, typer.Option(min=1, help="The most quota units to use in a day.")] = 10_000,
    interval: Annotated[
        float, typer.Option(min=1, max=DAY_SECONDS, help="The fewest seconds between polls.")
    ] = 60,
    run: _Run,
    url: UrlOption = "https://www.googleapis.com",
) -> None:
    """Comments under YouTube videos and channels. Needs BRANDPULSE_YOUTUBE_KEY."""
    from brandpulse.stream.sources.youtube import YouTube, feeds

    polled = feeds(video or (), channel or (), run.settings.tracked)
    run.follow(lambda store: YouTube(url, polled, daily_quota, interval))
