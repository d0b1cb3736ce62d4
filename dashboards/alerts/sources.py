"""Live sources that have gone quiet, which would otherwise look like calm."""

from brandpulse.dashboards.metrics.shapes import Alert, SourceRow
from brandpulse.dashboards.metrics.times import iso
from brandpulse.stream.sources.status import source_statuses
from brandpulse.stream.store.store import Store


def source_rows(store: Store, now: int) -> list[SourceRow]:
    return [
        SourceRow(
            source=name,
            state=status.state(now),
            last_heard=status.current_at,
            age_seconds=None if status.current_at is None else max(now - status.current_at, 0) / 1000,
            detail=status.trouble or "",
        )
        for name, status in source_statuses(store).all().items()
    ]


def stale_alerts(store: Store, now: int) -> list[Alert]:
    """One for each source that is stale now."""
    alerts = []
    for name, status in source_statuses(store).all().items():
        if status.state(now) == "stale":
            heard = status.current_at
            silence = "has not been heard from" + (f" since {iso(heard // 1000 * 1000)}" if heard else "")
            alerts.append(
                Alert(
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
            )
    return alerts
