"""Feeds a recording to a destination, at full speed or at its own pace."""

import logging
import pickle
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain

from brandpulse.stream.destination import Destination
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.filing import filing_time
from brandpulse.stream.formats.batches import BATCH_SIZE, full_batches, is_full
from brandpulse.stream.post import Item, Post, Rejection, now_ms

# Paced posts that fall due within this long of each other go in one batch.
TICK_SECONDS = 0.05
REJECTIONS_NAMED = 10

log = logging.getLogger(__name__)


def replay(
    batches: Iterable[list[Item]], destination: Destination, speed: float | None = None
) -> Iterator[int]:
    """Yields the running number of items sent."""
    sent = 0
    batches = _naming_rejections(batches)
    for batch in batches if speed is None else _paced_batches(chain.from_iterable(batches), speed):
        destination.send(batch)
        if not is_full(batch):
            destination.flush()
        sent += len(batch)
        yield sent
    destination.flush()


def deferring_failure(batches: Iterable[list[Item]], failures: list[BrandpulseError]) -> Iterator[list[Item]]:
    """Sets aside the error of an unreadable file, so that the other files are counted and summed up first."""
    try:
        yield from batches
    except BrandpulseError as error:
        failures.append(error)


def catch_up(destination: Destination, sent: int, stall_seconds: float | None) -> Iterator[int]:
    """Yields how many items the workers have taken, until they have all, or have stalled for so long."""
    taken, progressed_at = -1, time.monotonic()
    while (read := destination.ledger().read) < sent:
        if read != taken:
            taken, progressed_at = read, time.monotonic()
            yield taken
        elif stall_seconds is not None and time.monotonic() - progressed_at > stall_seconds:
            raise BrandpulseError(
                f"{sent - taken:,} records are safe in Kafka, but no worker has taken one for "
                f"{stall_seconds:g} seconds. Start `brandpulse worker` with the same kafka and redis settings"
            )
        time.sleep(TICK_SECONDS)


def _naming_rejections(batches: Iterable[list[Item]]) -> Iterator[list[Item]]:
    named = 0
    for batch in batches:
        for item in batch:
            if isinstance(item, Rejection) and (named := named + 1) <= REJECTIONS_NAMED:
                log.warning("Rejected %s: %s", item.position, item.reason)
        yield batch


def _paced_batches(items: Iterable[Item], speed: float) -> Iterator[list[Item]]:
    batch: list[Item] = []
    origin = None
    for written_at, item in _in_time_order(items):
        if written_at is not None:
            if origin is None:
                origin = time.monotonic() - written_at / 1000 / speed
            due = origin + written_at / 1000 / speed
            if due - time.monotonic() > TICK_SECONDS:
                yield from full_batches(batch)
                batch = []
                time.sleep(max(0, due - time.monotonic()))
        batch.append(item)
        if len(batch) == BATCH_SIZE:
            yield from full_batches(batch)
            batch = []
    yield from full_batches(batch)


def _in_time_order(items: Iterable[Item]) -> Iterator[tuple[int | None, Item]]:
    """Exports often list the newest post first. The sort is on disk, so that memory stays flat."""
    with closing(sqlite3.connect("")) as scratch:
        scratch.execute("CREATE TABLE items (time, item)")
        scratch.executemany("INSERT INTO items VALUES (?, ?)", _timed(items))
        for written_at, item in scratch.execute("SELECT time, item FROM items ORDER BY time, rowid"):
            yield written_at, pickle.loads(item)


def _timed(items: Iterable[Item]) -> Iterator[tuple[int | None, bytes]]:
    """An item with no usable time follows the one before it."""
    now, latest = now_ms(), None
    for item in items:
        if isinstance(item, Post) and (filed := filing_time(item, now)) < now:
            latest = filed
        yield latest, pickle.dumps(item)
