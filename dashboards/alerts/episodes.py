"""From the minutes that tripped to one alert for each surge."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from brandpulse.dashboards.alerts.detector import Trip, trips
from brandpulse.dashboards.metrics.scope import Mentions
from brandpulse.dashboards.metrics.shapes import Alert
from brandpulse.dashboards.metrics.times import DAY, MINUTE
from brandpulse.dashboards.settings import AlertSettings


@dataclass
class Episode:
    kind: Literal["negativity", "volume"]
    first: Trip
    end: int
    # Reading the posts behind it is slow, so it is done when first asked for.
    described: Alert | None = None


class Episodes:
    """One brand's. A change to its mentions cannot alter what came before, so only the rest is redone."""

    def __init__(self, settings: AlertSettings) -> None:
        self.found: list[Episode] = []
        self._settings = settings
        self._trips: list[Trip] = []

    def update(self, mentions: Mentions, changed_from: int) -> None:
        midnight = changed_from // DAY * DAY
        del self._trips[bisect_left(self._trips, midnight + 1, key=lambda trip: trip.time) :]
        self._trips += [t for t in trips(mentions, midnight) if t.mentions >= self._settings.min_mentions]
        settled = [episode for episode in self.found if episode.end + self._cooldown < changed_from]
        resume = bisect_left(self._trips, settled[-1].end + 1, key=lambda trip: trip.time) if settled else 0
        self.found = settled
        self._extend(self._trips[resume:])

    @property
    def _cooldown(self) -> int:
        return self._settings.cooldown_minutes * MINUTE

    def _extend(self, later: Iterable[Trip]) -> None:
        for trip in later:
            last = self.found[-1] if self.found else None
            if last is None or trip.time - last.end > self._cooldown:
                self.found.append(Episode("negativity" if _is_negative(trip) else "volume", trip, trip.time))
            elif last.kind == "volume" and trip.soured:
                # Buzz that turns sour is news, even within the cooldown.
                self.found.append(Episode("negativity", trip, trip.time))
            else:
                last.end = trip.time


def _is_negative(trip: Trip) -> bool:
    """More talk brings more negative talk too. It is negativity when the share has risen as well."""
    usual = min(trip.expected_negative / trip.expected_mentions, 1)
    return trip.soured or trip.negative / trip.mentions >= usual + (1 - usual) / 4
