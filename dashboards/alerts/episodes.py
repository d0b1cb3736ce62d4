"""From the minutes that tripped to one alert for each surge."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from brandpulse.dashboards.alerts.detector import HISTORY_DAYS, Trip, trips
from brandpulse.dashboards.metrics.scope import Mentions
from brandpulse.dashboards.metrics.times import DAY, FOREVER, MINUTE
from brandpulse.dashboards.settings import AlertSettings
from brandpulse.stream.store.rows import NEGATIVE

# Of the busiest author's posts, this many count towards raising an alert.
POSTS_PER_AUTHOR = 2


@dataclass
class Episode:
    kind: Literal["negativity", "volume"]
    first: Trip
    end: int


class Episodes:
    """One brand's. A change on one day can alter only the trips that have that day in their history."""

    def __init__(self, settings: AlertSettings) -> None:
        self.found: list[Episode] = []
        self._cooldown, self._min_mentions = settings.cooldown_minutes * MINUTE, settings.min_mentions
        self._trips: dict[int, list[Trip]] = {}
        self._first_day: set[int] = set()

    def update(self, mentions: Mentions, changed_days: set[int]) -> None:
        # Watching begins at the first mention, so an earlier one changes the day that used to be first.
        first_day = set((mentions.times[:1] // DAY).tolist())
        changed_days = changed_days | (first_day ^ self._first_day)
        self._first_day = first_day
        days = {day + later for day in changed_days for later in range(HISTORY_DAYS + 2)}
        self._trips = {day: found for day, found in self._trips.items() if day not in days}
        for trip in trips(mentions, days, self._min_mentions):
            self._trips.setdefault(trip.day, []).append(trip)

        self.found = [episode for episode in self.found if episode.end + self._cooldown < min(days) * DAY]
        settled = self.found[-1].end if self.found else -FOREVER
        for day in sorted(day for day in self._trips if day >= settled // DAY):
            self._extend(mentions, (trip for trip in self._trips[day] if trip.time > settled))

    def _extend(self, mentions: Mentions, later: Iterable[Trip]) -> None:
        for trip in later:
            last = self.found[-1] if self.found and trip.time - self.found[-1].end <= self._cooldown else None
            # Buzz that turns sour is news, even within the cooldown.
            if last and not (last.kind == "volume" and trip.soured):
                last.end = trip.time
            elif not _rests_on_one_author(mentions, trip):
                self.found.append(Episode("negativity" if _is_negative(trip) else "volume", trip, trip.time))


def _rests_on_one_author(mentions: Mentions, trip: Trip) -> bool:
    """One customer's long thread is no surge."""
    behind = mentions.between(trip.start, trip.time)
    if trip.spare_is_negative:
        behind = behind.where(behind["label"] == NEGATIVE)
    authors = behind["author_number"]
    _, posts = np.unique(authors[authors != 0], return_counts=True)
    return bool(posts.max(initial=0) - POSTS_PER_AUTHOR > trip.spare)


def _is_negative(trip: Trip) -> bool:
    """More talk brings more negative talk too. It is negativity when the share has risen as well."""
    usual = min(trip.expected_negative / trip.expected_mentions, 1)
    return trip.soured or trip.negative / trip.mentions >= usual + (1 - usual) / 4
