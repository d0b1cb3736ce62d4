"""The dashboards about people and what they were paid for: influencers and campaigns."""

from grafana_foundation_sdk.builders import dashboard as builders

from brandpulse.dashboards.grafana.frame import (
    Panel,
    cell,
    choice,
    dashboard,
    events,
    posts_link,
    selection_variables,
)
from brandpulse.dashboards.grafana.panels import COUNT, POINTS, Field, graph, number, rows
from brandpulse.dashboards.grafana.queries import API, BRAND, RANGE, SELECTION, ApiQuery, FieldType

MAX_RANK = "15"


def influencers() -> builders.Dashboard:
    fields = [number("rank", "Rank"), *_author_fields(filtered=True)]
    panels: list[Panel] = [
        rows(
            f"{role.capitalize()}s",
            f"Who speaks {how} of the brand, steadily and to an audience.",
            "influencers",
            SELECTION | {"role": role, "limit": MAX_RANK},
            fields,
            height=12,
        )
        for role, how in {"advocate": "well", "detractor": "badly"}.items()
    ]
    question = "Which creators should we work with?"
    return dashboard("influencers", "Influencers", question, selection_variables(False), panels)


def campaigns() -> builders.Dashboard:
    during = {"from_": cell("start"), "to": cell("end")}
    link = posts_link(cell("brand"), False, **during)
    own = posts_link(cell("brand"), False, campaign=cell("campaign"), **during)
    named = [
        Field("brand"),
        Field("campaign"),
        number("start", ""),
        number("end", ""),
        Field("name", "Campaign"),
    ]
    lifts = [
        *named,
        number("volume_lift", "Lift in mentions", "percent", link),
        number("volume_lift_low", "Mentions, 95% low", "percent"),
        number("volume_lift_high", "Mentions, 95% high", "percent"),
        number("sentiment_lift", "Lift in net sentiment", POINTS, link),
        number("sentiment_lift_low", "Net, 95% low", POINTS),
        number("sentiment_lift_high", "Net, 95% high", POINTS),
        Field("conclusion", "Conclusion"),
    ]
    costs = [
        *named,
        Field("state", "State"),
        number("campaign_mentions", "Campaign posts", link=own),
        number("campaign_copies", "Pasted copies"),
        number("campaign_reach", "Reach", "short"),
        number("cost", "Cost"),
        number("cost_per_positive", "Cost per positive mention", "none", decimals=2),
        Field("currency", "Currency"),
    ]
    creators = [
        Field("campaign", "Campaign"),
        *_author_fields(filtered=False),
        number("tagged_posts", "Tagged posts"),
    ]
    panels: list[Panel] = [
        rows(
            "Lift",
            "Against the period before, with rivals as the control.",
            "campaigns",
            RANGE | BRAND,
            lifts,
            height=6,
        ),
        rows(
            "Reach and cost",
            "Posts with the campaign's hashtags or by its creators.",
            "campaigns",
            RANGE | BRAND,
            costs,
            height=5,
        ),
        _trend("Mentions", "mentions", COUNT),
        _trend("Net sentiment", "net_sentiment", POINTS),
        rows("Creators", "Each creator's posts during their campaign.", "creators", RANGE | BRAND, creators),
    ]
    board = dashboard(
        "campaigns", "Campaigns", "Did the campaign work?", [choice("brand", multi=True)], panels
    )
    return board.time("now-30d", "now").annotation(events())


def _author_fields(filtered: bool) -> list[Field]:
    link = posts_link(cell("brand"), filtered, author=cell("author"), source=cell("source"))
    return [
        Field("brand"),
        Field("author", "Author", link=link),
        Field("source", "Source"),
        number("posts", "Posts", link=link),
        number("net_sentiment", "Net sentiment", POINTS),
        number("reach", "Reach", "short"),
        number("amplification", "Amplification", "short", decimals=1),
        number("passion", "Passion", "none", decimals=2),
    ]


def _trend(title: str, field: str, unit: str) -> Panel:
    fields: dict[str, FieldType] = {
        "time": "timestamp_epoch",
        "brand": "string",
        "name": "string",
        field: "number",
    }
    link = posts_link("${__field.labels.brand:percentencode}", False, from_="${__value.time}", order="oldest")
    panel = graph(title, "Each brand by day. Campaigns and alerts are shaded.", unit).datasource(API)
    panel.with_target(ApiQuery("series", RANGE | BRAND | {"interval": "1d"}, fields, "timeseries"))
    return panel.display_name("${__field.labels.name}").data_links([link])
