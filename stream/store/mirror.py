"""A copy of the store's rows as numpy columns, kept current by fetching only the pages that changed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from brandpulse.stream.store import keys, rows
from brandpulse.stream.store.connection import Connection, pairs

_PAGES_PER_CALL = 64


class Table:
    """`table["time"]` is a contiguous column. A row keeps its number for good."""

    def __init__(self, row: np.dtype[np.void]) -> None:
        self._row = row
        self._length = 0
        self._columns: dict[str, NDArray[Any]] = {name: np.zeros(0, row[name]) for name in row.names or ()}

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns[name][: self._length]

    def load_page(self, number: int, page: bytes) -> NDArray[np.intp]:
        """Returns the numbers of the rows that differ from before."""
        loaded = np.frombuffer(page, self._row)
        place = slice(number * len(loaded), (number + 1) * len(loaded))
        self._reserve(place.stop)
        differs = np.zeros(len(loaded), bool)
        for name, column in self._columns.items():
            values = loaded[name].copy()
            differs |= column[place] != values
            column[place] = values
        return place.start + np.flatnonzero(differs)

    def set_size(self, size_in_bytes: int) -> None:
        self._length = size_in_bytes // self._row.itemsize
        self._reserve(self._length)

    def _reserve(self, length: int) -> None:
        for name, column in self._columns.items():
            if len(column) < length:
                self._columns[name] = np.zeros(length * 3 // 2, column.dtype)
                self._columns[name][: len(column)] = column


class Mirror:
    """Not safe for threads: `refresh` rewrites the columns in place.

    `mentions` has the fields of `rows.Mention`, and includes removed rows (without `PRESENT`) and spam.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._versions: dict[bytes, bytes] = {}
        self._changed: list[NDArray[np.intp]] = []
        self.mentions = Table(rows.MENTION)
        self.tags = Table(rows.TAG)

    def refresh(self) -> NDArray[np.intp]:
        """Catch up with one moment of the store, and return the mention rows that are new or changed.

        After Redis lost writes the table can be shorter, and some of those numbers lie past its end.
        """
        stale: list[bytes] = []
        while True:
            wanted = stale[:_PAGES_PER_CALL]
            flat_versions, sizes, *pages = self._connection.transaction(
                [
                    ("HGETALL", keys.PAGE_VERSIONS),
                    ("HMGET", keys.META, "mentions", "tags"),
                    *(("GET", keys.PAGE.encode() + name) for name in wanted),
                ]
            )
            versions = pairs(flat_versions)
            self.mentions.set_size(int(sizes[0] or 0))
            self.tags.set_size(int(sizes[1] or 0))
            for name, page in zip(wanted, pages, strict=True):
                self._load(name, page, versions.get(name))
            stale = sorted({name for name, _ in versions.items() ^ self._versions.items()})
            if not stale:
                changed, self._changed = self._changed, []
                return _distinct(changed)

    def _load(self, name: bytes, page: bytes | None, version: bytes | None) -> None:
        table_name, number = name.split(b":")
        table = self.mentions if table_name == b"mentions" else self.tags
        changed = table.load_page(int(number), page or bytes(rows.PAGE_BYTES))
        if table is self.mentions:
            self._changed.append(changed)
        if version is None:
            self._versions.pop(name, None)
        else:
            self._versions[name] = version


def _distinct(parts: list[NDArray[np.intp]]) -> NDArray[np.intp]:
    # np.unique hashes, which is far slower than sorting runs that are already in order.
    numbers = np.sort(np.concatenate([np.zeros(0, np.intp), *parts]), kind="stable")
    return numbers[np.diff(numbers, prepend=-1) > 0]
