"""What is stored about each live source. Times are Unix milliseconds."""

from typing import Literal

import msgspec

from brandpulse.stream.store.documents import Documents
from brandpulse.stream.store.store import Store

State = Literal["live", "stale", "stopped"]
# A place in each feed that a source follows. Only that source knows what it means.
Cursor = dict[str, str]


class Gap(msgspec.Struct, frozen=True):
    """A stretch whose posts were missed."""

    start: int
    end: int
    cause: str


class Spending(msgspec.Struct, frozen=True):
    """Paid posts or quota units used on one day of the service's own calendar."""

    day: str
    used: int
    limit: int


class SourceStatus(msgspec.Struct):
    cursor: Cursor = {}
    # Everything that the source had up to this time is safe, but for the gaps.
    current_at: int | None = None
    stale_at: int = 0
    # Ended on purpose. A process that died or failed turns stale instead.
    stopped: bool = False
    # Why it is waiting, or why it failed.
    trouble: str | None = None
    gaps: list[Gap] = []
    spending: Spending | None = None

    def state(self, now: int) -> State:
        return "stopped" if self.stopped else "stale" if now > self.stale_at else "live"


def source_statuses(store: Store) -> Documents[SourceStatus]:
    return store.documents("sources", SourceStatus)
