"""Items to batches. What was read before an error is handed over before the error is raised."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.post import Item

BATCH_SIZE = 2048
# The longest that an item from a pipe waits for its batch to fill.
LINGER_SECONDS = 0.05


def full_batches(items: Iterable[Item], size: int = BATCH_SIZE) -> Iterator[list[Item]]:
    """Only the last one may be short, and none is empty."""
    items = iter(items)
    while True:
        batch: list[Item] = []
        try:
            batch.extend(islice(items, size))
        except BrandpulseError:
            if batch:
                yield batch
            raise
        if not batch:
            return
        yield batch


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
            if batch:
                yield batch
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
