"""Reads each partition from where Redis says it stands, whatever the group's own offsets say."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import IllegalStateError, KafkaError

from brandpulse.stream.errors import UnavailableError
from brandpulse.stream.kafka.cluster import REQUEST_SECONDS, explain
from brandpulse.stream.kafka.marks import Mark, stored_mark
from brandpulse.stream.kafka.metrics import Metrics
from brandpulse.stream.kafka.setting import KafkaSetting

# A worker holds one fetch and the next, so this bounds its memory.
FETCH_BYTES = 2**20
# A trickle of posts is gathered for this long, because a batch has a fixed cost.
GATHER_SECONDS = 0.025
IDLE_SECONDS = 0.5
SURVEY_SECONDS = 1.0
_POSITION_SECONDS = 0.01

log = logging.getLogger(__name__)


@dataclass
class Stretch:
    """Every record of a partition from just after `follows` up to some point."""

    partition: TopicPartition
    follows: Mark | None
    records: deque[ConsumerRecord]
    # Whether reading was taken up anew, instead of running on from the previous stretch.
    resumed: bool


@dataclass
class _Place:
    # What Redis holds once every record handed out so far is applied.
    mark: Mark | None
    # Whether the next record has to be the marked one, read again to prove that the log is the same.
    unproven: bool
    # Everything before this offset is known to be in Redis.
    stored: int
    resumed: bool = True


class Reader:
    """Belongs to the event loop of its consumer.

    One comparison covers a start, a rebalance, a batch that was dropped, a worker that was overtaken while
    frozen, and writes that Redis lost: where Redis is not at the end of what was handed out, read from there.
    """

    def __init__(self, setting: KafkaSetting, metrics: Metrics) -> None:
        self._setting = setting
        self._metrics = metrics
        self._assignment: frozenset[TopicPartition] = frozenset()
        self._places: dict[TopicPartition, _Place] = {}
        self._caught_up = True
        self._next_read = 0.0
        session_ms = int(1000 * setting.options.session_timeout)
        self.consumer = AIOKafkaConsumer(
            group_id=setting.group,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=session_ms // 10,
            request_timeout_ms=session_ms + 1000 * REQUEST_SECONDS,
            metadata_max_age_ms=5000,
            fetch_max_bytes=FETCH_BYTES,
            max_partition_fetch_bytes=FETCH_BYTES // 4,
            # The next fetch from a busy partition queues behind one that is waiting on the idle ones.
            fetch_max_wait_ms=50,
            **setting.client_options,
        )

    async def read(self, cursors: Mapping[str, int]) -> list[Stretch]:
        """`cursors` are the store's, taken after the previous stretches were applied or given up."""
        await asyncio.sleep(self._next_read - time.monotonic())
        try:
            await self._follow(cursors)
            fetched = await self.consumer.getmany(timeout_ms=1000 * IDLE_SECONDS)
        except KafkaError as error:
            if not isinstance(failure := explain(error, self._setting), UnavailableError):
                raise failure from None
            self._places.clear()
            return []
        if self._rebalanced():
            return []
        if not fetched and self._caught_up:
            self._metrics.progress.beat()
        if all(self.consumer.highwater(p) <= records[-1].offset + 1 for p, records in fetched.items()):
            self._next_read = time.monotonic() + GATHER_SECONDS
        stretches = (self._stretch(partition, records) for partition, records in fetched.items())
        return [stretch for stretch in stretches if stretch.records]

    async def survey(self) -> None:
        """Runs for good: measures the lag, and tells the group how far Redis is, for Kafka's own tools."""
        while True:
            with suppress(KafkaError, TimeoutError):
                await self._survey_once()
            await asyncio.sleep(SURVEY_SECONDS)

    async def commit(self) -> None:
        if self._places and not self._rebalanced():
            await self.consumer.commit({partition: place.stored for partition, place in self._places.items()})

    def _rebalanced(self) -> bool:
        # Each rebalance makes a new set, and puts even the partitions that stay at the group's offsets.
        return self.consumer.assignment() is not self._assignment

    async def _follow(self, cursors: Mapping[str, int]) -> None:
        if self._rebalanced():
            self._assignment, self._places = self.consumer.assignment(), {}
            if self._assignment:
                log.info("Reading %d partitions", len(self._assignment))
        running_on = []
        for partition in self._assignment:
            mark, place = stored_mark(cursors, partition), self._places.get(partition)
            if place is None or place.mark != mark:
                self._resume(partition, mark)
            elif not place.unproven:
                running_on.append((partition, place))
        with suppress(TimeoutError, IllegalStateError):
            async with asyncio.timeout(_POSITION_SECONDS):
                for partition, place in running_on:
                    # Further than the mark when the log ends in a transaction's marker.
                    place.stored = await self.consumer.position(partition)

    def _resume(self, partition: TopicPartition, mark: Mark | None) -> None:
        offset = mark.offset if mark else 0
        if (
            (place := self._places.get(partition))
            and place.mark
            and offset < min(place.stored, place.mark.offset)
        ):
            self._metrics.rewinds.inc()
            log.warning("Redis has lost writes: reading them again", extra=_where(partition, offset))
        self._places[partition] = _Place(mark, unproven=mark is not None, stored=offset)
        self.consumer.seek(partition, max(0, offset - 1))

    def _start_over(self, partition: TopicPartition, place: _Place) -> None:
        """Posts that are already stored will be found to be duplicates."""
        place.unproven, place.stored = False, 0
        self.consumer.seek(partition, 0)

    def _stretch(self, partition: TopicPartition, fetched: list[ConsumerRecord]) -> Stretch:
        place, records = self._places[partition], deque(fetched)
        if place.unproven and place.mark:
            place.unproven = False
            if Mark.after(first := records.popleft()) != place.mark:
                _report_break(partition, place.mark, first.offset)
                self._start_over(partition, place)
                records.clear()
        stretch = Stretch(partition, place.mark, records, place.resumed)
        if records:
            place.mark, place.resumed = Mark.after(records[-1]), False
        return stretch

    async def _survey_once(self) -> None:
        places = dict(self._places)
        ends = await self.consumer.end_offsets(list(places))
        self._metrics.broker.beat()
        for partition, place in places.items():
            is_current = place is self._places.get(partition) and not self._rebalanced()
            # A log that ends before the marked record will never deliver it.
            if is_current and place.unproven and place.mark and ends[partition] < place.mark.offset:
                _report_break(partition, place.mark, ends[partition])
                self._start_over(partition, place)
        lags = {partition: max(0, ends[partition] - place.stored) for partition, place in places.items()}
        self._caught_up = not any(lags.values())
        self._metrics.set_lags(lags)
        await self.commit()


def _report_break(partition: TopicPartition, mark: Mark, found: int) -> None:
    if found > mark.offset:
        log.error(
            "Kafka removed %d offsets before they were read",
            found - mark.offset,
            extra=_where(partition, found),
        )
    elif found < mark.offset:
        log.warning("The partition was made anew: reading it from its start", extra=_where(partition, found))


def _where(partition: TopicPartition, offset: int) -> dict[str, object]:
    return {"topic": partition.topic, "partition": partition.partition, "offset": offset}
