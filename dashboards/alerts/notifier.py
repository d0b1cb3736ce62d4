"""Tells a Slack-compatible webhook of each live alert: once, however many servers run."""

import html
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import Any

import httpx
from msgspec import Struct
from pydantic import SecretStr

from brandpulse.dashboards.alerts.log import LIVE
from brandpulse.dashboards.metrics.insights import MAX_ALERTS, Insights
from brandpulse.dashboards.metrics.selection import Selection
from brandpulse.dashboards.metrics.shapes import Alert
from brandpulse.dashboards.metrics.times import HOUR, MINUTE
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.post import now_ms

GIVE_UP_AFTER = 6 * HOUR

_POLL_SECONDS = 2
_TIMEOUT_SECONDS = 5
# Outlasts a request that takes the whole timeout to connect, to write and to read.
_LEASE_SECONDS = 20
_MAX_PAUSE = 5 * MINUTE
_MAX_CHARACTERS = 2500

log = logging.getLogger(__name__)


class Delivery(Struct):
    """The latest alert of one kind for one brand or source, and how far sending it has come."""

    alert: Alert
    due: int | None
    attempts: int = 0

    def is_due(self, now: int) -> bool:
        return self.due is not None and self.due <= now


class Notifier:
    def __init__(
        self,
        insights: Insights,
        webhook: SecretStr,
        count: Callable[[str], None] = lambda outcome: None,
    ) -> None:
        self._insights, self._webhook, self._count = insights, webhook, count
        self._cooldown = insights.alert_settings.cooldown_minutes * MINUTE
        # Servers that share a store may each have a webhook of their own. The URL is a secret.
        self._channel = sha256(webhook.get_secret_value().encode()).hexdigest()[:16]
        self._deliveries = insights.store.documents(f"deliveries:{self._channel}", Delivery)

    @contextmanager
    def running(self) -> Iterator[None]:
        stop = threading.Event()
        thread = threading.Thread(target=self._run, args=(stop,), name="notifier", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join(_TIMEOUT_SECONDS)

    def step(self, now: int) -> None:
        for alert in self._insights.alerts(Selection(start=now - LIVE), MAX_ALERTS):
            name = f"{alert.kind}:{alert.brand or alert.source}"
            # A gap is known only once it is over, and the source was stale while it lasted.
            if alert.kind != "gap" and self._holds(name):
                self._note(name, alert, now)
        for name in [name for name, delivery in self._deliveries.all().items() if delivery.is_due(now)]:
            # Read again under the lease: another server may have sent it since.
            if self._holds(name) and (delivery := self._deliveries.get(name)) and delivery.is_due(now):
                self._deliveries.put(name, self._attempt(delivery, now))

    def _holds(self, name: str) -> bool:
        """One lease for each delivery, because servers may show different brands."""
        return self._insights.store.lease(f"delivery:{self._channel}:{name}", _LEASE_SECONDS)

    def _run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self.step(now_ms())
            except BrandpulseError as error:
                log.warning("Alerts are waiting: %s", error)
                stop.wait(10 * _POLL_SECONDS)
            stop.wait(_POLL_SECONDS)

    def _note(self, name: str, alert: Alert, now: int) -> None:
        known = self._deliveries.get(name)
        if known is None or self._is_news(alert, known.alert, now):
            self._deliveries.put(name, Delivery(alert, due=now))
        elif alert.kind != "stale" and alert.end > known.alert.end:
            self._deliveries.put(name, Delivery(alert, known.due, known.attempts))

    def _is_news(self, alert: Alert, known: Alert, now: int) -> bool:
        # A late post can move a surge's time and so its id. A source that fails again within the cooldown
        # is reported when that ends, if it is still stale.
        raised = now if alert.kind == "stale" else alert.time
        return alert.id != known.id and raised > known.end + self._cooldown

    def _attempt(self, delivery: Delivery, now: int) -> Delivery:
        alert, attempts = delivery.alert, delivery.attempts + 1
        if now > alert.end + GIVE_UP_AFTER:
            log.error("Gave up sending the alert %r to the webhook", alert.title)
            return Delivery(alert, None, delivery.attempts)
        pause = min(1000 * 2**attempts, _MAX_PAUSE)
        try:
            url = self._webhook.get_secret_value()
            # The body is left unread, so a slow one cannot outlast the lease.
            with httpx.stream("POST", url, json=message(alert), timeout=_TIMEOUT_SECONDS) as response:
                pass
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            # The library's own message may quote the URL.
            problem = type(error).__name__
        else:
            if response.is_success:
                self._count("sent")
                return Delivery(alert, None, attempts)
            problem = f"HTTP {response.status_code}"
            if (asked := response.headers.get("Retry-After", "")).isdecimal():
                pause = max(pause, min(1000 * int(asked[:9]), HOUR))
        self._count("failed")
        log.warning("The webhook did not take an alert (%s): trying again in %d s", problem, pause // 1000)
        return Delivery(alert, now + pause, attempts)


def message(alert: Alert) -> dict[str, Any]:
    text = html.escape(f"{alert.title}\n{alert.story()}"[:_MAX_CHARACTERS], quote=False)
    # Slack acts only on what stands in angle brackets. Its imitators also act on a bare @name and on
    # Markdown links, which a zero-width space breaks.
    inert = text.replace("@", "@\u200b").replace("](", "]\u200b(").replace("://", ":\u200b//")
    return {"text": inert, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
