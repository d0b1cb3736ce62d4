"""Times as people type them, and buckets that follow the clock and calendar of their zone."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from itertools import count

from brandpulse.dashboards.metrics.selection import ParameterError
from brandpulse.stream.post import now_ms

MINUTE = 60_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR
FOREVER = 2**62

INTERVALS = {
    **{f"{minutes}m": minutes * MINUTE for minutes in (1, 5, 15, 30)},
    **{f"{hours}h": hours * HOUR for hours in (1, 3, 6, 12)},
    "1d": DAY,
    "1w": 7 * DAY,
    "1mo": 30 * DAY,
}
AUTO_BUCKETS = 200
MAX_BUCKETS = 5000

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_YEARS = range(1900, 2300)
_UNITS = {"m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}


def parse_time(text: str, zone: tzinfo, name: str = "time", end: bool = False) -> int:
    """With `end`, a day or a month means its end, so that a range includes it."""
    try:
        moment = _parse(text.strip(), zone, end)
        if local(moment - end, zone).year in _YEARS:
            return moment
    except (ValueError, OverflowError):
        pass
    raise ParameterError(
        name,
        f"{text[:40]!r} is not a time from {_YEARS[0]} to {_YEARS[-1]}. Write it as 2026-03-31, "
        "2026-03-31T14:00, 2026-03-31T14:00+07:00, 2026-03, yesterday, now-6h, 7d or Unix milliseconds",
    )


def iso(moment: int) -> str:
    return local(moment, UTC).isoformat(timespec="milliseconds" if moment % 1000 else "seconds")[:-6] + "Z"


def duration(span: int) -> str:
    for size, unit in ((DAY, "days"), (HOUR, "hours"), (MINUTE, "minutes")):
        if span >= 2 * size:
            return f"{round(span / size):,} {unit}"
    return "a minute"


def local(moment: int, zone: tzinfo) -> datetime:
    return (_EPOCH + timedelta(milliseconds=moment)).astimezone(zone)


@lru_cache(maxsize=2**15)
def day_start(day: date, zone: tzinfo) -> int:
    return _milliseconds(datetime.combine(day, time(), zone))


def day_edges(first: date, last: date, zone: tzinfo) -> list[int]:
    """The start of each day, and the end of the last."""
    return [day_start(date.fromordinal(n), zone) for n in range(first.toordinal(), last.toordinal() + 2)]


def previous_start(start: int, end: int, zone: tzinfo) -> int:
    """Whole days are set against as many whole days, even where one of them has 23 or 25 hours."""
    first, last = local(start, zone).date(), local(end, zone).date()
    if (day_start(first, zone), day_start(last, zone)) == (start, end):
        return day_start(first - (last - first), zone)
    return start - (end - start)


def bucket_edges(start: int, end: int, interval: str, zone: tzinfo) -> list[int]:
    """The start of each bucket that the range touches, and the end of the last."""
    if interval == "auto":
        interval = next((k for k, size in INTERVALS.items() if end - start <= size * AUTO_BUCKETS), "1mo")
    if interval not in INTERVALS:
        raise ParameterError("interval", f"{interval[:40]!r} is not one of auto, {', '.join(INTERVALS)}")
    if end - start > INTERVALS[interval] * MAX_BUCKETS:
        raise ParameterError(
            "interval", f"{interval} makes over {MAX_BUCKETS:,} buckets: take a longer one or a shorter range"
        )
    edges = [start]
    for edge in _edges_from(local(start, zone).date(), interval, zone):
        if edges[-1] >= end:
            break
        if edge <= start:
            edges = [edge]
        elif edge > edges[-1]:
            edges.append(edge)
    return edges


def _edges_from(day: date, interval: str, zone: tzinfo) -> Iterator[int]:
    size = INTERVALS[interval]
    for step in count():
        if interval == "1mo":
            yield day_start(_month_after(day, step), zone)
        elif interval == "1w":
            yield day_start(day + timedelta(7 * step - day.weekday()), zone)
        elif size <= HOUR:
            # Counted in elapsed time, so that an hour which the clock repeats gets its own bucket.
            midnight, next_midnight = (day_start(day + timedelta(step + n), zone) for n in (0, 1))
            yield from range(midnight, next_midnight, size)
        else:
            yield _milliseconds(datetime.combine(day, time(), zone) + timedelta(milliseconds=step * size))


def _parse(text: str, zone: tzinfo, end: bool) -> int:
    word = text.lower()
    if word == "now":
        return now_ms()
    if word in ("today", "yesterday"):
        return day_start(local(now_ms(), zone).date() + timedelta(end - (word == "yesterday")), zone)
    if ago := re.fullmatch(r"(?:now)?-?(\d{1,6})([mhdw])", word):
        return now_ms() - int(ago[1]) * _UNITS[ago[2]]
    if re.fullmatch(r"0|-?\d{11,14}", text):
        return int(text)
    if re.fullmatch(r"\d{9,10}", text):
        return int(text) * 1000
    if re.fullmatch(r"\d{4}-\d\d", text):
        return day_start(_month_after(date.fromisoformat(f"{text}-01"), end), zone)
    if re.fullmatch(r"\d{4}-?\d\d-?\d\d", text):
        return day_start(date.fromisoformat(text) + timedelta(end), zone)
    # A plus sign that was not escaped in a URL arrives as a space.
    moment = datetime.fromisoformat(re.sub(r"(?<=:\d\d)([.\d]*) (?=\d\d:?\d\d$)", r"\1+", text.upper()))
    return _milliseconds(moment if moment.tzinfo else moment.replace(tzinfo=zone))


def _month_after(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, 1)


def _milliseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(milliseconds=1)
