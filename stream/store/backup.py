"""A backup is one Zstandard file of plain values, so it moves between Redis versions and Valkey."""

import os
import struct
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import pyzstd

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.post import now_ms
from brandpulse.stream.store import keys
from brandpulse.stream.store.connection import Connection
from brandpulse.stream.store.store import Store, check_format

_MAGIC = b"brandpulse backup\n"
_NUMBER = struct.Struct("<I")
_PAUSE_SECONDS = 15
_COMMANDS = {"hash": ("HSCAN", "HSET"), "set": ("SSCAN", "SADD"), "zset": ("ZSCAN", "ZADD")}


class Part(msgspec.Struct, array_like=True):
    """A string, or some of a collection's members as its scan command lists them."""

    key: str
    kind: str
    expires_at: int | None
    values: list[bytes]


def back_up(store: Store, path: Path) -> None:
    """Writers wait meanwhile, so the file shows one moment. An older file is replaced only by a whole one."""
    if path.is_dir() or not path.parent.is_dir():
        raise BrandpulseError(f"cannot back up to {path}: name a file in a folder that exists")
    connection = store.connection
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        partial = Path(scratch) / path.name
        partial.touch(0o600)
        try:
            _pause_writes(store)
            last_write = connection.call("HGET", keys.META, "last-write")
            with pyzstd.ZstdFile(partial, "wb", level_or_option={pyzstd.CParameter.checksumFlag: 1}) as file:
                file.write(_MAGIC + _NUMBER.pack(keys.FORMAT_VERSION))
                for part in _stored_parts(connection):
                    _pause_writes(store)
                    record = msgspec.msgpack.encode(part)
                    file.write(_NUMBER.pack(len(record)) + record)
                file.write(_NUMBER.pack(0))
            if connection.call("HGET", keys.META, "last-write") != last_write:
                raise BrandpulseError("the store changed while the backup was held up: run it again")
        finally:
            store.lease(keys.WRITES_LEASE, 0.001)
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(path)


def restore(connection: Connection, path: Path) -> None:
    """Fill a store that holds no posts. Until this has run to its end, nothing else opens that store."""
    for _ in _saved_parts(path):
        pass  # A damaged file must be found before the first write.
    last_write, unfinished, version = connection.call("HMGET", keys.META, "last-write", "restoring", "format")
    check_format(int(version or 0), f"the data in Redis at {connection.address}")
    if connection.call("EXISTS", keys.POSTS) and not unfinished:
        raise BrandpulseError("this store already holds posts: restore into a new data folder or database")
    connection.call("HSET", keys.META, "restoring", 1)
    if last_write or unfinished:
        for key in _stored_keys(connection) - {keys.META}:
            connection.call("DEL", key)
    for part in _saved_parts(path):
        command = "SET" if part.kind == "string" else _COMMANDS[part.kind][1]
        # ZSCAN gives member then score, and ZADD takes them the other way round.
        write = (command, part.key, *(reversed(part.values) if part.kind == "zset" else part.values))
        expiry = [("PEXPIREAT", part.key, part.expires_at)] if part.expires_at else []
        connection.transaction([write, *expiry])
    connection.call("HDEL", keys.META, "restoring")


def _pause_writes(store: Store) -> None:
    if not store.lease(keys.WRITES_LEASE, _PAUSE_SECONDS):
        raise BrandpulseError("another backup of this store is running")


def _stored_keys(connection: Connection) -> set[str]:
    pages = _scan(connection, ["SCAN"], ["MATCH", f"{keys.PREFIX}*"])
    names = {key.decode() for page in pages for key in page}
    return {name for name in names if not name.startswith(keys.lease(""))}


def _stored_parts(connection: Connection) -> Iterator[Part]:
    for key in _stored_keys(connection):
        stored_kind, lifetime = connection.transaction([("TYPE", key), ("PTTL", key)])
        kind, expires_at = stored_kind.decode(), now_ms() + lifetime if lifetime >= 0 else None
        if kind in _COMMANDS:
            for values in _scan(connection, [_COMMANDS[kind][0], key], []):
                yield Part(key, kind, expires_at, values)
        elif (value := connection.call("GET", key)) is not None:
            yield Part(key, "string", expires_at, [value])


def _scan(connection: Connection, command: list[str], options: list[str]) -> Iterator[list[bytes]]:
    cursor: Any = 0
    while cursor != b"0":
        cursor, values = connection.call(*command, cursor, *options, "COUNT", 5000)
        if values:
            yield values


def _saved_parts(path: Path) -> Iterator[Part]:
    try:
        with pyzstd.ZstdFile(path) as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise BrandpulseError(f"{path} is not a brandpulse backup")
            check_format(_read_number(file), f"the backup {path}")
            while size := _read_number(file):
                yield msgspec.msgpack.decode(file.read(size), type=Part)
            file.read()  # The checksum is tested at the end of the stream.
    except (pyzstd.ZstdError, EOFError, struct.error, msgspec.DecodeError):
        raise BrandpulseError(f"{path} is cut short or damaged, or is not a brandpulse backup") from None


def _read_number(file: pyzstd.ZstdFile) -> int:
    return int(_NUMBER.unpack(file.read(_NUMBER.size))[0])
