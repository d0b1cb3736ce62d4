"""`brandpulse score`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from brandpulse.cli.groups import ReadFlags, with_option_groups
from brandpulse.cli.options import BrandOption, ConfigOption, ModelOption


@with_option_groups
def score(
    files: Annotated[list[Path], typer.Argument(help="Posts, in any format. - is standard input.")],
    model: ModelOption = None,
    config: ConfigOption = None,
    brand: BrandOption = None,
    *,
    reading: ReadFlags,
) -> None:
    """Print each post's sentiment as a line of JSON, in order, and store nothing."""
    import msgspec

    from brandpulse.cli.services import open_scorer
    from brandpulse.cli.settings import load_settings
    from brandpulse.stream.formats.files import read_batches
    from brandpulse.stream.matcher import Matcher
    from brandpulse.stream.scoring import judge_posts, post_batches

    settings = load_settings(config, brand, model)
    batches = read_batches(files, reading.options(settings))
    matcher, scorer, encoder = Matcher(settings.tracked), open_scorer(settings), msgspec.json.Encoder()
    for posts in post_batches(batches):
        sys.stdout.buffer.write(encoder.encode_lines(judge_posts(posts, matcher, scorer)))
        sys.stdout.buffer.flush()
