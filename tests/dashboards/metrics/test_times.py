from datetime import UTC, datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.dashboards.metrics.selection import ParameterError, Selection
from brandpulse.dashboards.metrics.times import (
    DAY,
    HOUR,
    INTERVALS,
    MINUTE,
    bucket_edges,
    iso,
    local,
    parse_time,
    previous_start,
)
from brandpulse.stream.post import now_ms
from tests.dashboards.seeding import Feed, said
from tests.support import MARCH_2026

SAIGON, NEW_YORK = ZoneInfo("Asia/Ho_Chi_Minh"), ZoneInfo("America/New_York")
# Santiago and Havana change their clocks at midnight, and Lord Howe by half an hour.
ODD_ZONES = (
    "America/New_York",
    "America/Santiago",
    "America/Havana",
    "Australia/Lord_Howe",
    "Asia/Kathmandu",
)


def day(text, zone):
    return parse_time(text, zone), parse_time(text, zone, end=True)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("2026-03-03", "2026-03-02T17:00:00Z", "2026-03-03T17:00:00Z"),
        ("2026-12", "2026-11-30T17:00:00Z", "2026-12-31T17:00:00Z"),
        (" 2026-03-03 01:30 ", "2026-03-02T18:30:00Z", None),
        ("2026-03-03t01:30z", "2026-03-03T01:30:00Z", None),
        ("2026-03-03T01:30:00 01:00", "2026-03-03T00:30:00Z", None),
        ("1772323200001", "2026-03-01T00:00:00.001Z", None),
        ("1772323200", "2026-03-01T00:00:00Z", None),
    ],
)
def test_times_as_people_type_them(text, start, end):
    assert [iso(moment) for moment in day(text, SAIGON)] == [start, end or start]


def test_times_relative_to_now():
    before = now_ms()
    assert before <= parse_time("now-6h", UTC) + 6 * HOUR <= parse_time("7d", UTC) + 7 * DAY <= now_ms()


@pytest.mark.parametrize(
    "text", ["03/04/2026", "2026-02-30", "2026-13", "9999-12-31", "2026", "999999w", "٣d?"]
)
def test_an_unclear_time_is_refused(text):
    with pytest.raises(ParameterError, match=r"^to: .* Write it as"):
        parse_time(text, SAIGON, "to", end=True)


@pytest.mark.parametrize(("date", "hours"), [("2026-03-08", 23), ("2026-11-01", 25)])
def test_a_day_on_which_the_clocks_change(date, hours):
    start, end = day(date, NEW_YORK)
    assert end - start == hours * HOUR
    assert bucket_edges(start, end, "1d", NEW_YORK) == [start, end]
    assert len(bucket_edges(start, end, "1h", NEW_YORK)) == hours + 1
    assert [local(edge, NEW_YORK).hour for edge in bucket_edges(start, end, "6h", NEW_YORK)] == [
        0,
        6,
        12,
        18,
        0,
    ]
    assert previous_start(end, end + DAY, NEW_YORK) == start


@given(
    st.sampled_from(ODD_ZONES),
    st.sampled_from(list(INTERVALS)),
    st.integers(0, 365 * DAY),
    st.integers(1, 60),
)
def test_buckets_cover_the_range_once_and_follow_the_calendar(name, interval, offset, length):
    zone, start = ZoneInfo(name), MARCH_2026 + offset
    end = start + length * max(INTERVALS[interval], 30 * MINUTE)
    edges = bucket_edges(start, end, interval, zone)
    assert edges[0] <= start < edges[1]
    assert edges[-2] < end <= edges[-1]
    for first, after in pairwise(edges):
        assert first < after
        opens, closes, next_opens = (local(moment, zone).date() for moment in (first, after - 1, after))
        period = {"1w": "%G%V", "1mo": "%Y%m"}.get(interval, "%F")
        assert opens.strftime(period) == closes.strftime(period)
        assert INTERVALS[interval] < DAY or closes.strftime(period) != next_opens.strftime(period)


def test_a_post_counts_on_its_local_day(store):
    Feed(store).send(said(1, "positive", datetime(2026, 3, 2, 18, 30, tzinfo=UTC).timestamp() * 1000))
    insights = Insights(store, zone=SAIGON)
    points = insights.series(Selection(*day("2026-03", SAIGON), brands=("acme",)), "1d")
    assert [local(point.time, SAIGON).day for point in points if point.mentions] == [3]
    assert len(points) == 31
