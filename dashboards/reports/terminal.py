"""The table that `replay`, `report` and `demo` share."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from rich import box
from rich.table import Table
from rich.text import Text

COUNTS = ("mentions", "positive", "neutral", "negative", "unscored")

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Named(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...


def brand_table(brands: Sequence[Named], summaries: Mapping[str, Mapping[str, Any]]) -> Table:
    """`summaries` is the "brands" object of `report --json`."""
    table = plain_table()
    table.add_column("Brand", overflow="fold")
    for count in COUNTS:
        table.add_column(count.capitalize(), justify="right", no_wrap=True)
    table.add_column("Net sentiment", justify="right")
    for brand in brands:
        summary = summaries[brand.id]
        counts = (f"{summary[count]:,}" for count in COUNTS)
        table.add_row(plain_text(brand.name, "bold"), *counts, _toned(summary["net_sentiment"]))
    return table


def plain_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)


def plain_text(text: str, style: str = "") -> Text:
    """Rich reads no markup in it, and a post cannot send commands of its own to the terminal."""
    return Text(_CONTROLS.sub(" ", text), style)


def _toned(points: float | None) -> Text:
    if points is None:
        return Text("–", "dim")
    return Text(f"{points:+z.1f}", "green" if points > 0 else "red" if points < 0 else "")
