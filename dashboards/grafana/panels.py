"""The kinds of panel that the dashboards use."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grafana_foundation_sdk.builders import common, stat, table, timeseries
from grafana_foundation_sdk.builders import dashboard as builders
from grafana_foundation_sdk.models import common as options
from grafana_foundation_sdk.models import dashboard as models

from brandpulse.dashboards.grafana.queries import API, SELECTION, ApiQuery, FieldType

POINTS = "suffix: pts"
COUNT = "locale"
TONES = {"positive": "green", "neutral": "#9aa0b4", "negative": "red"}


class Field(NamedTuple):
    """A field of an API row. One with no title is hidden, and is there for links."""

    name: str
    title: str = ""
    kind: FieldType = "string"
    unit: str = "none"
    link: builders.DashboardLink | None = None
    decimals: int = 0


def number(
    name: str, title: str, unit: str = COUNT, link: builders.DashboardLink | None = None, decimals: int = 0
) -> Field:
    return Field(name, title, "number", unit, link, decimals)


def figure(field: Field, description: str, link: builders.DashboardLink) -> stat.Panel:
    panel = stat.Panel().title(field.title).description(description).span(4).height(4).datasource(API)
    panel.with_target(ApiQuery("overview", SELECTION, {field.name: "number"}))
    panel.unit(field.unit).decimals(0).no_value("Unknown").data_links([link])
    panel.color_mode(options.BigValueColorMode.NONE).graph_mode(options.BigValueGraphMode.NONE)
    return panel.reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))


def graph(
    title: str, description: str, unit: str, width: int = 12, stacked: bool = False
) -> timeseries.Panel:
    panel = timeseries.Panel().title(title).description(description).span(width).height(9).unit(unit)
    panel.color_scheme(builders.FieldColor().mode(models.FieldColorModeId.PALETTE_CLASSIC)).line_width(2)
    legend = common.VizLegendOptions().show_legend(True).display_mode(options.LegendDisplayMode.LIST)
    panel.legend(legend.placement(options.LegendPlacement.BOTTOM))
    panel.tooltip(
        common.VizTooltipOptions().mode(options.TooltipDisplayMode.MULTI).sort(options.SortOrder.DESCENDING)
    )
    if stacked:
        panel.draw_style(options.GraphDrawStyle.BARS).fill_opacity(85).line_width(0)
        panel.bar_alignment(options.BarAlignment.AFTER)
        panel.stacking(common.StackingConfig().mode(options.StackingMode.NORMAL))
    return panel


def rows(
    title: str,
    description: str,
    route: str,
    parameters: Mapping[str, str],
    fields: Sequence[Field],
    width: int = 24,
    height: int = 8,
) -> table.Panel:
    """Cells keep the default type, which shows a post's markup as text."""
    panel = table.Panel().title(title).description(description).span(width).height(height).datasource(API)
    panel.with_target(ApiQuery(route, parameters, {field.name: field.kind for field in fields})).no_value("–")
    # Infinity hands the fields over in alphabetical order.
    order = {"indexByName": {field.name: place for place, field in enumerate(fields)}}
    panel.with_transformation(models.DataTransformerConfig("organize", options=order))
    for field in fields:
        panel.override_by_name(field.name, properties(_look(field)))
    return panel


def properties(values: Mapping[str, object]) -> list[models.DynamicConfigValue]:
    return [models.DynamicConfigValue(name, value) for name, value in values.items()]


def _look(field: Field) -> dict[str, object]:
    if not field.title:
        return {"custom.hidden": True, "custom.hideFrom.viz": True}
    look: dict[str, object] = {"displayName": field.title}
    if field.kind == "number":
        look |= {"unit": field.unit, "decimals": field.decimals}
    if field.name in ("text", "example", "conclusion"):
        look |= {"custom.minWidth": 420, "custom.wrapText": True}
    if field.link:
        look["links"] = [field.link.build()]
    return look
