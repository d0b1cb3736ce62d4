"""One `watch` for a source at a time: two would overwrite each other's cursor and spend its budget twice."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from brandpulse.stream.errors import BrandpulseError, UnavailableError
from brandpulse.stream.store.store import Store

# How long the lease of a watch that was killed stands in the way of the next.
LEASE_SECONDS = 4.0


@contextmanager
def sole_watcher(store: Store, source: str) -> Iterator[None]:
    name, done = f"watch:{source}", threading.Event()
    deadline = time.monotonic() + 1.25 * LEASE_SECONDS
    while not store.lease(name, LEASE_SECONDS):
        if time.monotonic() > deadline:
            raise BrandpulseError(
                f"another `watch` is following {source} into this store. Stop it, and run one with all brands"
            )
        time.sleep(LEASE_SECONDS / 20)

    def renew() -> None:
        while not done.wait(LEASE_SECONDS / 4):
            with suppress(UnavailableError):
                store.lease(name, LEASE_SECONDS)

    renewing = threading.Thread(target=renew, name="lease", daemon=True)
    renewing.start()
    try:
        yield
    finally:
        done.set()
        renewing.join(LEASE_SECONDS / 4)
        with suppress(UnavailableError):
            store.lease(name, 0.001)
