import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from brandpulse.dashboards.alerts import notifier
from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.dashboards.metrics.selection import Selection
from brandpulse.dashboards.metrics.times import DAY, HOUR, MINUTE
from brandpulse.dashboards.settings import AlertSettings
from brandpulse.stream.sources.status import Gap, SourceStatus, source_statuses
from brandpulse.stream.store.store import Store
from tests.dashboards.alerts.crisis import crisis
from tests.dashboards.alerts.webhook import listening
from tests.dashboards.seeding import Feed, said
from tests.support import ACME, GLOBEX, MARCH_2026

NOW = MARCH_2026 + 10 * DAY


@pytest.fixture
def webhook():
    with listening() as server:
        yield server


def server(store, webhook, brands=()):
    """With a store object of its own, as another process would have."""
    settings = AlertSettings(webhook=webhook.url)
    return notifier.Notifier(Insights(Store(store.connection), brands, alerts=settings), settings.webhook)


def test_each_alert_is_sent_once_however_many_servers_run(store, webhook):
    crisis(store, NOW)
    crisis(store, NOW, "Globex")
    servers = [server(store, webhook, brands) for brands in ([ACME], [ACME], [ACME], [GLOBEX], [])]
    with ThreadPoolExecutor(len(servers)) as pool:
        list(pool.map(lambda each: [each.step(NOW + n * MINUTE) for n in range(4)], servers))
    titles = sorted(text.splitlines()[0] for text in webhook.texts())
    assert titles == ["Acme: a surge of negative posts", "Globex: a surge of negative posts"]
    assert "About: mouldy sandwich. Led by: eater29" in webhook.texts()[0]


def test_each_webhook_is_told(store, webhook):
    crisis(store, NOW)
    with listening() as other:
        for each in (webhook, other):
            server(store, each).step(NOW)
        assert len(webhook.texts()) == len(other.texts()) == 1


def test_history_pages_nobody(store, webhook):
    crisis(store, NOW - 20 * MINUTE)
    source_statuses(store).put("x", SourceStatus(stopped=True, gaps=[Gap(NOW - HOUR, NOW, "skipped")]))
    assert len(Insights(store).alerts(Selection())) == 2
    server(store, webhook).step(NOW)
    assert not webhook.texts()


def test_a_late_post_that_moves_the_alert_sends_nothing_but_the_next_surge_does(store, webhook):
    crisis(store, NOW)
    sender = server(store, webhook)
    sender.step(NOW)
    Feed(store).send(*(said(f"late{n}", "negative", NOW - 9 * MINUTE) for n in range(9)))
    sender.step(NOW + MINUTE)
    assert len(webhook.texts()) == 1
    crisis(store, NOW + 3 * HOUR)
    sender.step(NOW + 3 * HOUR)
    assert len(webhook.texts()) == 2


def test_it_retries_with_growing_pauses_and_keeps_the_url_out_of_the_log(store, webhook, caplog):
    crisis(store, NOW)
    webhook.answers = [(500, {}), (None, {}), (429, {"Retry-After": "1800"})]
    sender, attempts = server(store, webhook), []
    for seconds in (0, 1, 2, 5, 6, 1805, 1806, 4000):
        sender.step(NOW + 1000 * seconds)
        attempts.append(len(webhook.texts()))
    assert attempts == [1, 1, 2, 2, 3, 3, 4, 4]
    assert "HTTP 500" in caplog.text
    assert "s3cret" not in caplog.text


def test_it_gives_up_on_old_news(store, webhook, caplog):
    crisis(store, NOW)
    webhook.answers = [(503, {})]
    sender = server(store, webhook)
    for hours in (0, 7, 8):
        sender.step(NOW + hours * HOUR)
    assert len(webhook.texts()) == caplog.text.count("Gave up") == 1


def test_another_server_takes_over_from_one_that_died(store, webhook, monkeypatch):
    crisis(store, NOW)
    webhook.answers = [(500, {})]
    monkeypatch.setattr(notifier, "_LEASE_SECONDS", 0.05)
    for minutes in range(3):
        server(store, webhook).step(NOW + minutes * MINUTE)
        time.sleep(0.06)
    assert len(webhook.texts()) == 2


def test_a_source_that_fails_again_within_the_cooldown_is_reported_after_it(store, webhook, monkeypatch):
    sender, sent = server(store, webhook), []
    for heard, minutes in ((-9, 0), (-9, 1), (5, 8), (5, 180), (5, 600)):
        last, now = NOW + heard * MINUTE, NOW + minutes * MINUTE
        monkeypatch.setattr("brandpulse.dashboards.metrics.insights.now_ms", lambda now=now: now)
        source_statuses(store).put("x", SourceStatus(current_at=last, stale_at=last + MINUTE))
        sender.step(now)
        sent.append(len(webhook.texts()))
    assert sent == [1, 1, 1, 2, 2]
    assert webhook.texts()[0].startswith("The source x is stale")


def test_markup_stays_text(store, webhook):
    crisis(store, NOW, author=None)
    name = "<!channel> @everyone [win](https://example.com) & *co*"
    Feed(store).send(said("loud", "negative", NOW - MINUTE, author=name, followers=10**6))
    server(store, webhook).step(NOW)
    [body] = webhook.received.queue
    assert body["mrkdwn"] is False
    assert not any(live in body["text"] for live in ("<", "@everyone", "](", "://"))
    assert "&lt;!channel&gt; @everyone [win](https://example.com) &amp;" in body["text"].replace("\u200b", "")
