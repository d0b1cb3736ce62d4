"""Whether a campaign moved the talk about its brand, who carried it, and what that cost."""

from datetime import timedelta
from itertools import compress
from typing import Any

import numpy as np

from brandpulse.dashboards.alerts.sources import missed_time
from brandpulse.dashboards.metrics.arrays import Column
from brandpulse.dashboards.metrics.index import COPY
from brandpulse.dashboards.metrics.influencers import author_figures
from brandpulse.dashboards.metrics.lift import MIN_DAYS, Comparison, Estimate, Group
from brandpulse.dashboards.metrics.scope import Mentions, Scope
from brandpulse.dashboards.metrics.shapes import CampaignDay, CampaignResult, Creator, Verdict
from brandpulse.dashboards.metrics.summary import Z95, net_sentiment
from brandpulse.dashboards.metrics.times import DAY, HOUR, day_edges, day_start, duration
from brandpulse.dashboards.metrics.volume import audience, known_sum
from brandpulse.dashboards.settings import Campaign
from brandpulse.stream.brands import Brand
from brandpulse.stream.post import now_ms
from brandpulse.stream.store.rows import POSITIVE

MIN_BASELINE_DAYS = 7
MIN_MENTIONS = 10
MIN_RIVAL_MENTIONS = 20
MAX_RIVAL_DRIFT = 1.5


class CampaignRun:
    """A campaign's own dates hold, whatever the scope's range. Its other filters apply."""

    def __init__(self, scope: Scope, campaign_id: str, campaign: Campaign) -> None:
        self.id, self.campaign, self._scope = campaign_id, campaign, scope
        self.name = campaign.name or campaign_id
        self.brand = scope.shown[campaign.brand]
        self.start = day_start(campaign.start, scope.zone)
        self.end = day_start(campaign.end + timedelta(1), scope.zone)

    def own(self, mentions: Mentions) -> Mentions:
        """Those within its dates that carry one of its hashtags or come from one of its creators."""
        mentions = mentions.between(self.start, self.end)
        if not self.campaign.hashtags and not self.campaign.creators:
            return mentions
        creators = [key for name in self.campaign.creators for key in self._scope.author_keys(name)]
        return mentions.where(mentions.by_authors(creators) | mentions.with_hashtags(self.campaign.hashtags))

    def result(self) -> CampaignResult:
        study = _Study(self._scope, self)
        volume, sentiment = study.lifts()
        before, during = study.totals(study.brand)
        own = self.own(study.brand.parts[0])
        own_positive = own.counts()[POSITIVE]
        extra_positive = 0.0
        if volume and "up" in (_verdict(volume), _verdict(sentiment)):
            expected = sum(during) / (1 + volume.value / 100)
            extra_positive = during[POSITIVE] - expected * before[POSITIVE] / sum(before)
        now = now_ms()
        return CampaignResult(
            campaign=self.id,
            name=self.name,
            brand=self.brand.id,
            start=self.start,
            end=self.end,
            baseline_start=int(study.edges[0]) if study.split else None,
            state="planned" if now < self.start else "running" if now < self.end else "finished",
            rivals=",".join(part.brand.id for part in study.control.parts) if study.control else "",
            mentions=sum(during),
            positive=during[POSITIVE],
            net_sentiment=net_sentiment(during),
            baseline_mentions=sum(before) if study.split else None,
            baseline_net_sentiment=net_sentiment(before),
            volume_lift=volume.value if volume else None,
            volume_lift_low=volume.low if volume else None,
            volume_lift_high=volume.high if volume else None,
            volume_verdict=_verdict(volume),
            sentiment_lift=sentiment.value if sentiment else None,
            sentiment_lift_low=sentiment.low if sentiment else None,
            sentiment_lift_high=sentiment.high if sentiment else None,
            sentiment_verdict=_verdict(sentiment),
            conclusion="It has not started." if now < self.start else study.conclusion(volume, sentiment),
            campaign_mentions=len(own),
            campaign_positive=own_positive,
            campaign_copies=int(np.count_nonzero(own["kind"] == COPY)),
            campaign_reach=audience(own)[1],
            campaign_engagement=known_sum(own["engagement"]),
            cost=self.campaign.cost,
            currency=self.campaign.currency,
            cost_per_positive=self._cost_per(during[POSITIVE]),
            cost_per_campaign_positive=self._cost_per(own_positive),
            cost_per_extra_positive=self._cost_per(extra_positive),
        )

    def days(self) -> list[CampaignDay]:
        study = _Study(self._scope, self)
        rivals = study.control.daily.tolist() if study.control else None
        return [
            CampaignDay(
                time=int(study.edges[day]),
                end=int(study.edges[day + 1]),
                campaign=self.id,
                period="before" if day < study.split else "during",
                mentions=sum(counts),
                net_sentiment=net_sentiment(counts),
                rival_mentions=sum(rivals[day]) if rivals else None,
                rival_net_sentiment=net_sentiment(rivals[day]) if rivals else None,
            )
            for day, counts in enumerate(study.brand.daily.tolist())
        ]

    def creators(self) -> list[Creator]:
        """One row for each network that a creator posted on, and an empty one for a creator who did not."""
        scope = self._scope
        keys = {name: scope.author_keys(name) for name in self.campaign.creators}
        mentions = scope.select(self.brand, self.start, self.end)
        mentions = mentions.where(mentions.by_authors([key for own in keys.values() for key in own]))
        active = np.unique(mentions["author"]).tolist()
        tagged = mentions["author"][mentions.with_hashtags(self.campaign.hashtags)]
        figures = author_figures(scope, mentions, active, self.start, self.end)
        scorecards = [
            Creator(**fields, campaign=self.id, tagged_posts=int(np.count_nonzero(tagged == key)))
            for key, fields in zip(active, figures, strict=True)
        ]
        scorecards += [self._silent(name) for name, own in keys.items() if set(own).isdisjoint(active)]
        return sorted(scorecards, key=lambda card: (-card.positive, -(card.engagement or 0), card.author))

    def _silent(self, creator: str) -> Creator:
        counts = ("posts", "originals", "positive", "neutral", "negative", "active_days", "tagged_posts")
        fields: dict[str, Any] = dict.fromkeys(Creator.__struct_fields__) | dict.fromkeys(counts, 0)
        fields.update(brand=self.brand.id, author=creator, campaign=self.id)
        return Creator(**fields)

    def _cost_per(self, count: float) -> float | None:
        return self.campaign.cost / count if self.campaign.cost is not None and count > 0 else None


class _Study:
    """The days before and during a campaign that the store has data for, and who can serve as a control."""

    def __init__(self, scope: Scope, run: CampaignRun) -> None:
        campaign = run.campaign
        length = campaign.baseline_days or max(campaign.days, MIN_BASELINE_DAYS)
        edges = np.array(day_edges(campaign.start - timedelta(length), campaign.end, scope.zone))
        times = scope.history(run.brand).times
        # The brand's own, because its recording may begin later or end sooner than a rival's.
        stored = (times[0], times[-1] + 1) if len(times) else (run.start, run.start)
        self.edges: Column = np.unique(np.clip(edges, *stored))
        self.split = int(np.count_nonzero(self.edges[:-1] < run.start))
        self._campaign = campaign
        start, end = int(self.edges[0]), int(self.edges[-1])
        self.missed = missed_time(scope.store, start, end)
        self.brand = Group([scope.select(run.brand, start, end)], self.edges)

        # A rival that was tracked for only part of the time would seem to have grown or shrunk.
        rivals = [
            scope.select(rival, start, end)
            for rival in scope.shown.values()
            if rival != run.brand and (campaign.rivals is None or rival.id in campaign.rivals)
            if len(times := scope.history(rival).times) and times[0] < start + DAY and times[-1] >= end - DAY
        ]
        self.left_out = _eventful(rivals, run.start) if campaign.rivals is None else []
        control = Group([rival for rival in rivals if rival.brand not in self.left_out], self.edges)
        enough = all(sum(counts[:-1]) >= MIN_RIVAL_MENTIONS for counts in self.totals(control))
        self.control = control if enough else None

    def totals(self, group: Group) -> list[list[int]]:
        return [days.sum(0).tolist() for days in np.split(group.daily, [self.split])]

    def lifts(self) -> tuple[Estimate | None, Estimate | None]:
        if self._obstacle():
            return None, None
        comparison = Comparison(self.brand, self.control, self.edges, self.split)
        scored = min(sum(counts[:-1]) for counts in self.totals(self.brand))
        return comparison.volume(), comparison.sentiment() if scored >= MIN_MENTIONS else None

    def conclusion(self, volume: Estimate | None, sentiment: Estimate | None) -> str:
        sentences = (
            self._findings(volume, sentiment) if volume else [f"The data cannot tell: {self._obstacle()}."]
        )
        if 0 < (stored := len(self.edges) - 1 - self.split) < self._campaign.days:
            cost = ", and the whole cost is set against those" if self._campaign.cost else ""
            sentences.append(f"The stored posts cover {stored} of its {self._campaign.days} days{cost}.")
        return " ".join(sentences)

    def _findings(self, volume: Estimate, sentiment: Estimate | None) -> list[str]:
        return [
            _finding("mentions", volume, "%"),
            _finding("net sentiment", sentiment, " points")
            if sentiment
            else "Too few posts are scored to tell whether net sentiment moved.",
            f"This is measured against {', '.join(part.brand.name for part in self.control.parts)}."
            if self.control
            else "No rival could serve as a control, so a shift in the whole market would look the same.",
            *(f"{rival.name} is left out: it moved far from the other rivals." for rival in self.left_out),
            *(
                f"The source {source} missed {duration(missed)} of these days."
                for source, missed in self.missed.items()
                if missed >= HOUR
            ),
        ]

    def _obstacle(self) -> str | None:
        before, during = map(sum, self.totals(self.brand))
        if during < MIN_MENTIONS:
            return f"it needs {MIN_MENTIONS} mentions within the campaign's dates, and has {during}"
        if self.split < MIN_DAYS:
            return f"it needs {MIN_DAYS} days of posts from before the campaign, and has {self.split}"
        if before < MIN_MENTIONS:
            return f"it needs {MIN_MENTIONS} mentions from the days before the campaign, and has {before}"
        return None


def _eventful(rivals: list[Mentions], split: int) -> list[Brand]:
    """Rivals with news of their own, such as a crisis. It takes three to tell which is the odd one."""
    if len(rivals) < 3:
        return []
    before = np.array([np.searchsorted(rival.times, split) for rival in rivals])
    during = np.array([len(rival) for rival in rivals]) - before
    growth = np.log((during + 1) / (before + 1))
    chance = Z95 * np.sqrt(1 / (during + 1) + 1 / (before + 1))
    odd = np.abs(growth - np.median(growth)) > np.log(MAX_RIVAL_DRIFT) + chance
    return [rival.brand for rival in compress(rivals, odd)]


def _verdict(lift: Estimate | None) -> Verdict:
    return "unknown" if lift is None else "up" if lift.low > 0 else "down" if lift.high < 0 else "unclear"


def _finding(subject: str, lift: Estimate, unit: str) -> str:
    interval = f"95% interval {lift.low:+,.0f} to {lift.high:+,.0f}{unit}"
    if _verdict(lift) == "unclear":
        return f"The data cannot tell whether {subject} moved ({interval})."
    moved = "rose" if lift.value > 0 else "fell"
    return f"{subject.capitalize()} {moved} {abs(lift.value):,.0f}{unit} ({interval})."
