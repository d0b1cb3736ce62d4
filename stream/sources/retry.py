"""When to try a service again. The delays are those that X asks for, which suit the others too."""

import time
from collections import Counter
from collections.abc import Callable, Generator
from enum import Enum, auto
from typing import TypeVar

from brandpulse.stream.sources.source import Event, Pause

T = TypeVar("T")

# A connection that lasted this long was sound, so its end starts the delays afresh.
STEADY_SECONDS = 10
LONGEST_ASKED_SECONDS = 3600


class Fault(Enum):
    NETWORK = auto()
    SERVER = auto()
    RATE_LIMIT = auto()


class InterruptionError(Exception):
    """The service failed in a way that may pass."""

    def __init__(self, cause: str, fault: Fault = Fault.NETWORK, asked_seconds: float = 0) -> None:
        super().__init__(cause)
        self.fault = fault
        self.asked_seconds = asked_seconds

    def delay(self, earlier_failures: int) -> float:
        doubled = 1 << min(earlier_failures, 10)
        usual = {
            Fault.NETWORK: min(0.25 * earlier_failures, 16),
            Fault.SERVER: min(5 * doubled, 320),
            Fault.RATE_LIMIT: min(60 * doubled, 960),
        }
        return max(usual[self.fault], min(self.asked_seconds, LONGEST_ASKED_SECONDS))


def retrying(attempt: Callable[[], Generator[Event, None, T]]) -> Generator[Event, None, T]:
    failures: Counter[Fault] = Counter()
    while True:
        started = time.monotonic()
        try:
            return (yield from attempt())
        except InterruptionError as interruption:
            if interruption.fault is Fault.NETWORK and time.monotonic() - started > STEADY_SECONDS:
                failures.clear()
            pause = Pause(interruption.delay(failures[interruption.fault]), str(interruption))
            failures[interruption.fault] += 1
        yield pause
