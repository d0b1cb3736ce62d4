"""What a report says, gathered once for whichever formats are asked for."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from brandpulse.dashboards.metrics import shapes
from brandpulse.dashboards.metrics.insights import MAX_ALERTS, Insights
from brandpulse.dashboards.metrics.selection import Selection
from brandpulse.dashboards.metrics.times import DAY, HOUR, INTERVALS, local
from brandpulse.dashboards.reports.columns import Column, Style

TOP = 5
MAX_POINTS = 62
# As many as theme.css has colours.
MAX_CHART_LINES = 8
UNKNOWN = "–"

_PATTERNS = {
    "count": "{:,.0f}",
    "decimal": "{:,.2f}",
    "signed": "{:+z.1f}",
    "percent": "{:.1f}%",
    "change": "{:+z,.0f}%",
}


class Report:
    """Each part is asked of `insights` when it is first read."""

    def __init__(self, insights: Insights, selection: Selection) -> None:
        self.insights = insights
        self.selection = selection
        self.overview = insights.overview(selection)
        self.names = {row.brand: row.name for row in self.overview}
        self.is_empty = not any(row.mentions for row in self.overview)
        self._status = insights.status()

    @property
    def scope(self) -> str:
        """The range, its zone and any filters, in a line."""
        if self.is_empty:
            of = f" of {', '.join(self.names.values())}" if self.names else ""
            return f"No mentions{of} {'are stored' if self.selection == Selection() else 'match'}."
        filters = (*self.selection.sources, *self.selection.languages, *self.selection.kinds)
        period = self.period(self.overview[0].start, self.overview[0].end)
        only = f". Only: {', '.join(filters)}" if filters else ""
        synthetic = ". Synthetic data" if self._status.synthetic else ""
        return f"{period}, {self.insights.zone}{only}{synthetic}"

    @property
    def compared(self) -> list[shapes.Overview]:
        return [row for row in self.overview if row.previous_start is not None]

    @cached_property
    def series(self) -> list[shapes.Point]:
        """Only where posts are stored: a day that is yet to come has no count, not a count of zero."""
        first, last = self._status.first, self._status.last
        if self.is_empty or first is None or last is None:
            return []
        start, end = max(self.overview[0].start, first), min(self.overview[0].end, last + 1)
        length = end - start
        fitting = (name for name, size in INTERVALS.items() if length <= size * MAX_POINTS)
        # People report by the day, so a day is not split once there are a few of them.
        daily = 4 * DAY < length <= MAX_POINTS * 12 * HOUR
        stored = replace(self.selection, start=start, end=end)
        return self.insights.series(stored, "1d" if daily else next(fitting, "1mo"))

    @property
    def charted(self) -> dict[str, list[shapes.Point]]:
        """The series of the most mentioned brands."""
        busiest = sorted((row for row in self.overview if row.mentions), key=lambda row: -row.mentions)
        return {
            row.brand: [point for point in self.series if point.brand == row.brand]
            for row in busiest[:MAX_CHART_LINES]
        }

    @cached_property
    def drivers(self) -> list[shapes.Driver]:
        negative = self.insights.drivers(self.selection, "negative", TOP)
        return negative + self.insights.drivers(self.selection, "positive", TOP)

    @cached_property
    def influencers(self) -> list[shapes.Influencer]:
        return self.insights.influencers(self.selection, limit=TOP)

    @cached_property
    def campaigns(self) -> list[shapes.CampaignResult]:
        return self.insights.campaigns(self.selection)

    @cached_property
    def creators(self) -> list[shapes.Creator]:
        return self.insights.creators(self.selection)

    @cached_property
    def alerts(self) -> list[shapes.Alert]:
        return self.insights.alerts(self.selection, MAX_ALERTS)

    def cells(self, columns: Sequence[Column], row: object) -> list[str]:
        return [self.shown(getattr(row, column.field), column.style) for column in columns]

    def shown(self, value: Any, style: Style) -> str:
        if value is None:
            return UNKNOWN
        if style == "time":
            return f"{local(value, self.insights.zone):%-d %b %Y %H:%M}"
        if style == "brand":
            return self.names.get(value) or str(value)
        return _PATTERNS.get(style, "{}").format(value)

    def period(self, start: int, end: int) -> str:
        first, last = (local(time, self.insights.zone) for time in (start, end - 1))
        if f"{first:%H%M}{last:%H%M}" == "00002359":
            return f"{first:%-d %b %Y} to {last:%-d %b %Y}"
        return f"{self.shown(start, 'time')} to {self.shown(end, 'time')}"
