"""A worker's Prometheus metrics, and the signs of life that its health checks read."""

import time
from collections.abc import Mapping, Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from brandpulse.stream.ledger import Ledger
from brandpulse.stream.post import Item, Post

_OUTCOMES = tuple(outcome for outcome in Ledger().balance() if outcome != "read")
_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 1800)
_ITEMS = (1, 4, 16, 64, 256, 1024, 4096, 16384)
# A record names its own source, and each one is a series.
_MOST_SOURCES = 32


class Pulse:
    def __init__(self) -> None:
        self.has_beaten = False
        self._last = time.monotonic()

    def beat(self) -> None:
        self.has_beaten, self._last = True, time.monotonic()

    def age(self) -> float:
        return time.monotonic() - self._last


class Metrics:
    def __init__(self) -> None:
        # Beats when a batch is stored, or when Redis answers and there is nothing to read.
        self.progress = Pulse()
        self.broker = Pulse()
        self._sources: dict[str, Pulse] = {}
        self._lagging: set[tuple[str, int]] = set()
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._items = Counter("brandpulse_items", "Items read, by outcome.", ["outcome"], registry=registry)
        self._lag = Gauge(
            "brandpulse_lag_records", "Records not yet in Redis.", ["topic", "partition"], registry=registry
        )
        self._latency = Histogram(
            "brandpulse_latency_seconds",
            "From Kafka's timestamp to Redis, for each partition's oldest record in a batch.",
            buckets=_SECONDS,
            registry=registry,
        )
        self._batch_items = Histogram(
            "brandpulse_batch_items", "Items in a batch.", buckets=_ITEMS, registry=registry
        )
        self._batch_seconds = Histogram(
            "brandpulse_batch_seconds",
            "Time to score and store a batch.",
            buckets=_SECONDS,
            registry=registry,
        )
        self._source_age = Gauge(
            "brandpulse_source_age_seconds", "Time since a source's last post.", ["source"], registry=registry
        )
        self.rewinds = Counter(
            "brandpulse_rewinds",
            "Times a partition was read again because Redis lost writes.",
            registry=registry,
        )
        stalled = Gauge("brandpulse_stalled_seconds", "Time without progress.", registry=registry)
        stalled.set_function(self.stalled_seconds)
        for outcome in _OUTCOMES:
            self._items.labels(outcome)

    def stalled_seconds(self) -> float:
        return max(self.progress.age(), self.broker.age())

    def count_batch(
        self, items: Sequence[Item], ledger: Ledger, arrivals_ms: Sequence[int], seconds: float
    ) -> None:
        self.progress.beat()
        for outcome in _OUTCOMES:
            self._items.labels(outcome).inc(getattr(ledger, outcome))
        self._batch_items.observe(len(items))
        self._batch_seconds.observe(seconds)
        for arrival in arrivals_ms:
            self._latency.observe(max(0, time.time() - arrival / 1000))
        for source in {item.source for item in items if type(item) is Post}:
            if source in self._sources:
                self._sources[source].beat()
            elif len(self._sources) < _MOST_SOURCES:
                self._sources[source] = Pulse()
                self._source_age.labels(source).set_function(self._sources[source].age)

    def set_lags(self, lags: Mapping[tuple[str, int], int]) -> None:
        for given_up in self._lagging - lags.keys():
            self._lag.remove(*given_up)
        for partition, lag in lags.items():
            self._lag.labels(*partition).set(lag)
        self._lagging = set(lags)
