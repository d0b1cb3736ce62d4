"""Small named records, such as a live source's status, that belong to other modules."""

from typing import Generic, TypeVar

import msgspec

from brandpulse.stream.store import keys
from brandpulse.stream.store.connection import Connection

T = TypeVar("T")


class Documents(Generic[T]):
    """Kept for good as JSON, so a field added to their type needs a default."""

    def __init__(self, connection: Connection, kind: str, shape: type[T]) -> None:
        self._connection = connection
        self._key = keys.documents(kind)
        self._decode = msgspec.json.Decoder(shape).decode

    def get(self, name: str) -> T | None:
        stored = self._connection.call("HGET", self._key, name)
        return None if stored is None else self._decode(stored)

    def all(self) -> dict[str, T]:
        stored = self._connection.hash(self._key)
        return {name.decode(): self._decode(stored[name]) for name in sorted(stored)}

    def put(self, name: str, document: T) -> None:
        self._connection.call("HSET", self._key, name, msgspec.json.encode(document))

    def remove(self, name: str) -> None:
        self._connection.call("HDEL", self._key, name)
