"""The destination when there is no Kafka: the pipeline, on this machine."""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from brandpulse.stream.lanes import Lane, OpenPipeline, ProcessLane
from brandpulse.stream.ledger import Ledger
from brandpulse.stream.pipeline import Pipeline
from brandpulse.stream.post import Deletion, Item, Post

# A process takes about this long to start, so an input that is done sooner is better off without.
BUSY_SECONDS_BEFORE_SHARING = 0.4


class DirectDestination:
    """Shares a long input among processes by post id, as Kafka does among workers.

    All records of one post take the same lane, in order, so the result is that of one process.
    """

    def __init__(self, pipeline: Pipeline, spare_cores: Sequence[OpenPipeline]) -> None:
        self._run = secrets.token_hex(8)
        self._own = Lane(pipeline, self._run)
        self._spare_cores = spare_cores
        self._others: list[ProcessLane] = []
        self._busy_since: float | None = None
        self._ledger = Ledger()

    def send(self, items: Sequence[Item]) -> None:
        self._start_others_if_busy()
        lanes = [lane for lane in self._others if lane.is_ready()]
        self._collect()
        own, *shares = _shares(items, 1 + len(lanes)) if lanes else [items]
        for lane, share in zip(lanes, shares, strict=True):
            lane.begin(share)
        self._ledger += self._own.process(own)

    def flush(self) -> None:
        self._collect()
        self._busy_since = None

    def ledger(self) -> Ledger:
        return self._ledger

    def close(self) -> None:
        for lane in self._others:
            lane.close()
        self._own.close()

    def _collect(self) -> None:
        for lane in self._others:
            self._ledger += lane.finish()

    def _start_others_if_busy(self) -> None:
        if self._busy_since is None:
            self._busy_since = time.monotonic()
        elif not self._others and time.monotonic() - self._busy_since > BUSY_SECONDS_BEFORE_SHARING:
            self._others = [ProcessLane(open_pipeline, self._run) for open_pipeline in self._spare_cores]


@contextmanager
def direct_destination(
    pipeline: Pipeline, spare_cores: Sequence[OpenPipeline] = ()
) -> Iterator[DirectDestination]:
    with closing(DirectDestination(pipeline, spare_cores)) as destination:
        yield destination


def _shares(items: Sequence[Item], count: int) -> list[list[Item]]:
    shares: list[list[Item]] = [[] for _ in range(count)]
    for item in items:
        shares[hash(item.id) % count if isinstance(item, Post | Deletion) else 0].append(item)
    return shares
