"""The minutes at which a brand's talk has surged. Each depends only on the mentions written before it ends.

Three sequential likelihood-ratio tests (CUSUM) weigh "as usual" against "four times the mentions", "four
times the negative mentions" and "a far larger negative share". Days and hours here are those of UTC: they
only line one day's rhythm up with the next.
"""

from collections.abc import Iterable, Iterator
from math import log

import numpy as np
from msgspec import Struct
from numpy.lib.stride_tricks import sliding_window_view

from brandpulse.dashboards.metrics.arrays import Column
from brandpulse.dashboards.metrics.scope import Mentions
from brandpulse.dashboards.metrics.times import DAY, HOUR, MINUTE
from brandpulse.stream.store.rows import NEGATIVE

HISTORY_DAYS = 14
# Below the five-fold surge that must be caught: aiming lower catches more of them in their first minutes.
SURGE = 4
SHARE_ODDS = 8
# A power of two. Evidence older than this is forgotten.
MEMORY_MINUTES = 128
# Log-likelihood ratios, set by simulation for under one false alert a month from the three together.
VOLUME_BAR, NEGATIVE_BAR, SHARE_BAR = 13.0, 8.6, 9.5

# At this many mentions a minute, real streams vary twice as much as chance alone would make them.
_BUSY = 20
_MAX_ALLOWANCE = 0.5
_DAY_MINUTES = DAY // MINUTE
_DAYS_AT_ONCE = 128
_SLOT_MINUTES = 10


class Trip(Struct, gc=False):
    """The evidence passed a bar at `time`, counting from `start`."""

    time: int
    start: int
    mentions: int
    negative: int
    expected_mentions: float
    expected_negative: float
    # The test of the negative share passed its own bar.
    soured: bool
    # How many mentions it could do without, and whether only negative ones count for that.
    spare: float
    spare_is_negative: bool

    @property
    def day(self) -> int:
        return (self.time - 1) // DAY


def trips(mentions: Mentions, days: Iterable[int], min_mentions: int) -> Iterator[Trip]:
    """Those in the minutes of these UTC days, which are counted from 1970."""
    busy = {day for day in days if _could_trip(mentions.times, day, min_mentions)}
    runs: list[list[int]] = []
    for day in sorted(busy):
        # Each run costs its own history, so days that are close together share one.
        if runs and day - runs[-1][-1] <= HISTORY_DAYS and day - runs[-1][0] < _DAYS_AT_ONCE:
            runs[-1].append(day)
        else:
            runs.append([day])
    found = (trip for run in runs for trip in _trips_in_days(mentions, run[0], run[-1] + 1))
    return (trip for trip in found if trip.day in busy and trip.mentions >= min_mentions)


def _could_trip(times: Column, day: int, min_mentions: int) -> bool:
    """Spares a small brand's years of history from being tested minute by minute."""
    memory = MEMORY_MINUTES * MINUTE
    near = times[slice(*times.searchsorted((day * DAY - memory, (day + 1) * DAY)))]
    lasts = near[min_mentions - 1 :]
    return bool(len(lasts) and (lasts - near[: len(lasts)]).min() < memory)


def _trips_in_days(mentions: Mentions, first_day: int, end_day: int) -> list[Trip]:
    # One more day comes before the first, for the evidence that carries over midnight.
    origin = (first_day - 1 - HISTORY_DAYS) * DAY
    nearby = mentions.between(origin, end_day * DAY)
    minute, size = (nearby.times - origin) // MINUTE, (end_day * DAY - origin) // MINUTE
    all_counts: Column = np.bincount(minute, minlength=size).reshape(-1, _DAY_MINUTES)
    all_negative = np.bincount(minute[nearby["label"] == NEGATIVE], minlength=size).reshape(-1, _DAY_MINUTES)

    # An hour counts as watched if it began after the first mention, on a day that has any.
    hour_starts = origin + HOUR * np.arange(size // 60).reshape(-1, 24)
    watched = (hour_starts >= mentions.times[0] - 5 * MINUTE) & all_counts.any(1, keepdims=True)
    usual, spread = _baseline(all_counts, watched)
    usual_negative, negative_spread = _baseline(all_negative, watched)
    counts, negative = (series[HISTORY_DAYS:].reshape(-1, 60) for series in (all_counts, all_negative))

    share = np.clip(usual_negative / usual, 0.01, 0.95)
    share_evidence = negative * log(SHARE_ODDS) - counts * np.log1p((SHARE_ODDS - 1) * share)
    tests = [
        _Test(_surge_evidence(counts, usual), spread, VOLUME_BAR),
        _Test(_surge_evidence(negative, usual_negative), negative_spread, NEGATIVE_BAR),
        _Test(share_evidence, negative_spread, SHARE_BAR),
    ]
    strengths = np.stack([test.strength for test in tests])
    tripped = np.flatnonzero(strengths.max(0) >= 1)
    tripped = tripped[tripped >= _DAY_MINUTES]
    if not len(tripped):
        return []
    strongest = strengths[:, tripped].argmax(0)
    onsets = np.choose(strongest, [test.onsets(tripped) for test in tests])
    rates = (np.repeat(np.nan_to_num(hourly), 60) for hourly in (usual, usual_negative))
    running = [np.concatenate([[0], np.cumsum(series)]) for series in (counts, negative, *rates)]
    start = origin + HISTORY_DAYS * DAY
    columns = [
        start + (tripped + 1) * MINUTE,
        start + onsets * MINUTE,
        *((total[tripped + 1] - total[onsets]).round(4) for total in running),
        strengths[-1, tripped] >= 1,
        np.choose(strongest, [test.spare(tripped) for test in tests]),
        strongest > 0,
    ]
    return list(map(Trip, *(column.tolist() for column in columns)))


class _Test:
    """`strength` is the best sum of evidence over the latest minutes, as a multiple of the bar."""

    def __init__(self, evidence: Column, spread: Column, bar: float) -> None:
        self._posts_per_bar = bar * spread.ravel() / log(SURGE)
        # Whole numbers add up the same wherever the sum starts, so history and live running agree exactly.
        steps = np.nan_to_num(1024 * (evidence / spread).ravel(), copy=False).astype(np.int64)
        self._totals = np.concatenate([np.zeros(MEMORY_MINUTES, np.int64), np.cumsum(steps)])
        lowest, width = self._totals[:-1], 1
        while width < MEMORY_MINUTES:
            lowest, width = np.minimum(lowest[width:], lowest[:-width]), 2 * width
        self.strength = (self._totals[MEMORY_MINUTES:] - lowest) / (1024 * bar)
        # The sum takes long to fall again. A surge lasts only while it keeps setting records.
        passed = np.flatnonzero(self.strength >= 1)
        earlier = self._earlier(passed)
        since_onset = np.arange(MEMORY_MINUTES) <= earlier.argmin(1, keepdims=True)
        matched = since_onset & (earlier >= self._totals[passed + MEMORY_MINUTES, None])
        self.strength[passed[matched.any(1)]] = 0

    def spare(self, minutes: Column) -> Column:
        posts: Column = (self.strength[minutes] - 1) * self._posts_per_bar[minutes // 60]
        return posts

    def onsets(self, minutes: Column) -> Column:
        onsets: Column = minutes - self._earlier(minutes).argmin(1)
        return onsets

    def _earlier(self, minutes: Column) -> Column:
        """For each minute, the totals before it, latest first."""
        return sliding_window_view(self._totals, MEMORY_MINUTES)[minutes, ::-1]


def _surge_evidence(counts: Column, usual: Column) -> Column:
    evidence: Column = counts * log(SURGE) - (SURGE - 1) * usual
    return evidence


def _baseline(counts: Column, watched: Column) -> tuple[Column, Column]:
    """For each hour after the history: the usual count a minute (NaN if unknown), and its overdispersion."""
    hourly = counts.reshape(-1, 24, 60).sum(2)
    earlier, known = _earlier_days(np.where(watched, hourly, np.nan)), _earlier_days(watched).sum(2)
    # An earlier crisis is capped, so that it does not become the norm.
    middle = _median(earlier)
    total = np.nansum(np.minimum(earlier, (1.5 * middle + 3 * np.sqrt(middle) + 2)[..., None]), 2)
    # Leaning high by one standard error keeps a short history from raising false alerts.
    usual = (total + np.sqrt(total) + 0.5) / np.where(known, known, np.nan)
    # A weekday that was busier in both of the last two weeks is expected to be so again.
    usual = np.fmax(usual, np.minimum(earlier[..., 0], earlier[..., 7]))
    # The mean with its neighbours fills a dip that is only chance.
    beside = np.pad(usual, ((0, 0), (1, 1)), "wrap")
    usual = np.fmax(usual, (beside[:, :-2] + usual + beside[:, 2:]) / 3)
    # A brand whose hours often run high or low by themselves gets more room.
    usual *= 1 + np.minimum(5 * _restlessness(earlier), _MAX_ALLOWANCE)[:, None]

    # At first there is no rhythm, and the busiest of the last 24 hours stands in for it. That floor halves
    # with each day of history, since a recording often begins with a trickle.
    recent = sliding_window_view(np.where(watched, hourly, -1).ravel()[:-1], 24)[(HISTORY_DAYS - 1) * 24 :]
    busiest = recent.max(1).reshape(-1, 24)
    stand_in = np.where(busiest >= 0, busiest + np.sqrt(np.abs(busiest)) + 2, np.nan)
    rate = np.fmax(np.where(known, usual, np.nan), stand_in / 2**known) / 60
    # A surge takes more evidence where posts come in bursts, and where the history is short.
    spread = np.maximum(_burstiness(counts, watched)[:, None], 1 + rate / _BUSY) + 2 / (known + 1) ** 2
    return rate.reshape(-1, 1), spread.reshape(-1, 1)


def _restlessness(earlier: Column) -> Column:
    """By day: the relative variance, beyond chance, of an hour from one earlier day to the next."""
    change, both = np.diff(earlier), earlier[..., 1:] + earlier[..., :-1]
    scale = np.nansum(both * (both - 1), 1) / 2
    daily = np.nansum(change**2 - both, 1) / np.where(scale, scale, np.nan)
    excess: Column = np.fmax(_median(daily), 0)
    return excess


def _burstiness(counts: Column, watched: Column) -> Column:
    """By day: how much slots varied within their hour on a typical earlier day. Chance gives 1."""
    slots = counts.reshape(-1, 24, 60 // _SLOT_MINUTES, _SLOT_MINUTES).sum(3) * watched[..., None]
    total = slots.sum((1, 2))
    daily = slots.var(2, ddof=1).sum(1) * slots.shape[2] / np.where(total, total, np.nan)
    return np.nan_to_num(_median(_earlier_days(daily)), nan=1)


def _earlier_days(daily: Column) -> Column:
    """Adds a last axis: the values on the days of history before each day, oldest first."""
    return sliding_window_view(daily[:-1], HISTORY_DAYS, axis=0)


def _median(values: Column) -> Column:
    """The lower median along the last axis, without NaNs. `np.nanmedian` is slow, and warns of empty rows."""
    middle = np.maximum(np.count_nonzero(~np.isnan(values), axis=-1) - 1, 0) // 2
    return np.take_along_axis(np.sort(values), middle[..., None], -1)[..., 0]
