"""How far each partition has been applied. It is stored with the counts, in the same atomic write."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from aiokafka import ConsumerRecord, TopicPartition
from xxhash import xxh3_64_intdigest

_PREFIX = "kafka:"


class Mark(NamedTuple):
    """The offset to read next, and a checksum of the record before it.

    Offsets start again when a topic or a cluster is made anew. The checksum tells the two logs apart.
    """

    offset: int
    checksum: int

    @classmethod
    def after(cls, record: ConsumerRecord) -> "Mark":
        return cls(record.offset + 1, xxh3_64_intdigest(record.value or b"", record.timestamp or 0))


def stored_mark(cursors: Mapping[str, int], partition: TopicPartition) -> Mark | None:
    offset, checksum = _cursor_names(partition)
    return Mark(cursors[offset], cursors[checksum]) if offset in cursors else None


def has_marks(cursors: Mapping[str, int], topics: Iterable[str]) -> bool:
    prefixes = tuple(f"{_PREFIX}{topic}:" for topic in topics)
    return any(name.startswith(prefixes) for name in cursors)


def cursor_moves(
    partition: TopicPartition, before: Mark | None, after: Mark
) -> dict[str, tuple[int | None, int]]:
    return dict(zip(_cursor_names(partition), zip(before or (None, None), after, strict=True), strict=True))


def _cursor_names(partition: TopicPartition) -> tuple[str, str]:
    name = f"{_PREFIX}{partition.topic}:{partition.partition}"
    return name, f"{name}:checksum"
