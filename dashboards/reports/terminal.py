"""The report as terminal text. Every name is a `Text`, so that Rich reads no markup in it."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

from brandpulse.stream.brands import Brand

COUNTS = ("mentions", "positive", "neutral", "negative", "unscored")


def brand_table(brands: Sequence[Brand], summaries: Mapping[str, Mapping[str, Any]]) -> Table:
    """`summaries` is the "brands" object of `report --json`."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("Brand", overflow="fold")
    for count in COUNTS:
        table.add_column(count.capitalize(), justify="right", no_wrap=True)
    table.add_column("Net sentiment", justify="right")
    for brand in brands:
        summary = summaries[brand.id]
        counts = (f"{summary[count]:,}" for count in COUNTS)
        table.add_row(Text(brand.name, "bold"), *counts, _toned(summary["net_sentiment"]))
    return table


def _toned(points: float | None) -> Text:
    if points is None:
        return Text("–", "dim")
    return Text(f"{points:+.1f}", "green" if points > 0 else "red" if points < 0 else "")
