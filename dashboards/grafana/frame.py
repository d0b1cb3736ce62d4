"""What every dashboard shares: its variables, annotations and links."""

from collections.abc import Sequence
from urllib.parse import urlencode

from grafana_foundation_sdk.builders import dashboard as builders
from grafana_foundation_sdk.builders import stat, table, timeseries
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.models import dashboard as models

from brandpulse.dashboards.grafana.queries import API, BRAND, FILTERS, RANGE, ApiQuery, FieldType

TAG = "brandpulse"
# Grafana takes an empty value for "All" as none given. The API reads a list of nothing as everything.
EVERYTHING = ","

Panel = table.Panel | timeseries.Panel | stat.Panel
Variable = Builder[models.VariableModel]


def dashboard(
    name: str, title: str, description: str, variables: Sequence[Variable], panels: Sequence[Panel]
) -> builders.Dashboard:
    siblings = builders.DashboardLink("brandpulse").type(models.DashboardLinkType.DASHBOARDS).tags([TAG])
    board = (
        builders.Dashboard(title)
        .uid(f"brandpulse-{name}")
        .description(description)
        .tags([TAG])
        .time("now-7d", "now")
        .refresh("30s")
        .tooltip(models.DashboardCursorSync.CROSSHAIR)
        .variables(list(variables))
        .link(siblings.keep_time(True))
    )
    for number, panel in enumerate(panels, 1):
        board.with_panel(panel.id(number))
    return board


def choice(of: str, multi: bool) -> Variable:
    fields: dict[str, FieldType] = {"text": "string", "value": "string"}
    query = ApiQuery("choices", {"of": of}, fields, aliases={field: f"__{field}" for field in fields})
    variable = (
        builders.QueryVariable(of)
        .label(of.capitalize())
        .datasource(API)
        .query({"refId": "variable", "queryType": "infinity", "infinityQuery": query.to_json()})
        .refresh(models.VariableRefresh.ON_DASHBOARD_LOAD)
    )
    if multi:
        variable.multi(True).include_all(True).all_value(EVERYTHING).current(_all())
    return variable


def selection_variables(many_brands: bool) -> list[Variable]:
    kind = builders.CustomVariable("kind").label("Kind of post").values("original,repost,copy")
    return [
        choice("brand", many_brands),
        choice("source", multi=True),
        choice("language", multi=True),
        kind.multi(True).include_all(True).all_value(EVERYTHING).current(_all()),
    ]


def events() -> builders.AnnotationQuery:
    fields: dict[str, FieldType] = {"time": "timestamp_epoch", "timeEnd": "timestamp_epoch"}
    fields |= {"title": "string", "text": "string", "tags": "string"}
    query = ApiQuery("annotations", RANGE | BRAND, fields, "dataframe")
    return (
        builders.AnnotationQuery()
        .name("Alerts and campaigns")
        .datasource(API)
        .enable(True)
        .icon_color("red")
        .target(query)
    )


def posts_link(brand: str, filtered: bool = True, **narrowing: str) -> builders.DashboardLink:
    """Opens the live page on the posts behind a number."""
    parameters = {"from": "${__from}", "to": "${__to}", "brand": brand, **(FILTERS if filtered else {})}
    parameters |= {
        f"posts.{name.removesuffix('_')}": value for name, value in {"brand": brand, **narrowing}.items()
    }
    return (
        builders.DashboardLink("Read the posts")
        .url("${page:raw}/?" + urlencode(parameters, safe="${}:"))
        .target_blank(True)
    )


def page_variable(page_url: str) -> Variable:
    return builders.ConstantVariable("page").value(page_url.rstrip("/"))


def cell(field: str) -> str:
    """In a link: that field of the row that was clicked."""
    return f"${{__data.fields.{field}:percentencode}}"


def _all() -> models.VariableOption:
    return models.VariableOption(text=["All"], value=["$__all"])
