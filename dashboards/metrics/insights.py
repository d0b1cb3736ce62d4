"""Every question that the dashboards and reports ask, each answered from the store as it is now."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, tzinfo

from brandpulse.dashboards.alerts.log import AlertLog
from brandpulse.dashboards.alerts.sources import source_alerts, source_rows
from brandpulse.dashboards.metrics import drivers, influencers, posts, volume
from brandpulse.dashboards.metrics.campaigns import CampaignRun
from brandpulse.dashboards.metrics.index import Index
from brandpulse.dashboards.metrics.scope import Mentions, Scope, check_choices
from brandpulse.dashboards.metrics.selection import PostFilter, Selection
from brandpulse.dashboards.metrics.shapes import (
    Alert,
    BrandRow,
    CampaignDay,
    CampaignResult,
    Creator,
    Dimension,
    Driver,
    Influencer,
    Leaning,
    Overview,
    Point,
    PostRow,
    Role,
    Share,
    SourceRow,
    Status,
)
from brandpulse.dashboards.metrics.times import FOREVER
from brandpulse.dashboards.settings import AlertSettings, Campaign
from brandpulse.stream.brands import Brand
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.post import now_ms
from brandpulse.stream.store.store import Store

MAX_ALERTS = 1000

_EVERYTHING = Selection()
_ANY_POST = PostFilter()


class Insights:
    """Safe to share between threads. With no `brands`, it shows whichever are stored at the time.

    Any call may raise `UnavailableError`, or `ParameterError` for something that the store does not know.
    """

    def __init__(
        self,
        store: Store,
        brands: Sequence[Brand] = (),
        zone: tzinfo = UTC,
        campaigns: Mapping[str, Campaign] | None = None,
        alerts: AlertSettings | None = None,
        synthetic: bool = False,
    ) -> None:
        self.store, self.zone, self.alert_settings = store, zone, alerts or AlertSettings()
        self._brands, self._campaigns, self._synthetic = brands, campaigns or {}, synthetic
        self._check_campaigns()
        self._index = Index(store)
        self._alerts = AlertLog(self.alert_settings)
        self._lock = threading.Lock()

    def status(self) -> Status:
        stale = sum(source.state == "stale" for source in self.sources())
        with self._scope(_EVERYTHING) as scope:
            mentions = sum(len(scope.history(brand)) for brand in scope.brands)
            version = scope.index.version
            return Status(
                scope.first, scope.last, now_ms(), str(self.zone), mentions, stale, version, self._synthetic
            )

    def brands(self) -> list[BrandRow]:
        with self._scope(_EVERYTHING) as scope:
            return [
                BrandRow(brand.id, brand.name, len(scope.history(brand)), bool(self._brands))
                for brand in scope.brands
            ]

    def sources(self) -> list[SourceRow]:
        return source_rows(self.store, now_ms())

    def overview(self, selection: Selection) -> list[Overview]:
        with self._scope(selection) as scope:
            return volume.overview(scope)

    def series(self, selection: Selection, interval: str = "auto") -> list[Point]:
        with self._scope(selection) as scope:
            return volume.series(scope, interval)

    def breakdown(self, selection: Selection, by: Dimension) -> list[Share]:
        with self._scope(selection) as scope:
            return volume.breakdown(scope, by)

    def drivers(self, selection: Selection, label: Leaning = "negative", limit: int = 10) -> list[Driver]:
        with self._scope(selection) as scope:
            return drivers.drivers(scope, label, limit)

    def influencers(
        self, selection: Selection, role: Role | None = None, limit: int = 10
    ) -> list[Influencer]:
        with self._scope(selection) as scope:
            return influencers.influencers(scope, role, limit)

    def campaigns(self, selection: Selection) -> list[CampaignResult]:
        with self._scope(selection) as scope:
            return [run.result() for run in self._overlapping(scope, selection)]

    def campaign_runs(self, selection: Selection) -> list[CampaignRun]:
        """For their names and dates alone, which cost nothing to work out."""
        with self._scope(selection) as scope:
            return self._overlapping(scope, selection)

    def creators(self, selection: Selection, campaign: str | None = None) -> list[Creator]:
        with self._scope(selection) as scope:
            runs = [self._run(scope, campaign)] if campaign else self._overlapping(scope, selection)
            return [creator for run in runs for creator in run.creators()]

    def campaign_days(self, campaign: str, selection: Selection = _EVERYTHING) -> list[CampaignDay]:
        with self._scope(selection) as scope:
            return self._run(scope, campaign).days()

    def alerts(self, selection: Selection, limit: int = 100) -> list[Alert]:
        """The latest that overlap the range, oldest first. They are raised on all of a brand's mentions."""
        start, end = _bounds(selection)
        with self._scope(selection) as scope:
            found = self._alerts.surges(scope, start, end, limit)
        found += [
            a for a in source_alerts(self.store, now_ms(), self.zone) if a.start < end and a.end > start
        ]
        return sorted(found, key=lambda alert: (alert.time, alert.id))[-limit:]

    def posts(
        self, selection: Selection, wanted: PostFilter = _ANY_POST, limit: int = 50, offset: int = 0
    ) -> list[PostRow]:
        with self._scope(selection) as scope:
            numbers = posts.in_order(
                scope.index, self._wanted(scope, selection, wanted), wanted.order, offset + limit
            )
            found = posts.post_rows(scope, numbers[offset:])
        return list(found)

    def all_posts(self, selection: Selection, wanted: PostFilter = _ANY_POST) -> Iterator[PostRow]:
        """Oldest first, as they were at the call, with the text fetched a little at a time."""
        with self._scope(selection) as scope:
            parts = self._wanted(scope, selection, wanted)
            return posts.post_rows(scope, posts.in_order(scope.index, parts, "oldest", FOREVER))

    @contextmanager
    def _scope(self, selection: Selection) -> Iterator[Scope]:
        with self._lock:
            self._index.refresh()
            yield Scope(self.store, self._index, self._brands or self.store.brands(), self.zone, selection)

    def _wanted(self, scope: Scope, selection: Selection, wanted: PostFilter) -> list[Mentions]:
        parts = [
            posts.marked_as_spam(scope, brand, *_bounds(selection)) if wanted.spam else scope.select(brand)
            for brand in scope.brands
        ]
        if wanted.campaign:
            run = self._run(scope, wanted.campaign)
            parts = [run.own(part) for part in parts if part.brand == run.brand]
        return [posts.narrowed(scope, part, wanted) for part in parts]

    def _run(self, scope: Scope, campaign_id: str) -> CampaignRun:
        shown = {key: campaign for key, campaign in self._campaigns.items() if campaign.brand in scope.shown}
        check_choices("campaign", [campaign_id], shown)
        return CampaignRun(scope, campaign_id, shown[campaign_id])

    def _overlapping(self, scope: Scope, selection: Selection) -> list[CampaignRun]:
        start, end = _bounds(selection)
        brand_ids = {brand.id for brand in scope.brands}
        runs = [CampaignRun(scope, *item) for item in self._campaigns.items() if item[1].brand in brand_ids]
        return sorted((run for run in runs if run.start < end and run.end > start), key=lambda run: run.start)

    def _check_campaigns(self) -> None:
        known = dict.fromkeys(brand.id for brand in (*self._brands, *self.store.brands()))
        for campaign_id, campaign in self._campaigns.items():
            for brand_id in (campaign.brand, *(campaign.rivals or ())):
                if known and brand_id not in known:
                    raise BrandpulseError(
                        f"the campaign {campaign_id} names the brand {brand_id!r}, which is not tracked: "
                        f"use one of the ids {', '.join(known)}"
                    )


def _bounds(selection: Selection) -> tuple[int, int]:
    start, end = selection.start, selection.end
    return -FOREVER if start is None else start, FOREVER if end is None else end
