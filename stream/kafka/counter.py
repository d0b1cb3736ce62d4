"""Stretches of Kafka records to batches for the pipeline."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import lru_cache

from brandpulse.inference.sentiment import Scorer
from brandpulse.stream.brands import Brand
from brandpulse.stream.errors import BrandpulseError, CursorMovedError
from brandpulse.stream.formats.batches import next_size
from brandpulse.stream.formats.limits import rejection
from brandpulse.stream.formats.records import decode_record
from brandpulse.stream.kafka.cluster import Cluster
from brandpulse.stream.kafka.envelope import Envelope, unpack_brands
from brandpulse.stream.kafka.marks import Mark, cursor_moves
from brandpulse.stream.kafka.metrics import Metrics
from brandpulse.stream.kafka.outputs import output_records
from brandpulse.stream.kafka.reader import Stretch
from brandpulse.stream.patience import Patience
from brandpulse.stream.pipeline import Pipeline
from brandpulse.stream.post import Item, Rejection
from brandpulse.stream.store.store import Store
from brandpulse.stream.store.writer import Receipt
from brandpulse.stream.verdicts import Verdicts

# Batches shrink for a slow model, so that a worker that is busy does not look stalled.
FEWEST_ITEMS = 128
_SENDERS_REMEMBERED = 16

log = logging.getLogger(__name__)


@dataclass
class _Batch:
    receipt: Receipt
    items: list[Item] = field(default_factory=list)
    # The Kafka timestamp of each partition's first record.
    arrivals: list[int] = field(default_factory=list)


class Counter:
    """Waits for services that are down, and raises `StoppedError` once `patience.stop` is set."""

    def __init__(
        self,
        brands: Sequence[Brand],
        zone: tzinfo,
        scorer: Scorer,
        store: Store,
        cluster: Cluster,
        metrics: Metrics,
    ) -> None:
        self.patience = Patience()
        self._brands = brands
        self._zone = zone
        self._scorer = scorer
        self._store = store
        self._cluster = cluster
        self._metrics = metrics
        self._batch_items = FEWEST_ITEMS
        self._pipeline_for = lru_cache(_SENDERS_REMEMBERED)(self._build_pipeline)
        if brands:
            self._pipeline_for(b"")

    def cursors(self) -> dict[str, int]:
        return self.patience(self._store.cursors)

    def count(self, stretches: Sequence[Stretch]) -> None:
        """Applies the records, or stops at the first batch that does not follow on from what Redis holds."""
        if any(stretch.resumed for stretch in stretches):
            # Building a pipeline stores its brands, which Redis may have lost.
            self._pipeline_for.cache_clear()
        try:
            while stretches := [stretch for stretch in stretches if stretch.records]:
                self._count_batch(stretches)
        except CursorMovedError:
            log.info("A batch was dropped, because Redis is elsewhere in the log. Reading from there")

    def _count_batch(self, stretches: Sequence[Stretch]) -> None:
        started = time.monotonic()
        envelope = Envelope.from_headers(stretches[0].records[0].headers)
        pipeline, fault = self._pipeline_for(envelope.brands)
        batch = _Batch(Receipt(envelope.run, {}))
        for stretch in stretches:
            self._take(stretch, envelope, fault, batch)
        ledger = pipeline.process(batch.items, batch.receipt, self._announce)
        seconds = time.monotonic() - started
        self._metrics.count_batch(batch.items, ledger, batch.arrivals, seconds)
        self._batch_items = next_size(len(batch.items), seconds, FEWEST_ITEMS)

    def _take(self, stretch: Stretch, envelope: Envelope, fault: str | None, batch: _Batch) -> None:
        """Moves the leading records that have this envelope into the batch, while it has room."""
        records, items = stretch.records, batch.items
        prefix = f"{stretch.partition.topic}:{stretch.partition.partition}:"
        first, last, headers = records[0], None, None
        while records and len(items) < self._batch_items:
            if records[0].headers != headers and Envelope.from_headers(records[0].headers) != envelope:
                break
            last = records.popleft()
            headers, position = last.headers, f"{prefix}{last.offset}"
            if fault:
                items.append(rejection(fault, position, last.value or b""))
            else:
                items += decode_record(last.value, position, last.timestamp, self._zone)
        if last is not None:
            before, stretch.follows = stretch.follows, Mark.after(last)
            batch.receipt.cursors |= cursor_moves(stretch.partition, before, stretch.follows)
            batch.arrivals.append(first.timestamp or 0)

    def _build_pipeline(self, packed_brands: bytes) -> tuple[Pipeline, str | None]:
        """The pipeline for a sender's records, and the reason to reject them all, if there is one.

        A sender's definition of a brand wins, so that a command counts the same with Kafka as without.
        """
        if not packed_brands and not self._brands:
            raise BrandpulseError(
                "a record has come whose sender tracks no brand, and this worker tracks none. It stays in "
                "Kafka: give the worker --brand NAME, or a [brands.ID] table in brandpulse.toml"
            )
        try:
            brands = {brand.id: brand for brand in (*self._brands, *unpack_brands(packed_brands))}
            return self._pipeline(list(brands.values())), None
        except BrandpulseError as error:
            if not packed_brands:
                raise
            return self._pipeline([]), str(error)

    def _pipeline(self, brands: Sequence[Brand]) -> Pipeline:
        pipeline = self.patience(Pipeline, brands, self._scorer, self._store)
        pipeline.patience = self.patience
        return pipeline

    def _announce(self, verdicts: Verdicts, rejections: list[Rejection]) -> None:
        self._cluster.publish(output_records(self._cluster.setting, verdicts, rejections), self.patience)
        if rejections:
            first = rejections[0]
            log.warning(
                "Rejected records",
                extra={"count": len(rejections), "position": first.position, "reason": first.reason},
            )
