"""Items to batches. What was read before an error is handed over before the error is raised."""

import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.post import Item, Post, Rejection

BATCH_SIZE = 2048
# A batch has a fixed cost of some milliseconds, so it grows up to this size while it is done in time.
LARGEST_BATCH = 8192
BATCH_SECONDS = 1.0
# Matching and scoring take about 25 bytes a character, and Redis stores a batch's text as one string.
BATCH_CHARACTERS = 2**21
# The longest that an item from a pipe waits for its batch to fill.
LINGER_SECONDS = 0.05


def next_size(items: int, seconds: float, smallest: int) -> int:
    """The size for a batch that follows one of so many items, which took so long."""
    return int(min(LARGEST_BATCH, max(smallest, items * BATCH_SECONDS / seconds)))


def full_batches(items: Iterable[Item], size: int | None = None) -> Iterator[list[Item]]:
    """Each but the last is full, of items or of text, and none is empty.

    With no `size`, they grow from `BATCH_SIZE` if they are taken quickly.
    """
    limit, started = size or BATCH_SIZE, time.perf_counter()
    batch: list[Item] = []
    characters = 0
    try:
        for item in items:
            batch.append(item)
            characters += len(item.text) if type(item) is Post else _characters(item)
            if len(batch) == limit or characters >= BATCH_CHARACTERS:
                yield batch
                limit = size or next_size(len(batch), time.perf_counter() - started, BATCH_SIZE)
                batch, characters, started = [], 0, time.perf_counter()
    except BrandpulseError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def is_full(batch: list[Item]) -> bool:
    return len(batch) >= BATCH_SIZE or sum(map(_characters, batch)) >= BATCH_CHARACTERS


def _characters(item: Item) -> int:
    return len(item.text if isinstance(item, Post) else item.raw if isinstance(item, Rejection) else "")


def prompt_batches(items: Iterable[Item], size: int = BATCH_SIZE) -> Iterator[list[Item]]:
    """For items that may be long in coming: a thread waits for them, and a batch goes out short."""
    reader = _Reader(items, size)
    reader.start()
    try:
        while not reader.ended or reader.waiting:
            if len(reader.waiting) < size and not reader.ended:
                reader.filled.wait(LINGER_SECONDS)
            reader.filled.clear()
            batch = [reader.waiting.popleft() for _ in range(min(size, len(reader.waiting)))]
            reader.drained.set()
            yield from full_batches(batch, size)
    finally:
        reader.wanted = False
        reader.drained.set()
    if reader.error:
        raise reader.error


class _Reader(threading.Thread):
    """Stays at most one batch ahead. A `Queue` would take a lock for each item, and double its cost."""

    def __init__(self, items: Iterable[Item], size: int) -> None:
        super().__init__(name="reader", daemon=True)
        self._items = items
        self._size = size
        self.waiting: deque[Item] = deque()
        self.filled = threading.Event()
        self.drained = threading.Event()
        self.wanted = True
        self.ended = False
        self.error: Exception | None = None

    def run(self) -> None:
        try:
            for item in self._items:
                self.waiting.append(item)
                while len(self.waiting) >= self._size:
                    if not self.wanted:
                        return
                    self.filled.set()
                    self.drained.wait()
                    self.drained.clear()
        except Exception as error:
            self.error = error
        finally:
            self.ended = True
            self.filled.set()
