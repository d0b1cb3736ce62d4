"""The whole report as one JSON document."""

from typing import Any

import msgspec

from brandpulse.dashboards.metrics.insights import MAX_ALERTS, Insights
from brandpulse.dashboards.metrics.selection import Selection
from brandpulse.dashboards.metrics.shapes import Summary
from brandpulse.dashboards.metrics.times import iso

_TIMES = ("time", "start", "end", "previous_start", "baseline_start")


def report_document(insights: Insights, selection: Selection) -> dict[str, Any]:
    overview = insights.overview(selection)
    return {
        "timezone": str(insights.zone),
        "brands": {
            row.brand: {field: getattr(row, field) for field in Summary.__struct_fields__} for row in overview
        },
        "overview": _with_iso_times(overview),
        "drivers": _with_iso_times(insights.drivers(selection) + insights.drivers(selection, "positive")),
        "influencers": _with_iso_times(insights.influencers(selection)),
        "campaigns": _with_iso_times(insights.campaigns(selection)),
        "creators": _with_iso_times(insights.creators(selection)),
        "alerts": _with_iso_times(insights.alerts(selection, MAX_ALERTS)),
    }


def _with_iso_times(rows: object) -> list[dict[str, Any]]:
    return [
        row | {name: iso(row[name]) for name in _TIMES if row.get(name) is not None}
        for row in msgspec.to_builtins(rows)
    ]
