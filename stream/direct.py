"""The destination when there is no Kafka: the pipeline, on this machine."""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from brandpulse.stream.lanes import Lane, OpenPipeline, ProcessLane
from brandpulse.stream.ledger import Ledger
from brandpulse.stream.pipeline import Pipeline
from brandpulse.stream.post import Deletion, Item, Post

# A process takes a while to start, and is of no use to an input that is done sooner than this.
BUSY_SECONDS_BEFORE_SHARING = 0.1
# Post ids hash to slots, which are dealt out to the lanes anew for each batch.
_SLOTS = 128


class DirectDestination:
    """Shares a long input among processes by post id, as Kafka does among workers.

    A batch's records of one post take the same lane, in order, and no batch begins before the last is
    stored. So the result is that of one process.
    """

    def __init__(self, pipeline: Pipeline, spare_cores: Sequence[OpenPipeline]) -> None:
        self._run = secrets.token_hex(8)
        self._own = Lane(pipeline, self._run)
        self._spare_cores = spare_cores
        self._others: list[ProcessLane] = []
        self._at_work: list[ProcessLane] = []
        self._busy_since: float | None = None
        self._ledger = Ledger()
        self._own_slots = _SLOTS // (1 + len(spare_cores))

    def send(self, items: Sequence[Item]) -> None:
        self._start_others_if_busy()
        lanes = [lane for lane in self._others if lane.is_ready()]
        self._collect()
        own, shares = _shares(items, self._own_slots, len(lanes)) if lanes else (items, [])
        for lane, share in zip(lanes, shares, strict=True):
            lane.begin(share)
        self._at_work = lanes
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
        # This process also reads for all, so its share drifts to what lets it finish with the others.
        if self._at_work:
            step = 2 if any(lane.is_busy() for lane in self._at_work) else -2
            self._own_slots = min(max(self._own_slots + step, 0), _SLOTS - len(self._others))
            self._at_work = []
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


def _shares(
    items: Sequence[Item], own_slots: int, others: int
) -> tuple[list[Item], list[list[Post | Deletion]]]:
    own: list[Item] = []
    shares: list[list[Post | Deletion]] = [[] for _ in range(others)]
    for item in items:
        if isinstance(item, (Post, Deletion)) and (slot := hash(item.id) % _SLOTS) >= own_slots:
            shares[slot % others].append(item)
        else:
            own.append(item)
    return own, shares
