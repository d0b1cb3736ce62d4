"""What a source tells the runner."""

from collections.abc import Iterator
from typing import Protocol

import msgspec

from brandpulse.stream.sources.status import Cursor, Gap, SourceStatus, Spending

# A message beyond this is no post. The connection is dropped, so that memory stays bounded.
MAX_MESSAGE_BYTES = 4 << 20
# A message that raises one of these is still handed over, for the pipeline to keep as a rejected record.
UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class Progress(msgspec.Struct):
    """Every message up to `cursor` has been yielded, and with it all that the service had at `current_at`.

    More is expected within `fresh_for` seconds of that time.
    """

    cursor: Cursor
    current_at: int | None = None
    fresh_for: float = 0


class Pause(msgspec.Struct):
    seconds: float
    trouble: str | None = None


# Bytes are one message, as JSON that `decode_record` reads.
Event = bytes | Progress | Pause | Gap | Spending


class Source(Protocol):
    name: str

    def events(self, saved: SourceStatus) -> Iterator[Event]:
        """Follow the service from the saved status, for ever. It may repeat messages.

        It blocks on the network but never sleeps: it yields a `Pause`, which the runner sits out. What no
        retry can mend, such as a refused key, raises `BrandpulseError`.
        """
