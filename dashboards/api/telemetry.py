"""What the server tells Prometheus."""

import time
from collections.abc import Iterator, Mapping

from prometheus_client import CollectorRegistry, Counter, Histogram
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.stream.errors import BrandpulseError


class Telemetry(Collector):
    def __init__(self, insights: Insights) -> None:
        self._insights = insights
        self.registry = registry = CollectorRegistry()
        registry.register(self)
        self._seconds = Histogram(
            "brandpulse_api_request_seconds", "Time to answer", ["route"], registry=registry
        )
        self._responses = Counter(
            "brandpulse_api_responses", "Answers", ["route", "status"], registry=registry
        )
        self._deliveries = Counter(
            "brandpulse_webhook_deliveries", "Attempts to send an alert", ["outcome"], registry=registry
        )
        for outcome in ("sent", "failed"):
            self._deliveries.labels(outcome)

    def count_delivery(self, outcome: str) -> None:
        self._deliveries.labels(outcome).inc()

    def measuring(self, app: ASGIApp) -> ASGIApp:
        async def measured(scope: Scope, receive: Receive, send: Send) -> None:
            began = time.perf_counter()

            async def send_and_count(message: Message) -> None:
                if message["type"] == "http.response.start":
                    # The route's pattern, because anyone can make up paths.
                    route = getattr(scope.get("route"), "path", "other")
                    self._seconds.labels(route).observe(time.perf_counter() - began)
                    self._responses.labels(route, message["status"]).inc()
                await send(message)

            await app(scope, receive, send_and_count)

        return measured

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            status, brands, sources = (
                self._insights.status(),
                self._insights.brands(),
                self._insights.sources(),
            )
        except BrandpulseError:
            status, brands, sources = None, [], []
        yield GaugeMetricFamily("brandpulse_store_up", "Whether Redis answers", value=status is not None)
        if status and status.last is not None:
            age = (status.now - status.last) / 1000
            yield GaugeMetricFamily("brandpulse_last_mention_age_seconds", "Age of the newest mention", age)
        yield _gauge("stored_mentions", "Counted mentions", "brand", {row.id: row.mentions for row in brands})
        ages = {row.source: row.age_seconds for row in sources if row.state != "stopped"}
        yield _gauge("source_age_seconds", "Time since a live source was last current", "source", ages)
        stale = {row.source: row.state == "stale" for row in sources}
        yield _gauge("source_stale", "Whether a live source has gone quiet", "source", stale)


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float | None]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"brandpulse_{name}", meaning, labels=[label])
    for key, value in values.items():
        if value is not None:
            gauge.add_metric([key], value)
    return gauge
