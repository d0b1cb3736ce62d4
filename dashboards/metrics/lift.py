"""A difference in differences between two periods, with an interval that allows for clustering.

Posts are not independent: a day has its news, and an author has a temper. Each estimate is linearised,
which gives every mention a share in its error. The shares are summed by day for one interval and by author
for another, and the wider is reported.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import expm1, log, sqrt

import numpy as np

from brandpulse.dashboards.metrics.arrays import Column
from brandpulse.dashboards.metrics.scope import OUTCOMES, Mentions
from brandpulse.dashboards.metrics.summary import Z95

MIN_DAYS = 3

_SENTIMENT = np.array([-1, 0, 1, 0])
_SCORED = np.array([1, 1, 1, 0])
_MAX_CARRY_OVER = 0.5

# From a group's counts by outcome, its statistic, and what one mention of each outcome adds to its error.
_Statistic = Callable[[Column], tuple[float, Column]]


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


class Group:
    """The mentions of one or more brands over the days that `edges` bound."""

    def __init__(self, parts: Sequence[Mentions], edges: Column) -> None:
        self.parts = [part.between(edges[0], edges[-1]) for part in parts]
        self.daily = sum(
            (part.counts_over(edges) for part in parts), np.zeros((len(edges) - 1, OUTCOMES), int)
        )


class Comparison:
    """The first `split` days come before the campaign. Without a control, the brand stands alone."""

    def __init__(self, brand: Group, control: Group | None, edges: Column, split: int) -> None:
        self._groups = [(1, brand), *([(-1, control)] if control else [])]
        self._start = edges[split]
        self._durations = np.diff(edges)
        self._periods = [(-1, slice(split)), (1, slice(split, None))]

    def volume(self) -> Estimate:
        """In percent. The control, or else the time that has passed, says how much talk to expect."""
        value, by_day, author_variance = self._contrast(_log_volume)
        if len(self._groups) == 1:
            for sign, period in self._periods:
                duration = self._durations[period].sum()
                value -= sign * log(duration)
                by_day[period] -= sign * self._durations[period] / duration
        margin = self._margin(by_day, author_variance)
        return Estimate(*(100 * expm1(value + offset) for offset in (0, -margin, margin)))

    def sentiment(self) -> Estimate:
        """In points of net sentiment."""
        value, by_day, author_variance = self._contrast(_net_sentiment)
        # Keeps a handful of posts that all agree from looking certain.
        scored = [
            (group.daily[period] @ _SCORED).sum() for _, group in self._groups for _, period in self._periods
        ]
        margin = self._margin(by_day, author_variance + sum(2 / count**2 for count in scored))
        return Estimate(*(100 * (value + offset) for offset in (0, -margin, margin)))

    def _contrast(self, statistic: _Statistic) -> tuple[float, Column, float]:
        value, by_day, author_variance = 0.0, np.zeros(len(self._durations)), 0.0
        for group_sign, group in self._groups:
            shares = []
            for period_sign, period in self._periods:
                level, share = statistic(group.daily[period].sum(0))
                value += group_sign * period_sign * level
                shares.append(group_sign * period_sign * share)
                by_day[period] += group.daily[period] @ shares[-1]
            author_variance += sum(self._author_variance(part, *shares) for part in group.parts)
        return value, by_day, author_variance

    def _author_variance(self, mentions: Mentions, before: Column, during: Column) -> float:
        earlier, later = np.split(mentions["label"], [np.searchsorted(mentions.times, self._start)])
        shares = np.concatenate([before.take(earlier), during.take(later)])
        authors = mentions["author_number"]
        named, nameless = np.bincount(authors, shares)[1:], shares[authors == 0]
        return float(named @ named + nameless @ nameless)

    def _margin(self, by_day: Column, author_variance: float) -> float:
        before, during = (by_day[period] for _, period in self._periods)
        variance = _variance_of_sum(before)
        freedom = len(before) - 1.0
        if len(during) < MIN_DAYS:
            # Too few days to show their own spread: they are taken to vary as those before did.
            variance += variance * len(before) / len(during)
        elif (both := variance + (other := _variance_of_sum(during))) > 0:
            freedom = both**2 / (variance**2 / freedom + other**2 / (len(during) - 1))  # Welch
            variance = both
        by_days = _student_975(freedom) * sqrt(variance * _carry_over(before, during))
        return max(by_days, Z95 * sqrt(author_variance))


def _log_volume(counts: Column) -> tuple[float, Column]:
    return log(counts.sum()), np.full(OUTCOMES, 1 / counts.sum())


def _net_sentiment(counts: Column) -> tuple[float, Column]:
    scored = counts @ _SCORED
    net = counts @ _SENTIMENT / scored
    return float(net), (_SENTIMENT - net) * _SCORED / scored


def _variance_of_sum(errors: Column) -> float:
    return float(errors @ errors) * len(errors) / (len(errors) - 1)


def _carry_over(*periods: Column) -> float:
    """How much the variance grows because one day's news lasts into the next, as in an AR(1) series."""
    scaled = [errors * len(errors) for errors in periods]
    if not (spread := sum(errors @ errors for errors in scaled)):
        return 1
    seen = sum(errors[1:] @ errors[:-1] for errors in scaled) / spread
    # A short series understates its own correlation.
    correlation = min(max(seen + (1 + 3 * seen) / sum(map(len, scaled)), 0), _MAX_CARRY_OVER)
    return float((1 + correlation) / (1 - correlation))


def _student_975(freedom: float) -> float:
    """Fisher's expansion of Student's quantile, within 1% from two degrees of freedom."""
    return Z95 + sum(term / freedom**power for power, term in enumerate((2.3723, 2.8225, 2.5558, 1.5895), 1))
