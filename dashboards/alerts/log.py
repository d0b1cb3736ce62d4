"""Every brand's surges as alerts, with the terms and the authors behind them."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from brandpulse.dashboards.alerts.episodes import Episode, Episodes
from brandpulse.dashboards.metrics.arrays import smallest
from brandpulse.dashboards.metrics.drivers import USUAL_SPAN, distinguish
from brandpulse.dashboards.metrics.posts import Sample
from brandpulse.dashboards.metrics.scope import Mentions, Scope
from brandpulse.dashboards.metrics.shapes import Alert
from brandpulse.dashboards.metrics.times import DAY, HOUR, MINUTE, duration
from brandpulse.dashboards.settings import AlertSettings
from brandpulse.stream.brands import Brand
from brandpulse.stream.post import now_ms
from brandpulse.stream.store.rows import NEGATIVE

NAMED = 5
# A surge that last grew longer ago than this is history, and pages nobody.
LIVE = 15 * MINUTE

_SAMPLE = 150

# The kind of a surge, and the times between which its posts are read.
_Stretch = tuple[str, int, int]


class AlertLog:
    """Not safe for threads."""

    def __init__(self, settings: AlertSettings) -> None:
        self._brands: dict[str, _BrandLog] = defaultdict(lambda: _BrandLog(settings))

    def surges(self, scope: Scope, start: int, end: int, limit: int) -> list[Alert]:
        found = [
            (episode, brand)
            for brand in scope.brands
            for episode in self._brands[brand.id].episodes(scope, brand)
            if episode.first.start < end and episode.end > start
        ]
        found.sort(key=lambda pair: (pair[0].first.time, pair[1].id))
        return [self._brands[brand.id].alert(scope, brand, episode) for episode, brand in found[-limit:]]


@dataclass
class _Causes:
    """Slow to find, so kept until a day that they were read from changes."""

    days: range
    samples: tuple[int, int]
    terms: str
    authors: str
    current: bool = True


class _BrandLog:
    def __init__(self, settings: AlertSettings) -> None:
        self._episodes = Episodes(settings)
        self._causes: dict[_Stretch, _Causes] = {}

    def episodes(self, scope: Scope, brand: Brand) -> list[Episode]:
        if changed_days := scope.index.timeline(brand.id).take_changed_days():
            self._episodes.update(scope.history(brand), changed_days)
            stretches = map(_stretch, self._episodes.found)
            self._causes = {each: self._causes[each] for each in stretches if each in self._causes}
            for causes in self._causes.values():
                causes.current &= changed_days.isdisjoint(causes.days)
        return self._episodes.found

    def alert(self, scope: Scope, brand: Brand, episode: Episode) -> Alert:
        history, stretch = scope.history(brand), _stretch(episode)
        causes = self._causes.get(stretch)
        if causes is None or not causes.current:
            causes = self._causes[stretch] = _find_causes(scope, history, stretch, causes)
        return _describe(history, episode, causes)


def _stretch(episode: Episode) -> _Stretch:
    """A surge is explained by its posts up to an hour after the alert."""
    return episode.kind, episode.first.start, min(episode.end, episode.first.time + HOUR)


def _find_causes(scope: Scope, history: Mentions, stretch: _Stretch, before: _Causes | None) -> _Causes:
    kind, start, end = stretch
    behind = history.between(start, end)
    if kind == "negativity":
        behind = behind.where(behind["label"] == NEGATIVE)
    read = behind
    if len(behind) > _SAMPLE:
        # A growing surge is read again only when it has doubled.
        doublings = (len(behind) // _SAMPLE).bit_length() - 1
        read = behind.between(start, behind.times[(_SAMPLE << doublings) - 1] + 1)
    chosen, usual = Sample(read, _SAMPLE), Sample(history.between(start - USUAL_SPAN, start), _SAMPLE)
    samples = chosen.digest(), usual.digest()
    if before and before.samples == samples:
        terms = before.terms
    else:
        terms = ", ".join(found.term for found in distinguish(scope, chosen, usual, label=kind, limit=NAMED))
    days = range((start - USUAL_SPAN) // DAY, end // DAY + 1)
    return _Causes(days, samples, terms, ", ".join(_loudest(scope, behind)))


def _describe(history: Mentions, episode: Episode, causes: _Causes) -> Alert:
    trip, brand = episode.first, history.brand
    span = f"in {duration(trip.time - trip.start)}"
    if episode.kind == "negativity":
        title = f"{brand.name}: a surge of negative posts"
        text = f"{trip.negative:,} of {trip.mentions:,} mentions {span} were negative, where "
        text += f"{_about(trip.expected_negative)} would be usual."
    else:
        title = f"{brand.name}: a surge of mentions"
        text = f"{trip.mentions:,} mentions {span}, where {_about(trip.expected_mentions)} would be usual."
    if episode.end > trip.time:
        total = len(history.between(trip.start, episode.end))
        text += f" It reached {total:,} mentions in {duration(episode.end - trip.start)}."
    return Alert(
        id=f"{brand.id}:{episode.kind}:{trip.time}",
        kind=episode.kind,
        brand=brand.id,
        time=trip.time,
        start=trip.start,
        end=episode.end,
        ongoing=now_ms() < episode.end + LIVE,
        title=title,
        text=text,
        mentions=trip.mentions,
        negative=trip.negative,
        expected_mentions=round(trip.expected_mentions, 1),
        expected_negative=round(trip.expected_negative, 1),
        drivers=causes.terms,
        authors=causes.authors,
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
