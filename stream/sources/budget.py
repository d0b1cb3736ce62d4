"""A daily limit on what a source may use."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta, tzinfo

from brandpulse.stream.post import now_ms
from brandpulse.stream.sources.source import Pause
from brandpulse.stream.sources.status import Spending


class Budget:
    def __init__(self, limit: int, unit: str, zone: tzinfo, saved: Spending | None) -> None:
        self._limit = limit
        self._unit = unit
        self._zone = zone
        self._used = {saved.day: saved.used} if saved else {}

    def left(self) -> int:
        return max(0, self._limit - self._used.get(self._now().date().isoformat(), 0))

    def spend(self, amount: int) -> Spending:
        day = self._now().date().isoformat()
        self._used = {day: self._used.get(day, 0) + amount}
        return Spending(day, self._used[day], self._limit)

    def seconds_to_midnight(self) -> float:
        now = self._now()
        midnight = datetime.combine(now.date() + timedelta(days=1), time(), self._zone)
        return midnight.timestamp() - now.timestamp()

    def wait_until_open(self) -> Iterator[Pause]:
        while not self.left():
            trouble = f"today's limit of {self._limit:,} {self._unit} is used up until midnight, {self._zone}"
            yield Pause(self.seconds_to_midnight(), trouble)

    def _now(self) -> datetime:
        return datetime.fromtimestamp(now_ms() / 1000, self._zone)
