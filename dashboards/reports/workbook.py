"""The report and its posts as an Excel workbook, streamed a row at a time."""

from collections.abc import Iterable, Sequence
from itertools import chain, count, groupby, islice
from operator import attrgetter
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from brandpulse.dashboards.metrics.times import HOUR, local
from brandpulse.dashboards.reports import columns
from brandpulse.dashboards.reports.columns import Column
from brandpulse.dashboards.reports.content import Report
from brandpulse.dashboards.reports.saving import replacing

# Excel's limit, less the heading.
ROWS_PER_SHEET = 2**20 - 1

_NUMBER_FORMATS = {
    "text": "@",
    "brand": "@",
    "time": "yyyy-mm-dd hh:mm",
    "count": "#,##0",
    "decimal": "#,##0.00",
    "signed": "+0.0;-0.0;0.0",
    "percent": "0.0%",
    "change": "+0%;-0%;0%",
}
_WIDTHS = {"text": 80, "example": 80, "conclusion": 80, "drivers": 36, "title": 36, "url": 36}
_WIDTHS |= dict.fromkeys(("author", "brand", "campaign", "id", "name", "term"), 22)
_WIDTHS |= dict.fromkeys(("time", "start", "end"), 17)


def write_workbook(report: Report, path: Path) -> None:
    with replacing(path) as draft:
        options = {"constant_memory": True, "tmpdir": draft.parent, "use_zip64": True}
        book = _Book(Workbook(draft, options), report)
        book.fill()
        try:
            book.workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None


class _Book:
    def __init__(self, workbook: Workbook, report: Report) -> None:
        self.workbook = workbook
        self._report = report
        self._formats = {
            style: workbook.add_format({"num_format": code, "align": "left" if style == "time" else ""})
            for style, code in _NUMBER_FORMATS.items()
        }
        heading = {
            "bold": True,
            "font_color": "white",
            "bg_color": "#5146E5",
            "text_wrap": True,
            "valign": "top",
        }
        self._heading = workbook.add_format(heading)

    def fill(self) -> None:
        report, insights = self._report, self._report.insights
        series = sorted(report.series, key=attrgetter("brand"))
        self._summary(series)
        self._sheet("Over time", columns.SERIES, series)
        self._sheet("Sources", columns.SHARES, insights.breakdown(report.selection, "source"))
        self._sheet("Languages", columns.SHARES, insights.breakdown(report.selection, "language"))
        self._sheet("Drivers", columns.DRIVERS, report.drivers)
        self._sheet("Influencers", columns.INFLUENCERS, report.influencers)
        self._sheet("Alerts", columns.ALERTS, report.alerts)
        if report.campaigns:
            self._sheet("Campaigns", columns.CAMPAIGNS, report.campaigns)
            self._sheet("Creators", columns.CREATORS, report.creators)
        posts = insights.all_posts(report.selection)
        self._sheet("Posts", columns.POSTS, islice(posts, ROWS_PER_SHEET))
        for number, first in zip(count(2), posts):
            self._sheet(f"Posts {number}", columns.POSTS, islice(chain([first], posts), ROWS_PER_SHEET))

    def _summary(self, series: Sequence[Any]) -> None:
        report = self._report
        sheet = self.workbook.add_worksheet("Summary")
        sheet.hide_gridlines(2)
        sheet.set_column(0, 0, _WIDTHS["brand"])
        sheet.set_column(1, len(columns.SENTIMENT), 13)
        sheet.write_string(0, 0, "Brand report", self.workbook.add_format({"bold": True, "font_size": 16}))
        sheet.write_string(1, 0, report.scope)
        line = self._table(sheet, 3, columns.SENTIMENT, report.overview)
        line = self._table(sheet, line + 2, columns.AUDIENCE, report.overview)
        if report.compared:
            sheet.write_string(line + 2, 0, "Change from the period before")
            line = self._table(sheet, line + 3, columns.CHANGES, report.compared)
        if series:
            sheet.insert_chart(line + 2, 0, self._chart(columns.NET, series))
            sheet.insert_chart(line + 2, 5, self._chart(columns.MENTIONS, series))

    def _chart(self, measure: Column, series: Sequence[Any]) -> Any:
        chart = self.workbook.add_chart({"type": "line"})
        place = columns.SERIES.index(measure)
        brands = groupby(enumerate(series, 1), lambda numbered: numbered[1].brand)
        charted = self._report.charted
        for points in (points for brand, points in brands if brand in charted):
            lines = [line for line, _ in points]
            first, last = lines[0], lines[-1]
            chart.add_series(
                {
                    "name": ["Over time", first, 0],
                    "categories": ["Over time", first, 1, last, 1],
                    "values": ["Over time", first, place, last, place],
                }
            )
        daily = series[0].end - series[0].time > 12 * HOUR
        chart.set_title({"name": measure.title, "name_font": {"size": 12}})
        chart.set_x_axis(
            {"text_axis": True, "label_position": "low", "num_format": "d mmm yy" if daily else "d mmm hh:mm"}
        )
        chart.set_y_axis({"major_gridlines": {"visible": True, "line": {"color": "#E5E7EF"}}})
        chart.set_legend({"position": "bottom"})
        chart.set_size({"width": 530, "height": 320})
        return chart

    def _sheet(self, name: str, table: Sequence[Column], rows: Iterable[object]) -> None:
        sheet = self.workbook.add_worksheet(name)
        for place, column in enumerate(table):
            sheet.set_column(place, place, _WIDTHS.get(column.field, 15))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, self._table(sheet, 0, table, rows), len(table) - 1)

    def _table(self, sheet: Any, top: int, table: Sequence[Column], rows: Iterable[object]) -> int:
        """Returns the last line written. No cell goes through `write`, which would guess at formulas."""
        sheet.set_row(top, 32)
        for place, column in enumerate(table):
            sheet.write_string(top, place, column.title, self._heading)
        line = top
        for line, row in enumerate(rows, top + 1):
            for place, column in enumerate(table):
                if (value := getattr(row, column.field)) is not None:
                    self._cell(sheet, line, place, column, value)
        return line

    def _cell(self, sheet: Any, line: int, place: int, column: Column, value: Any) -> None:
        style = self._formats[column.style]
        if column.style == "time":
            sheet.write_datetime(
                line, place, local(value, self._report.insights.zone).replace(tzinfo=None), style
            )
        elif column.is_number:
            sheet.write_number(
                line, place, value / 100 if column.style in ("percent", "change") else value, style
            )
        else:
            sheet.write_string(line, place, self._report.shown(value, column.style), style)
