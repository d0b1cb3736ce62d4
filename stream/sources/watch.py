"""Runs a live source into a destination, and saves its cursor only once the posts before it are safe."""

import logging
import math
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from queue import Empty, Full, Queue

import msgspec

from brandpulse.stream.destination import Destination
from brandpulse.stream.errors import BrandpulseError, UnavailableError
from brandpulse.stream.formats.records import decode_record
from brandpulse.stream.patience import Patience
from brandpulse.stream.post import Deletion, Post, now_ms
from brandpulse.stream.sources.recorder import Recorder
from brandpulse.stream.sources.source import Event, Pause, Progress, Source
from brandpulse.stream.sources.status import Gap, SourceStatus, Spending, source_statuses
from brandpulse.stream.store.store import Store

BATCH_EVENTS = 4096
BATCH_SECONDS = 0.1
# Services drop a slow reader, so reading goes on through a short outage of the destination.
QUEUED_EVENTS = 50_000
# A stop writes the queue out for this long. The cursor stays before whatever is left.
DRAIN_SECONDS = 1.5
STOP_SECONDS = 4
START_GRACE_MS = 60_000
GAPS_KEPT = 200

log = logging.getLogger(__name__)


class Watch:
    """One thread reads and another writes, so an interrupt of the caller's cuts no batch in two."""

    def __init__(
        self, source: Source, destination: Destination, store: Store, recorder: Recorder | None = None
    ) -> None:
        self._source = source
        self._destination = destination
        self._recorder = recorder
        self._statuses = source_statuses(store)
        self._patience = Patience()
        self._queue: Queue[Event | Exception] = Queue(QUEUED_EVENTS)
        self._stopping = threading.Event()
        self._drain_until = math.inf
        self._saving = threading.Lock()
        self._written: Future[None] = Future()
        self.status = self._statuses.get(source.name) or SourceStatus(stopped=True)
        self.sent = 0

    def skip_backlog(self) -> None:
        if self.status.cursor and self.status.current_at:
            self._note(Gap(self.status.current_at, now_ms(), "skipped on request"))
        self.status.cursor = {}

    @contextmanager
    def running(self) -> Iterator[None]:
        """On leaving, what was already read is written. It raises what made the watch fail, if anything."""
        if self.status.stopped:
            self.status.stopped, self.status.stale_at = False, now_ms() + START_GRACE_MS
        self.status.trouble = None
        saved = msgspec.structs.replace(self.status, cursor=dict(self.status.cursor))
        threading.Thread(target=self._read, args=(saved,), name="source", daemon=True).start()
        threading.Thread(target=self._write, name="watch", daemon=True).start()
        try:
            yield
        finally:
            self._drain_until = time.monotonic() + DRAIN_SECONDS
            self._stopping.set()
            wait([self._written], STOP_SECONDS)
            self._patience.stop.set()
        if not self._written.done():
            raise BrandpulseError("stopped before the last posts were safe; the cursor was left before them")
        self._written.result()

    def counts(self, seconds: float) -> Iterator[int]:
        """The running number of items sent, for this long or until the watch fails."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not wait([self._written], BATCH_SECONDS).done:
            yield self.sent

    def _read(self, saved: SourceStatus) -> None:
        try:
            for event in self._source.events(saved):
                if isinstance(event, Spending):
                    self._spend(event)
                    continue
                self._enqueue(event)
                if self._stopping.wait(event.seconds if isinstance(event, Pause) else 0):
                    return
        except Exception as error:
            self._enqueue(error)

    def _spend(self, spending: Spending) -> None:
        """Saved at once, since what was paid for stays paid even if its posts never arrive."""
        self.status.spending = spending
        with suppress(UnavailableError):
            self._put_status()

    def _enqueue(self, event: Event | Exception) -> None:
        while not self._written.done():
            with suppress(Full):
                return self._queue.put(event, timeout=BATCH_SECONDS)
        return None

    def _write(self) -> None:
        try:
            self._save()
            while time.monotonic() < self._drain_until and not (
                self._stopping.is_set() and self._queue.empty()
            ):
                if batch := self._next_batch():
                    self._commit(batch)
            self.status.stopped, self.status.trouble = True, None
            self._save()
        except Exception as error:
            self._stopping.set()
            self._written.set_exception(error)
        else:
            self._written.set_result(None)

    def _next_batch(self) -> list[Event | Exception]:
        batch: list[Event | Exception] = []
        deadline = time.monotonic() + BATCH_SECONDS
        with suppress(Empty):
            while len(batch) < BATCH_EVENTS and (left := deadline - time.monotonic()) > 0:
                batch.append(self._queue.get(timeout=left))
        return batch

    def _commit(self, batch: Sequence[Event | Exception]) -> None:
        if messages := [_one_line(event) for event in batch if isinstance(event, bytes)]:
            self._deliver(messages)
        for event in batch:
            self._note(event)
        self._save()
        if isinstance(batch[-1], Exception):
            raise batch[-1]

    def _deliver(self, messages: Sequence[bytes]) -> None:
        if self._recorder:
            self._recorder.write(messages)
        received_at = now_ms()
        place = f"{self._source.name} at {_clock(received_at)} UTC, message"
        items = [
            item
            for number, message in enumerate(messages, self.sent + 1)
            for item in decode_record(message, f"{place} {number}", received_at)
        ]
        posts = {item.id for item in items if isinstance(item, Post)}
        for item in items:
            if isinstance(item, Deletion) and item.id not in posts:
                item.follows_post = True
        self._destination.send(items)
        self._destination.flush()
        self.sent += len(items)

    def _note(self, event: Event | Exception) -> None:
        status, name = self.status, self._source.name
        match event:
            case Progress(cursor, current_at, fresh_for):
                status.cursor.update(cursor)
                if current_at is not None:
                    if status.trouble:
                        log.info("%s: receiving again", name)
                    status.current_at, status.trouble = current_at, None
                    status.stale_at = current_at + int(fresh_for * 1000)
            case Pause(_, trouble) if trouble and trouble != status.trouble:
                log.warning("%s: %s. Waiting to try again", name, trouble)
                status.trouble = trouble
            case Gap(start) if status.gaps and status.gaps[-1].start == start:
                status.gaps[-1] = event
            case Gap(start, end, cause):
                log.warning("%s: a gap from %s to %s UTC: %s", name, _clock(start), _clock(end), cause)
                status.gaps = [*status.gaps, event][-GAPS_KEPT:]
            case Exception():
                status.trouble = str(event) if isinstance(event, BrandpulseError) else "stopped by a bug"
                status.stale_at = min(status.stale_at, now_ms())

    def _save(self) -> None:
        self._patience(self._put_status)

    def _put_status(self) -> None:
        with self._saving:
            self._statuses.put(self._source.name, self.status)


def _one_line(message: bytes) -> bytes:
    # In JSON a line break can only be layout: one inside a string is escaped.
    return b" ".join(message.splitlines())


def _clock(time_ms: int) -> str:
    return f"{datetime.fromtimestamp(time_ms / 1000, UTC):%Y-%m-%d %H:%M:%S}"
