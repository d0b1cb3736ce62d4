from zoneinfo import ZoneInfo

from brandpulse.dashboards.metrics.corrections import mark_spam
from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.dashboards.metrics.selection import Selection
from brandpulse.dashboards.metrics.times import DAY, HOUR, MINUTE
from brandpulse.dashboards.settings import AlertSettings
from brandpulse.stream.amendments import correct_label
from brandpulse.stream.post import now_ms
from brandpulse.stream.sources.status import Gap, SourceStatus, source_statuses
from brandpulse.stream.store.rows import post_key
from tests.dashboards.alerts.crisis import crisis
from tests.dashboards.seeding import Feed, chatter, said
from tests.support import MARCH_2026

END = MARCH_2026 + 10 * DAY


def test_an_alert_says_when_why_and_who(store):
    crisis(store, END)
    insights = Insights(store)
    [alert] = insights.alerts(Selection())
    assert (alert.kind, alert.brand, alert.ongoing) == ("negativity", "acme", False)
    assert (alert.start, alert.time, alert.end) == (END - 5 * MINUTE, END - 3 * MINUTE, END)
    assert alert.text == (
        "12 of 12 mentions in 2 minutes were negative, where one or none would be usual. "
        "It reached 30 mentions in 5 minutes."
    )
    assert alert.drivers == "mouldy sandwich"
    assert alert.authors == "eater29, eater28, eater27, eater26, eater25"
    assert not insights.alerts(Selection(start=END)) + insights.alerts(Selection(brands=("globex",)))
    [later] = Insights(store, alerts=AlertSettings(min_mentions=20)).alerts(Selection())
    assert later.time == END - MINUTE


def test_posts_sent_twice_raise_nothing(store):
    calm = chatter(END - 4 * DAY, END, 6)
    Feed(store).send(*calm, *calm[-100:])
    Feed(store).send(*calm[-100:])
    assert not Insights(store).alerts(Selection())


def test_an_alert_follows_corrections_and_late_posts(store):
    complaints, insights = crisis(store, END), Insights(store)
    assert insights.alerts(Selection())[0].authors.startswith("eater29")
    mark_spam(store, None, "eater29", None, True)
    assert insights.alerts(Selection())[0].authors.startswith("eater28")

    Feed(store).send(*chatter(END - 25 * DAY, END - 10 * DAY, 3, "Acme sent me a mouldy sandwich"))
    assert insights.alerts(Selection(start=END - HOUR))[0].drivers == ""

    for post in complaints:
        correct_label(store, post_key("x", post.id), "acme", "positive")
    assert insights.alerts(Selection()) == Insights(store).alerts(Selection())
    assert insights.alerts(Selection())[-1].kind == "volume"


def test_stale_sources_and_long_gaps_are_alerts(store):
    gaps = [Gap(END - DAY, END - DAY + 3 * HOUR, "the stream dropped"), Gap(END - 9000, END, "a reconnect")]
    statuses = source_statuses(store)
    statuses.put("x", SourceStatus(current_at=END, stale_at=END + MINUTE, trouble="HTTP 503", gaps=gaps))
    statuses.put("bluesky", SourceStatus(current_at=now_ms(), stale_at=now_ms() + HOUR))
    statuses.put("mastodon", SourceStatus(current_at=END, stale_at=END, stopped=True))
    Feed(store).send(said(1, "neutral"))
    insights = Insights(store, zone=ZoneInfo("Asia/Ho_Chi_Minh"))

    gap, stale = insights.alerts(Selection())
    assert (gap.kind, gap.title) == ("gap", "The source x missed 3 hours of posts")
    assert "the stream dropped" in gap.text
    assert (stale.kind, stale.source, stale.ongoing) == ("stale", "x", True)
    assert "since 11 Mar 2026 07:00 (Asia/Ho_Chi_Minh), so posts may be missing. HTTP 503" in stale.text
    assert insights.alerts(Selection(END - DAY + HOUR, END - DAY + 2 * HOUR)) == [gap]
    assert [(row.source, row.state, row.gaps, row.missed_seconds) for row in insights.sources()] == [
        ("bluesky", "live", 0, 0),
        ("mastodon", "stopped", 0, 0),
        ("x", "stale", 2, 10_809),
    ]
    assert insights.status().stale_sources == 1
