"""A worker's life: start, run until a signal or a failure, and end within seconds."""

import asyncio
import gc
import logging
import os
import signal
import threading
from collections.abc import Sequence
from datetime import tzinfo

from aiokafka.errors import KafkaError

from brandpulse.inference.sentiment import Scorer
from brandpulse.stream.brands import Brand
from brandpulse.stream.kafka.agent import Application
from brandpulse.stream.kafka.cluster import explain, open_cluster
from brandpulse.stream.kafka.counter import Counter
from brandpulse.stream.kafka.metrics import Metrics
from brandpulse.stream.kafka.setting import KafkaSetting
from brandpulse.stream.store.store import Store

STOP_SECONDS = 6
# A fetch of one-post records is thousands of short-lived objects, which the collector need not visit.
_ALLOCATIONS_PER_COLLECTION = 50_000

log = logging.getLogger(__name__)


def run_worker(
    setting: KafkaSetting,
    brands: Sequence[Brand],
    zone: tzinfo,
    scorer: Scorer,
    store: Store,
    metrics: Metrics,
) -> None:
    """Returns after SIGTERM or SIGINT. It must have the process to itself, and may end it."""
    with open_cluster(setting) as cluster:
        cluster.create_topics()
        counter = Counter(brands, zone, scorer, store, cluster, metrics)
        gc.freeze()
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        failure = asyncio.run(_run(setting, counter, metrics))
    if failure:
        raise failure


async def _run(setting: KafkaSetting, counter: Counter, metrics: Metrics) -> BaseException | None:
    loop = asyncio.get_running_loop()
    ending = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, ending.set)
    app = Application(setting, counter, metrics)
    starting = asyncio.create_task(app.start())
    starting.add_done_callback(app.check_task)
    app.failure.add_done_callback(lambda _: ending.set())
    await ending.wait()
    failure = app.failure.result() if app.failure.done() else None
    if isinstance(failure, KafkaError):
        failure = explain(failure, setting)
    log.info("Stopping")
    _end_process_soon(failure)
    counter.patience.stop.set()
    await app.stop()
    return failure


def _end_process_soon(failure: BaseException | None) -> None:
    """Faust waits without limit for a service that hangs. Ending at any moment loses nothing."""

    def end() -> None:
        if failure:
            log.error("%s", failure)
        os._exit(1 if failure else 0)

    timer = threading.Timer(STOP_SECONDS, end)
    timer.daemon = True
    timer.start()
