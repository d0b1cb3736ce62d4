"""The dashboards about brands: the overview, and one brand in detail."""

from grafana_foundation_sdk.builders import dashboard as builders
from grafana_foundation_sdk.builders import timeseries

from brandpulse.dashboards.grafana.frame import (
    Panel,
    cell,
    dashboard,
    events,
    posts_link,
    selection_variables,
)
from brandpulse.dashboards.grafana.panels import (
    COUNT,
    POINTS,
    TONES,
    Field,
    figure,
    graph,
    number,
    properties,
    rows,
)
from brandpulse.dashboards.grafana.queries import API, BRAND, RANGE, SELECTION, ApiQuery, FieldType

NET = "100 × (positive − negative) / (positive + neutral + negative)."
CHOSEN = "${brand:percentencode}"
# A click on a point lists the posts from that time on.
FROM_POINT = {"from_": "${__value.time}", "order": "oldest"}


def overview() -> builders.Dashboard:
    link = posts_link(cell("brand"))
    ranking = [
        Field("brand"),
        Field("name", "Brand"),
        number("net_sentiment", "Net sentiment", POINTS, link),
        number("net_sentiment_low", "95% low", POINTS),
        number("net_sentiment_high", "95% high", POINTS),
        number("net_sentiment_change", "Change", POINTS),
        number("polarity", "Polarity", POINTS),
        number("mentions", "Mentions", link=link),
        number("share_of_voice", "Share of voice", "percent", link),
        number("authors", "Authors"),
        number("reach", "Reach", "short", posts_link(cell("brand"), order="followers")),
        number("engagement", "Engagement", "short", posts_link(cell("brand"), order="engagement")),
    ]
    panels: list[Panel] = [
        rows(
            "Brands",
            "Each brand over the range. Change is against the period before.",
            "overview",
            SELECTION,
            ranking,
            height=7,
        ),
        _by_brand(graph("Net sentiment", NET, POINTS, 24), "net_sentiment"),
        _by_brand(graph("Mentions", "Posts that name the brand.", COUNT, stacked=True), "mentions"),
        _by_brand(
            graph("Share of voice", "The brand's share of all tracked brands' mentions.", "percent"),
            "share_of_voice",
        ),
        _alerts(),
    ]
    question = "How are we doing against our rivals?"
    return dashboard("overview", "Brand overview", question, selection_variables(True), panels).annotation(
        events()
    )


def detail() -> builders.Dashboard:
    link = posts_link(CHOSEN)
    post = [
        Field("time", "Time", "timestamp_epoch"),
        Field("label", "Label"),
        Field("author", "Author", link=posts_link(CHOSEN, author=cell("author"))),
        Field("source", "Source"),
        Field("text", "Text"),
        number("engagement", "Engagement"),
    ]
    panels: list[Panel] = [
        figure(number("net_sentiment", "Net sentiment", POINTS), NET, link),
        figure(number("polarity", "Polarity", POINTS), "Net sentiment without the neutral posts.", link),
        figure(number("mentions", "Mentions"), "Posts that name the brand.", link),
        figure(number("authors", "Authors"), "Distinct accounts.", link),
        figure(
            number("reach", "Reach", "short"),
            "The authors' followers.",
            posts_link(CHOSEN, order="followers"),
        ),
        figure(
            number("engagement", "Engagement", "short"),
            "Likes, reposts and replies.",
            posts_link(CHOSEN, order="engagement"),
        ),
        _changes(),
        _outcomes(),
        _interval(),
        _drivers("Behind the complaints", "negative"),
        _drivers("Behind the praise", "positive"),
        *(
            _shares(title, by)
            for title, by in {"Sources": "source", "Languages": "language", "Kinds of post": "kind"}.items()
        ),
        _alerts(),
        rows(
            "Latest posts",
            "The newest 50. The live page can correct them.",
            "posts",
            SELECTION,
            post,
            height=12,
        ),
    ]
    question = "Is something going wrong, and why?"
    return dashboard("detail", "Brand detail", question, selection_variables(False), panels).annotation(
        events()
    )


def _series(panel: timeseries.Panel, fields: dict[str, FieldType]) -> timeseries.Panel:
    query = ApiQuery("series", SELECTION, {"time": "timestamp_epoch", **fields}, "timeseries")
    return panel.datasource(API).with_target(query)


def _by_brand(panel: timeseries.Panel, field: str) -> timeseries.Panel:
    link = posts_link("${__field.labels.brand:percentencode}", True, **FROM_POINT)
    _series(panel, {"brand": "string", "name": "string", field: "number"})
    return panel.display_name("${__field.labels.name}").data_links([link])


def _changes() -> Panel:
    fields = [
        number("net_sentiment_change", "Net sentiment", POINTS, posts_link(CHOSEN)),
        number("polarity_change", "Polarity", POINTS),
        number("share_of_voice_change", "Share of voice", POINTS),
        *(
            number(f"{name}_change", name.capitalize(), "percent")
            for name in ("mentions", "authors", "reach", "engagement")
        ),
    ]
    description = "Against the same length of time before the range, if the stored posts span both."
    return rows("Change from the period before", description, "overview", SELECTION, fields, height=4)


def _outcomes() -> timeseries.Panel:
    panel = graph("Mentions by sentiment", "Scored posts that name the brand.", COUNT, stacked=True)
    for label, colour in TONES.items():
        link = posts_link(CHOSEN, True, label=label, **FROM_POINT).build()
        look = {
            "displayName": label.capitalize(),
            "color": {"mode": "fixed", "fixedColor": colour},
            "links": [link],
        }
        panel.override_by_name(label, properties(look))
    return _series(panel, dict.fromkeys(TONES, "number"))


def _interval() -> timeseries.Panel:
    panel = graph("Net sentiment", f"{NET} The thin lines bound its 95% interval.", POINTS)
    lines = {
        "net_sentiment": "Net sentiment",
        "net_sentiment_low": "95% low",
        "net_sentiment_high": "95% high",
    }
    for field, title in lines.items():
        colour, width = ("purple", 3) if field == "net_sentiment" else (TONES["neutral"], 1)
        look = {
            "displayName": title,
            "color": {"mode": "fixed", "fixedColor": colour},
            "custom.lineWidth": width,
        }
        panel.override_by_name(field, properties(look))
    return _series(panel, dict.fromkeys(lines, "number")).data_links([posts_link(CHOSEN, True, **FROM_POINT)])


def _drivers(title: str, label: str) -> Panel:
    fields = [
        Field("term", "Term", link=posts_link(CHOSEN, label=label, term=cell("term"))),
        number("share", f"In {label} posts", "percent"),
        number("usual_share", "In the usual talk", "percent"),
        Field("example", "Example"),
    ]
    description = f"What sets {label} posts apart from the brand's usual talk."
    return rows(title, description, "drivers", SELECTION | {"label": label}, fields, 12, 10)


def _shares(title: str, by: str) -> Panel:
    fields = [
        Field("value", by.capitalize()),
        number("mentions", "Mentions", link=posts_link(CHOSEN, True, **{by: cell("value")})),
        number("net_sentiment", "Net sentiment", POINTS),
    ]
    return rows(title, f"The brand's mentions by {by}.", "breakdown", SELECTION | {"by": by}, fields, 8, 7)


def _alerts() -> Panel:
    link = posts_link(cell("brand"), False, from_=cell("start"), to=cell("end"), order="engagement")
    fields = [
        Field("brand"),
        number("start", ""),
        number("end", ""),
        Field("time", "Raised", "timestamp_epoch"),
        Field("title", "Alert", link=link),
        Field("text", "What happened"),
        Field("drivers", "About"),
        Field("authors", "Spread by"),
    ]
    return rows(
        "Alerts",
        "Surges of volume or negativity, and stale sources.",
        "alerts",
        RANGE | BRAND,
        fields,
        height=6,
    )
