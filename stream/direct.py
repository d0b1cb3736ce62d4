"""The destination when there is no Kafka: the pipeline, in this process."""

import secrets
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.ledger import Ledger
from brandpulse.stream.pipeline import Pipeline, Plan
from brandpulse.stream.post import Item
from brandpulse.stream.store.writer import Receipt


class DirectDestination:
    """Plans batches on several threads, and applies them in order, so the result is that of one thread."""

    def __init__(self, pipeline: Pipeline, pool: ThreadPoolExecutor, depth: int) -> None:
        self.run = secrets.token_hex(8)
        self._pipeline = pipeline
        self._pool = pool
        self._depth = depth
        self._planned: deque[Future[Plan]] = deque()
        self._batches = 0
        self._ledger = Ledger()

    def send(self, items: Sequence[Item]) -> None:
        self._planned.append(self._pool.submit(self._pipeline.plan, items))
        if len(self._planned) > self._depth:
            self._apply_oldest()

    def flush(self) -> None:
        while self._planned:
            self._apply_oldest()

    def ledger(self) -> Ledger:
        return self._ledger

    def _apply_oldest(self) -> None:
        receipt = Receipt(self.run, {self.run: (self._batches or None, self._batches + 1)})
        self._ledger += self._pipeline.apply(self._planned[0].result(), receipt)
        self._planned.popleft()
        self._batches += 1


@contextmanager
def direct_destination(pipeline: Pipeline, threads: int = 1) -> Iterator[DirectDestination]:
    pool = ThreadPoolExecutor(threads, "plan")
    destination = DirectDestination(pipeline, pool, depth=threads)
    try:
        yield destination
    finally:
        pipeline.patience.stop.set()
        pool.shutdown(wait=False, cancel_futures=True)
        with suppress(BrandpulseError):
            pipeline.store.drop_cursor(destination.run)
