"""The posts as CSV that a spreadsheet opens as they were written."""

import csv
import re
from operator import attrgetter
from pathlib import Path

from brandpulse.dashboards.metrics.times import local
from brandpulse.dashboards.reports.columns import POSTS
from brandpulse.dashboards.reports.content import Report
from brandpulse.dashboards.reports.saving import replacing

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
# Excel keeps 15 digits, shows 11, and drops leading zeros.
_FRAGILE_NUMBER = re.compile(r"\d{12,}|0\d+|\d+\.?\d*[eE][+-]?\d+")


def write_csv(report: Report, path: Path) -> None:
    """One row for each mention, oldest first. The byte order mark tells Excel that it is UTF-8."""
    fields = attrgetter(*(column.field for column in POSTS))
    zone = report.insights.zone
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(column.title for column in POSTS)
        for post in report.insights.all_posts(report.selection):
            time, *values = fields(post)
            cells = (_as_text(value) if isinstance(value, str) else value for value in values)
            writer.writerow((local(time, zone).isoformat(" ", "seconds"), *cells))


def _as_text(value: str) -> str:
    if _FORMULA.match(value):
        return f"'{value}"
    return f"{value}\t" if _FRAGILE_NUMBER.fullmatch(value) else value
