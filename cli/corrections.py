"""`brandpulse corrections`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from brandpulse.cli.options import BrandOption, ConfigOption
from brandpulse.inference.errors import BrandpulseError

app = typer.Typer(no_args_is_help=True, help="Fix a label, mark spam, and export the fixes for training.")

SourceOption = Annotated[str | None, typer.Option(help="The network, if several have that id or author.")]


@app.command()
def label(
    post: Annotated[str, typer.Argument(help="The post's id, or its key from the API.")],
    label: Annotated[
        Literal["negative", "neutral", "positive", "model"],
        typer.Argument(case_sensitive=False, help="The right label. `model` undoes a correction."),
    ],
    brand: Annotated[str | None, typer.Option(help="The brand, if the post mentions several.")] = None,
    source: SourceOption = None,
    config: ConfigOption = None,
) -> None:
    """Set what a post feels about a brand. Every figure follows."""
    from brandpulse.cli.services import open_store
    from brandpulse.cli.settings import load_settings
    from brandpulse.dashboards.metrics.corrections import brand_to_correct, find_post
    from brandpulse.stream.amendments import correct_label

    with open_store(load_settings(config)) as store:
        key, mentioned = find_post(store, post, source)
        brand_id = brand_to_correct(mentioned, brand)
        correct_label(store, key, brand_id, None if label == "model" else label)
    typer.echo(f"Post {post} now has the {label} label for {brand_id}.", err=True)


@app.command()
def spam(
    post: Annotated[str | None, typer.Argument(help="The post's id or key.")] = None,
    author: Annotated[str | None, typer.Option(help="Mark this author's posts, later ones too.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Count them again.")] = False,
    source: SourceOption = None,
    config: ConfigOption = None,
) -> None:
    """Leave a post, or everything by an author, out of every figure."""
    from brandpulse.cli.services import open_store
    from brandpulse.cli.settings import load_settings
    from brandpulse.dashboards.metrics.corrections import mark_spam

    if bool(post) == bool(author):
        raise BrandpulseError("give either a post's id or --author NAME")
    with open_store(load_settings(config)) as store:
        count = mark_spam(store, post, author, source, not undo)
    typer.echo(f"{'Unmarked' if undo else 'Marked'} {count:,} post{'s' * (count != 1)} as spam.", err=True)


@app.command()
def export(
    file: Annotated[
        Path | None, typer.Argument(help="Where to write.", show_default="standard output")
    ] = None,
    config: ConfigOption = None,
    brand: BrandOption = None,
) -> None:
    """Write the corrected labels as JSON Lines, for `brandpulse train FILE --from MODEL`."""
    from brandpulse.cli.services import open_insights, open_store
    from brandpulse.cli.settings import load_settings
    from brandpulse.dashboards.metrics.corrections import training_lines
    from brandpulse.dashboards.reports.saving import replacing

    settings = load_settings(config, brand)
    with open_store(settings) as store:
        lines = list(training_lines(open_insights(settings, store)))
    if not lines:
        raise BrandpulseError("no corrected post has its text stored: see `brandpulse corrections label`")
    if file:
        with replacing(file) as draft:
            draft.write_bytes(b"".join(lines))
    else:
        sys.stdout.buffer.writelines(lines)
    typer.echo(f"Exported {len(lines):,} correction{'s' * (len(lines) != 1)}.", err=True)
