"""Records that could not be read. They hold people's words, so they expire with post text."""

from collections.abc import Iterable, Iterator

import msgspec
from xxhash import xxh3_64_hexdigest

from brandpulse.stream.post import Rejection, now_ms
from brandpulse.stream.store import keys
from brandpulse.stream.store.connection import Connection

_PER_CALL = 50


def rejection_id(rejection: Rejection) -> str:
    """The same bad line read twice is kept once."""
    return xxh3_64_hexdigest(rejection.position.encode() + b"\0" + rejection.raw)


class Rejections:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __len__(self) -> int:
        return int(self._connection.call("ZCOUNT", keys.REJECTIONS, now_ms(), "+inf"))

    def __iter__(self) -> Iterator[Rejection]:
        """Oldest batch first."""
        ids = self._connection.call("ZRANGEBYSCORE", keys.REJECTIONS, now_ms(), "+inf")
        for start in range(0, len(ids), _PER_CALL):
            names = [keys.rejection(id_.decode()) for id_ in ids[start : start + _PER_CALL]]
            for record in filter(None, self._connection.call("MGET", *names)):
                yield msgspec.msgpack.decode(record, type=Rejection)

    def remove(self, rejections: Iterable[Rejection]) -> None:
        for id_ in map(rejection_id, rejections):
            self._connection.transaction([("ZREM", keys.REJECTIONS, id_), ("DEL", keys.rejection(id_))])
