"""Live sources that have gone quiet or missed posts, which would otherwise look like calm."""

from collections.abc import Iterator
from datetime import tzinfo

from brandpulse.dashboards.metrics.shapes import Alert, SourceRow
from brandpulse.dashboards.metrics.times import MINUTE, duration, local
from brandpulse.stream.sources.status import Gap, SourceStatus, source_statuses
from brandpulse.stream.store.store import Store

# Every reconnect can leave a gap of seconds, which no chart would show.
NOTABLE_GAP = 5 * MINUTE


def source_rows(store: Store, now: int) -> list[SourceRow]:
    return [
        SourceRow(
            source=name,
            state=status.state(now),
            last_heard=status.current_at,
            age_seconds=None if status.current_at is None else max(now - status.current_at, 0) / 1000,
            detail=status.trouble or "",
            gaps=len(status.gaps),
            missed_seconds=sum(gap.end - gap.start for gap in status.gaps) / 1000,
        )
        for name, status in source_statuses(store).all().items()
    ]


def source_alerts(store: Store, now: int, zone: tzinfo) -> Iterator[Alert]:
    """One for each source that is stale now, and one for each long gap."""
    for name, status in source_statuses(store).all().items():
        if status.state(now) == "stale":
            yield _stale_alert(name, status, now, zone)
        yield from (_gap_alert(name, gap) for gap in status.gaps if gap.end - gap.start >= NOTABLE_GAP)


def missed_time(store: Store, start: int, end: int) -> dict[str, int]:
    """By source, how much of the range lies in its gaps."""
    return {
        name: sum(max(min(gap.end, end) - max(gap.start, start), 0) for gap in status.gaps)
        for name, status in source_statuses(store).all().items()
    }


def _stale_alert(name: str, status: SourceStatus, now: int, zone: tzinfo) -> Alert:
    heard = status.current_at
    silence = "has not been heard from" + (
        f" since {local(heard, zone):%d %b %Y %H:%M} ({zone})" if heard else ""
    )
    return Alert(
        id=f"{name}:stale:{heard or 0}",
        kind="stale",
        brand=None,
        source=name,
        time=status.stale_at,
        start=heard or status.stale_at,
        end=now,
        ongoing=True,
        title=f"The source {name} is stale",
        text=f"It {silence}, so posts may be missing. {status.trouble or ''}".strip(),
    )


def _gap_alert(name: str, gap: Gap) -> Alert:
    return Alert(
        id=f"{name}:gap:{gap.start}",
        kind="gap",
        brand=None,
        source=name,
        time=gap.end,
        start=gap.start,
        end=gap.end,
        ongoing=False,
        title=f"The source {name} missed {duration(gap.end - gap.start)} of posts",
        text=f"Counts for this time are too low. The cause: {gap.cause}.",
    )
