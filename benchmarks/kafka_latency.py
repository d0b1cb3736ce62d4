"""How long each post of a steady stream takes from Kafka to an answer of the API."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np

from benchmarks.corpus import BRANDS, post_lines
from benchmarks.replay import BRAND_OPTIONS
from brandpulse.stream.kafka.cluster import Cluster, Record
from brandpulse.stream.patience import Patience
from tests.stack.rig import Rig
from tests.stack.workers import Api

RATE = 2000
SECONDS = 20
WARM_SECONDS = 3
TICK_SECONDS = 0.01
POLL_SECONDS = 0.02


def latencies(rig: Rig, texts: list[str]) -> list[float]:
    """The median, 99th percentile and maximum in milliseconds, with the wait for the next poll.

    Each brand's posts have a partition to themselves, so its count says exactly which of them have arrived.
    """
    total = RATE * (WARM_SECONDS + SECONDS)
    unbranded = [text for text in texts[: 2 * total] if not any(brand in text.lower() for brand in BRANDS)]
    records = [
        Record(rig.topic, line, n % len(BRANDS)) for n, line in enumerate(post_lines(unbranded, total))
    ]
    rig.start_worker(*BRAND_OPTIONS)
    with Api(rig.folder, rig.settings) as api, ThreadPoolExecutor(1) as pool:
        sending = pool.submit(_send, rig.cluster, records)
        seen = _watch(f"http://{api.address}/api/brands", total)
        waits = 1000 * (seen - sending.result())[RATE * WARM_SECONDS :]
    return [float(wait) for wait in np.percentile(waits, [50, 99, 100])]


def _send(cluster: Cluster, records: Sequence[Record]) -> np.ndarray:
    """When each record was handed to the producer, which is a little before Kafka has it."""
    sent_at, sent, start = np.zeros(len(records)), 0, time.perf_counter()
    while sent < len(records):
        time.sleep(TICK_SECONDS)
        due = int(((now := time.perf_counter()) - start) * RATE)
        cluster.publish(records[sent:due], Patience())
        sent_at[sent:due], sent = now, due
    return sent_at


def _watch(url: str, total: int) -> np.ndarray:
    seen_at = np.full(total, np.inf)
    deadline = time.perf_counter() + 3 * (WARM_SECONDS + SECONDS)
    with httpx.Client(trust_env=False) as client:
        while np.isinf(seen_at).any():
            rows, now = client.get(url).raise_for_status().json(), time.perf_counter()
            if now > deadline:
                raise SystemExit(f"The worker does not keep up with {RATE:,} posts a second")
            for row in rows:
                arrived = seen_at[BRANDS.index(row["id"]) :: len(BRANDS)][: row["mentions"]]
                arrived.clip(max=now, out=arrived)
            time.sleep(POLL_SECONDS)
    return seen_at
