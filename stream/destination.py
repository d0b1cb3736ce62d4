"""Where `replay` and `watch` send what they read."""

from collections.abc import Sequence
from typing import Protocol

from brandpulse.stream.ledger import Ledger
from brandpulse.stream.post import Item


class Destination(Protocol):
    """The pipeline on this machine, or Kafka. Both wait for a service that is down."""

    def send(self, items: Sequence[Item]) -> None:
        """Hand over a batch. It may still be on its way on return; a full queue blocks."""

    def flush(self) -> None:
        """Block until all that was sent is safe, in Redis or in Kafka. A source may then save its cursor."""

    def ledger(self) -> Ledger:
        """What the pipeline has made of this run so far. Workers are done when `read` equals all sent."""
