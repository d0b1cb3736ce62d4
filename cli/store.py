"""`brandpulse store`: looking after what is stored."""

from pathlib import Path
from typing import Annotated

import typer

from brandpulse.cli.options import ConfigOption, ModelOption

app = typer.Typer(help="Back up, restore, erase and re-score what is stored.", no_args_is_help=True)


@app.command()
def backup(file: Path, config: ConfigOption = None) -> None:
    """Write everything that is stored to one file. Writers wait meanwhile."""
    from brandpulse.cli.services import open_store
    from brandpulse.cli.settings import load_settings
    from brandpulse.stream.store.backup import back_up

    with open_store(load_settings(config)) as store:
        back_up(store, file)
    typer.echo(f"Wrote {file} ({file.stat().st_size / 1e6:.1f} MB).", err=True)


@app.command()
def restore(file: Path, config: ConfigOption = None) -> None:
    """Load a backup into a store that holds no posts."""
    from brandpulse.cli.services import open_redis
    from brandpulse.cli.settings import load_settings
    from brandpulse.stream.store import backup

    with open_redis(load_settings(config)) as connection:
        backup.restore(connection, file)
    typer.echo(f"Restored {file}.", err=True)


@app.command()
def erase(
    author: str,
    source: Annotated[str | None, typer.Option(help="Needed when several sources have this name.")] = None,
    config: ConfigOption = None,
) -> None:
    """Delete an author's posts, counts and name for good."""
    from brandpulse.cli.services import open_store
    from brandpulse.cli.settings import load_settings
    from brandpulse.stream.amendments import erase_author, find_author

    with open_store(load_settings(config)) as store:
        erased = erase_author(store, find_author(store, author, source))
    typer.echo(f"Posts erased: {erased:,}.", err=True)


@app.command()
def rescore(model: ModelOption = None, config: ConfigOption = None) -> None:
    """Label again every post whose text is still kept. Corrections stay."""
    from brandpulse.cli.progress import show_progress
    from brandpulse.cli.services import open_scorer, open_store
    from brandpulse.cli.settings import load_settings
    from brandpulse.stream import amendments

    settings = load_settings(config, model=model)
    with open_store(settings) as store:
        rescored = show_progress("Re-scoring", amendments.rescore(store, open_scorer(settings)))
    typer.echo(f"Posts re-scored with {settings.model}: {rescored:,}.", err=True)
