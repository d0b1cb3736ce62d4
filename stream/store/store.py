"""The store as the rest of the product sees it."""

import secrets
import struct
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import TypeVar

import msgspec

from brandpulse.stream.brands import Brand
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.ledger import Ledger
from brandpulse.stream.post import Post
from brandpulse.stream.store import keys, rows
from brandpulse.stream.store.connection import Connection
from brandpulse.stream.store.documents import Documents
from brandpulse.stream.store.mirror import Mirror
from brandpulse.stream.store.rejections import Rejections
from brandpulse.stream.store.writer import Writer

T = TypeVar("T")
TextPlace = tuple[int, int, int]

DEFAULT_TEXT_DAYS = 90

# Takes a free lease, or extends the caller's own.
_LEASE = """
if (redis.call('GET', KEYS[1]) or ARGV[1]) ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return 1
"""


class Store:
    """Safe to share between threads. Any call may raise `UnavailableError`, and none retries."""

    def __init__(self, connection: Connection, text_days: float = DEFAULT_TEXT_DAYS) -> None:
        self.connection = connection
        self._holder = secrets.token_hex(8)
        self._check_format()
        self.writer = Writer(connection, timedelta(days=text_days))
        self.rejections = Rejections(connection)
        # Another name that a network has for a post, to the post's source and id.
        self.aliases = self.documents("aliases", tuple[str, str])
        self._brands = self.documents("brands", Brand)

    def mirror(self) -> Mirror:
        mirror = Mirror(self.connection)
        mirror.refresh()
        return mirror

    def documents(self, kind: str, shape: type[T]) -> Documents[T]:
        return Documents(self.connection, kind, shape)

    def brands(self) -> list[Brand]:
        """Every brand that was ever tracked, as last defined, by id."""
        return list(self._brands.all().values())

    def remember_brands(self, brands: Iterable[Brand]) -> None:
        ids = {rows.name_code(brand.id): brand.id for brand in self.brands()}
        for brand in brands:
            if (other := ids.setdefault(rows.name_code(brand.id), brand.id)) != brand.id:
                raise BrandpulseError(f"the brand ids {other!r} and {brand.id!r} hash alike: change one")
            self._brands.put(brand.id, brand)

    def hourly_counts(self, brand_id: str) -> dict[int, list[int]]:
        """A brand's mentions by the start of their UTC hour, in the order of `OUTCOMES`, without spam."""
        hours: dict[int, list[int]] = {}
        for field, count in self.connection.hash(keys.counts(rows.name_code(brand_id))).items():
            if int(count):
                hour, label = map(int, field.split(b":"))
                hours.setdefault(hour * rows.HOUR_MS, [0] * len(rows.OUTCOMES))[label] = int(count)
        return dict(sorted(hours.items()))

    def totals(self, brand_id: str) -> list[int]:
        hours = self.hourly_counts(brand_id).values()
        return [sum(hour[outcome] for hour in hours) for outcome in range(len(rows.OUTCOMES))]

    def names(self) -> dict[int, str]:
        """The source or language that each code in the rows stands for."""
        return {int(code): name.decode() for code, name in self.connection.hash(keys.NAMES).items()}

    def author_names(self, authors: Sequence[int]) -> list[str | None]:
        if not authors:
            return []
        names = self.connection.call("HMGET", keys.AUTHORS, *map(_author_field, authors))
        return [name and name.decode() for name in names]

    def forget_author(self, author: int) -> None:
        self.connection.call("HDEL", keys.AUTHORS, _author_field(author))

    def posts(self, places: Iterable[TextPlace]) -> list[Post | None]:
        """The posts at rows' `text_block`, `text_start` and `text_length`; None once expired or deleted."""
        records = self.connection.pipeline(
            ("GETRANGE", keys.text(block), start, start + length - 1) for block, start, length in places
        )
        return [Post(*msgspec.msgpack.decode(record)) if record.strip(b"\0") else None for record in records]

    def ledger(self, run: str) -> Ledger:
        return Ledger(**{k.decode(): int(n) for k, n in self.connection.hash(keys.ledger(run)).items()})

    def cursors(self) -> dict[str, int]:
        return {name.decode(): int(at) for name, at in self.connection.hash(keys.CURSORS).items()}

    def drop_cursor(self, name: str) -> None:
        self.connection.call("HDEL", keys.CURSORS, name)

    def lease(self, name: str, seconds: float) -> bool:
        """Whether this store object, alone among all processes, holds `name` for the coming seconds."""
        milliseconds = int(seconds * 1000)
        return bool(self.connection.call("EVAL", _LEASE, 1, keys.lease(name), self._holder, milliseconds))

    def _check_format(self) -> None:
        version, restoring = self.connection.call("HMGET", keys.META, "format", "restoring")
        if restoring:
            raise BrandpulseError(
                "this store is only partly restored: let `store restore` end, or run it again"
            )
        if version is None:
            self.connection.call("HSETNX", keys.META, "format", keys.FORMAT_VERSION)
        else:
            check_format(int(version), f"the data in Redis at {self.connection.address}")


def check_format(version: int, subject: str) -> None:
    if version > keys.FORMAT_VERSION:
        raise BrandpulseError(
            f"{subject} has format {version}, and this release reads up to {keys.FORMAT_VERSION}. "
            "It was left untouched: upgrade brandpulse"
        )


def _author_field(author: int) -> bytes:
    return struct.pack("<Q", author)
