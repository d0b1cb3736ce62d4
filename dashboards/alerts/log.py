"""Every brand's surges as alerts, with the terms and the authors behind them."""

from collections import defaultdict

import numpy as np
from msgspec.structs import replace

from brandpulse.dashboards.alerts.episodes import Episode, Episodes
from brandpulse.dashboards.metrics.arrays import smallest
from brandpulse.dashboards.metrics.drivers import USUAL_SPAN, distinguish
from brandpulse.dashboards.metrics.index import FOREVER
from brandpulse.dashboards.metrics.scope import Mentions, Scope
from brandpulse.dashboards.metrics.shapes import Alert
from brandpulse.dashboards.metrics.times import HOUR, MINUTE
from brandpulse.dashboards.settings import AlertSettings
from brandpulse.stream.post import now_ms
from brandpulse.stream.store.rows import NEGATIVE

NAMED = 5

_SAMPLE = 150
_ONGOING = 15 * MINUTE


class AlertLog:
    """Not safe for threads."""

    def __init__(self, settings: AlertSettings) -> None:
        self._episodes: dict[str, Episodes] = defaultdict(lambda: Episodes(settings))

    def surges(self, scope: Scope, start: int, end: int, limit: int) -> list[Alert]:
        found: list[tuple[Episode, Mentions]] = []
        for brand in scope.brands:
            episodes, history = self._episodes[brand.id], scope.history(brand)
            if (changed_from := scope.index.timeline(brand.id).take_earliest_change()) != FOREVER:
                episodes.update(history, changed_from)
            found += [
                (each, history) for each in episodes.found if each.first.start < end and each.end > start
            ]
        found.sort(key=lambda pair: pair[0].first.time)
        alerts = []
        for episode, history in found[-limit:]:
            episode.described = episode.described or _describe(scope, history, episode)
            alerts.append(replace(episode.described, ongoing=now_ms() < episode.end + _ONGOING))
        return alerts


def _describe(scope: Scope, history: Mentions, episode: Episode) -> Alert:
    trip, brand = episode.first, history.brand
    behind = history.between(trip.start, min(episode.end, trip.time + HOUR))
    if episode.kind == "negativity":
        behind = behind.where(behind["label"] == NEGATIVE)
    usual = history.between(trip.start - USUAL_SPAN, trip.start)
    terms = ", ".join(d.term for d in distinguish(scope, behind, usual, episode.kind, NAMED, _SAMPLE))
    authors = ", ".join(_loudest(scope, behind))

    minutes = (trip.time - trip.start) // MINUTE
    span = f"in {minutes} minutes" if minutes > 1 else "in a minute"
    if episode.kind == "negativity":
        title = f"{brand.name}: a surge of negative posts"
        text = f"{trip.negative:,} of {trip.mentions:,} mentions {span} were negative, where "
        text += f"{_about(trip.expected_negative)} would be usual."
    else:
        title = f"{brand.name}: a surge of mentions"
        text = f"{trip.mentions:,} mentions {span}, where {_about(trip.expected_mentions)} would be usual."
    return Alert(
        id=f"{brand.id}:{episode.kind}:{trip.time}",
        kind=episode.kind,
        brand=brand.id,
        time=trip.time,
        start=trip.start,
        end=episode.end,
        ongoing=False,
        title=title,
        text=text + (f" About: {terms}." if terms else "") + (f" Led by: {authors}." if authors else ""),
        mentions=trip.mentions,
        negative=trip.negative,
        expected_mentions=round(trip.expected_mentions, 1),
        expected_negative=round(trip.expected_negative, 1),
        drivers=terms,
        authors=authors,
    )


def _about(expected: float) -> str:
    return f"about {expected:,.0f}" if expected >= 1 else "one or none"


def _loudest(scope: Scope, mentions: Mentions) -> list[str]:
    """Each post counts for its author's followers and the engagement that it drew, plus one."""
    mentions = mentions.where(mentions["author"] != 0)
    keys, authors = np.unique(mentions["author"], return_inverse=True)
    loudness = 1.0 + np.maximum(mentions["followers"], 0) + np.maximum(mentions["engagement"], 0)
    loudest = keys[smallest(NAMED, -np.bincount(authors, loudness), keys)]
    return [name for name in scope.store.author_names(loudest.tolist()) if name]
