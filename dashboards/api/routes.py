"""The routes under /api. Each reads its parameters, asks `Insights`, and sends the rows as they are."""

import html
from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, Query, Request, Response

from brandpulse.dashboards.api import parameters
from brandpulse.dashboards.metrics.corrections import brand_to_correct, find_post, mark_spam, training_lines
from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.dashboards.metrics.selection import Selection
from brandpulse.dashboards.metrics.shapes import Annotation, Choice
from brandpulse.stream import amendments

router = APIRouter(prefix="/api")


async def _insights(request: Request) -> Insights:
    insights: Insights = request.app.state.insights
    return insights


Served = Annotated[Insights, Depends(_insights)]
NoParameters = Annotated[parameters.Strict, Query()]


class Rows(Response):
    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return msgspec.json.encode(content)


@router.get("/status")
def status(insights: Served, _: NoParameters) -> Rows:
    return Rows([insights.status()])


@router.get("/brands")
def brands(insights: Served, _: NoParameters) -> Rows:
    return Rows(insights.brands())


@router.get("/choices")
def choices(insights: Served, asked: Annotated[parameters.Choices, Query()]) -> Rows:
    """The values for a Grafana variable, which fails on an empty list."""
    if asked.of == "brand":
        names = {brand.id: brand.name for brand in insights.brands()}
    else:
        names = {share.value: share.value for share in insights.breakdown(Selection(), asked.of)}
    return Rows([Choice(text, value) for value, text in names.items()] or [Choice("None yet", "")])


@router.get("/sources")
def sources(insights: Served, _: NoParameters) -> Rows:
    return Rows(insights.sources())


@router.get("/overview")
def overview(insights: Served, asked: Annotated[parameters.Range, Query()]) -> Rows:
    return Rows(insights.overview(asked.selection(insights.zone)))


@router.get("/series")
def series(insights: Served, asked: Annotated[parameters.Series, Query()]) -> Rows:
    return Rows(insights.series(asked.selection(insights.zone), asked.interval))


@router.get("/breakdown")
def breakdown(insights: Served, asked: Annotated[parameters.Breakdown, Query()]) -> Rows:
    return Rows(insights.breakdown(asked.selection(insights.zone), asked.by))


@router.get("/drivers")
def drivers(insights: Served, asked: Annotated[parameters.Drivers, Query()]) -> Rows:
    return Rows(insights.drivers(asked.selection(insights.zone), asked.label, asked.limit))


@router.get("/influencers")
def influencers(insights: Served, asked: Annotated[parameters.Influencers, Query()]) -> Rows:
    return Rows(insights.influencers(asked.selection(insights.zone), asked.role, asked.limit))


@router.get("/campaigns")
def campaigns(insights: Served, asked: Annotated[parameters.Range, Query()]) -> Rows:
    return Rows(insights.campaigns(asked.selection(insights.zone)))


@router.get("/creators")
def creators(insights: Served, asked: Annotated[parameters.Creators, Query()]) -> Rows:
    return Rows(insights.creators(asked.selection(insights.zone), asked.campaign))


@router.get("/campaign-days")
def campaign_days(insights: Served, asked: Annotated[parameters.CampaignDays, Query()]) -> Rows:
    return Rows(insights.campaign_days(asked.campaign, asked.selection(insights.zone)))


@router.get("/alerts")
def alerts(insights: Served, asked: Annotated[parameters.Alerts, Query()]) -> Rows:
    return Rows(insights.alerts(asked.selection(insights.zone), asked.limit))


@router.get("/annotations")
def annotations(insights: Served, asked: Annotated[parameters.Alerts, Query()]) -> Rows:
    selection = asked.selection(insights.zone)
    marks = [
        (alert.start, alert.end, alert.title, alert.story(), f"{alert.kind},{alert.brand or alert.source}")
        for alert in insights.alerts(selection, asked.limit)
    ]
    marks += [
        (run.start, run.end, run.name, f"A campaign by {run.brand.name}.", f"campaign,{run.brand.id}")
        for run in insights.campaign_runs(selection)
    ]
    return Rows([Annotation(start, end, *map(html.escape, words)) for start, end, *words in sorted(marks)])


@router.get("/posts")
def posts(insights: Served, asked: Annotated[parameters.Posts, Query()]) -> Rows:
    return Rows(insights.posts(asked.selection(insights.zone), asked.wanted(), asked.limit, asked.offset))


@router.post("/corrections/label")
def correct_label(insights: Served, asked: parameters.LabelCorrection) -> Rows:
    key, mentioned = find_post(insights.store, asked.post, asked.source)
    amendments.correct_label(insights.store, key, brand_to_correct(mentioned, asked.brand), asked.label)
    return Rows({"posts": 1})


@router.post("/corrections/spam")
def correct_spam(insights: Served, asked: parameters.SpamCorrection) -> Rows:
    return Rows({"posts": mark_spam(insights.store, asked.post, asked.author, asked.source, asked.spam)})


@router.get("/corrections/export")
def export_corrections(insights: Served, _: NoParameters) -> Response:
    download = {"Content-Disposition": 'attachment; filename="corrections.jsonl"'}
    return Response(b"".join(training_lines(insights)), headers=download, media_type="application/x-ndjson")
