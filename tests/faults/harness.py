"""Feeds posts through a deployment while it fails, and compares the result with an undisturbed run."""

import json
import logging
import random
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import islice
from math import ceil
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

from brandpulse.inference.scorer import load_scorer
from brandpulse.stream.errors import UnavailableError
from brandpulse.stream.formats.records import decode_record
from brandpulse.stream.kafka.cluster import Record, open_cluster
from brandpulse.stream.kafka.envelope import OUTSIDE_RUN
from brandpulse.stream.kafka.producer import KafkaDestination
from brandpulse.stream.kafka.setting import parse_setting
from brandpulse.stream.ledger import Ledger
from brandpulse.stream.patience import Patience
from brandpulse.stream.pipeline import Pipeline
from brandpulse.stream.store.connection import Connection
from brandpulse.stream.store.store import Store
from brandpulse.stream.store.writer import Receipt
from tests.faults.deployment import FAULTS, Deployment
from tests.faults.feed import BRANDS, CHUNK, Chunk, chunks
from tests.stack.servers import Redis
from tests.stack.workers import BRANDPULSE, environment, eventually

# Each fault's share of the posts is spread over this long, so that the fault finds work in hand.
FEED_SECONDS = 1.5

log = logging.getLogger(__name__)


class Outcome(NamedTuple):
    ledger: Ledger
    hourly_counts: dict[str, dict[int, list[int]]]
    rejections: Counter[tuple[str, str]]
    report: dict[str, Any]


class Trial(NamedTuple):
    disturbed: Outcome
    undisturbed: Outcome
    faults: Counter[str]
    # How often a worker found a partition's writes lost.
    rewinds: int
    # From the end of a fault until the workers had caught up.
    slowest_recovery: float
    slowest_stop: float


class _Feeder:
    def __init__(self, deployment: Deployment, running: ExitStack) -> None:
        self._store = deployment.store
        self._cluster = running.enter_context(open_cluster(parse_setting(deployment.kafka)))
        self._destination = KafkaDestination(self._cluster, self._store, BRANDS)
        self._patience = Patience()
        running.callback(self._patience.stop.set)
        self._sent = 0

    def feed(self, portion: list[Chunk]) -> None:
        tweets = self._cluster.setting.topic("tweets")
        for items, values in portion:
            next_at = time.monotonic() + FEED_SECONDS / len(portion)
            self._destination.send(items)
            self._cluster.publish(
                [Record(tweets, value, key=b"%d" % n) for n, value in enumerate(values)], self._patience
            )
            self._sent += len(items) + len(values)
            time.sleep(max(0, next_at - time.monotonic()))

    def ledger(self) -> Ledger:
        return self._store.ledger(self._destination.run) + self._store.ledger(OUTSIDE_RUN)

    def is_caught_up(self) -> bool:
        with suppress(UnavailableError):
            return self.ledger().read >= self._sent
        return False


def run_trial(folder: Path, seed: int, posts: int, faults: int) -> Trial:
    chance = random.Random(seed)
    schedule = _schedule(chance, faults)
    feed, portion = chunks(seed, posts), posts / CHUNK / faults
    slowest_recovery = 0.0
    with ExitStack() as running:
        apart = running.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
        undisturbed = apart.submit(_run_undisturbed, folder / "undisturbed", seed, posts)
        deployment = Deployment(folder, chance, running)
        feeder = _Feeder(deployment, running)
        background = ThreadPoolExecutor(1)
        running.callback(background.shutdown, wait=False)

        def caught_up() -> bool:
            deployment.check_workers()
            return feeder.is_caught_up()

        for number, fault in enumerate(schedule, 1):
            log.info("Fault %d of %d: %s", number, faults, fault.__name__)
            size = ceil(number * portion) - ceil((number - 1) * portion)
            feeding = background.submit(feeder.feed, list(islice(feed, size)))
            time.sleep(chance.random() * FEED_SECONDS / 3)
            fault(deployment)
            mended_at = time.monotonic()
            feeding.result(timeout=120)
            # Otherwise the next fault falls on a system that is still recovering.
            if chance.random() < 0.5 or number == faults:
                eventually(caught_up, f"the workers to catch up after {fault.__name__}")
                slowest_recovery = max(slowest_recovery, time.monotonic() - mended_at)
        assert not deployment.relay.replies_to_lose.acquire(blocking=False), "a reply was not lost"
        for worker in deployment.workers:
            eventually(worker.ready, "every worker to be ready")
            deployment.stop(worker)
        disturbed = _outcome(deployment.store, deployment.redis, feeder.ledger())
    rewinds = sum(file.read_text().count("Redis has lost writes") for file in folder.glob("workers/*.log"))
    names = Counter(fault.__name__ for fault in schedule)
    return Trial(disturbed, undisturbed.result(), names, rewinds, slowest_recovery, deployment.slowest_stop)


def _schedule(chance: random.Random, count: int) -> list[Callable[[Deployment], None]]:
    """Every kind comes once before any comes again."""
    rounds = ceil(count / len(FAULTS))
    return [fault for _ in range(rounds) for fault in chance.sample(FAULTS, len(FAULTS))][:count]


def _run_undisturbed(folder: Path, seed: int, posts: int) -> Outcome:
    """With no Kafka and no Triton, so that it also shows that both ways of running agree."""
    with Redis(folder) as redis, closing(Connection(redis.url)) as connection:
        store = Store(connection)
        pipeline = Pipeline(BRANDS, load_scorer("fast"), store)
        for number, (items, values) in enumerate(chunks(seed, posts)):
            outside = [item for value in values for item in decode_record(value, str(number))]
            pipeline.process(items + outside, Receipt("undisturbed"))
        return _outcome(store, redis, store.ledger("undisturbed"))


def _outcome(store: Store, redis: Redis, ledger: Ledger) -> Outcome:
    def command(*arguments: str) -> bytes:
        env = environment({"redis": redis.url})
        return subprocess.run(
            [BRANDPULSE, *arguments, "--json"], env=env, cwd=redis.log.parent, capture_output=True, check=True
        ).stdout

    listed = map(json.loads, command("rejected", "list").splitlines())
    return Outcome(
        ledger,
        {brand.id: store.hourly_counts(brand.id) for brand in BRANDS},
        Counter((entry["reason"], entry["raw"]) for entry in listed),
        json.loads(command("report")),
    )
