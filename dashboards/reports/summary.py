"""The whole report as terminal text."""

from collections.abc import Iterator, Sequence

from msgspec.structs import asdict
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from brandpulse.dashboards.reports import columns
from brandpulse.dashboards.reports.columns import Column
from brandpulse.dashboards.reports.content import Report
from brandpulse.dashboards.reports.terminal import brand_table, plain_table, plain_text

MAX_ALERTS = 10
TOP_AUTHORS = 2


def terminal_report(report: Report) -> Group:
    return Group(*_sections(report))


def _sections(report: Report) -> Iterator[RenderableType]:
    yield plain_text(report.scope, "bold")
    if report.is_empty:
        return
    yield ""
    brands = [brand for brand in report.insights.brands() if brand.id in report.names]
    yield brand_table(brands, {row.brand: asdict(row) for row in report.overview})
    yield from _section("Audience", _table(report, columns.AUDIENCE, report.overview))
    yield from _section("Change from the period before", _table(report, columns.CHANGES, report.compared))
    yield from _section("What sets posts apart", _drivers(report))
    top = [row for row in report.influencers if row.rank <= TOP_AUTHORS]
    yield from _section("Influencers", _table(report, columns.INFLUENCERS, top))
    for result in report.campaigns:
        yield ""
        yield plain_text(f"Campaign: {result.name}, {report.period(result.start, result.end)}", "bold")
        yield plain_text(result.conclusion)
    title = "Alerts" if len(report.alerts) <= MAX_ALERTS else f"The latest {MAX_ALERTS} alerts"
    yield from _section(title, _table(report, columns.ALERTS, report.alerts[-MAX_ALERTS:]))


def _section(title: str, table: Table) -> Iterator[RenderableType]:
    if table.row_count:
        yield Text(f"\n{title}", "bold")
        yield table


def _table(report: Report, declared: Sequence[Column], rows: Sequence[object]) -> Table:
    brief = [column for column in declared if column.brief]
    table = plain_table()
    for column in brief:
        table.add_column(column.title, justify="right" if column.is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(plain_text, report.cells(brief, row)))
    return table


def _drivers(report: Report) -> Table:
    table = plain_table()
    for title in ("Brand", "Negative", "Positive"):
        table.add_column(title, overflow="fold")
    for brand, name in report.names.items():
        top = [row for row in report.drivers if row.brand == brand and row.rank <= 3]
        if top:
            terms = (
                ", ".join(row.term for row in top if row.label == label) for label in ("negative", "positive")
            )
            table.add_row(plain_text(name), *map(plain_text, terms))
    return table
