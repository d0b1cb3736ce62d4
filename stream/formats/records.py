"""Kafka records and live messages to items, and items to the records that our own producer sends."""

import io
import threading
from datetime import UTC, tzinfo
from functools import partial
from typing import Any

import msgspec
import xxhash

from brandpulse.stream.formats import wire
from brandpulse.stream.formats.documents import DocumentReader
from brandpulse.stream.formats.json_text import read_documents
from brandpulse.stream.formats.limits import (
    MAX_RECORD,
    TOO_LARGE,
    BadRecordError,
    printable,
    rejection,
    without_advice,
)
from brandpulse.stream.formats.options import ReadOptions
from brandpulse.stream.formats.plain import RowContext
from brandpulse.stream.formats.times import LAST_MS
from brandpulse.stream.formats.usual import usual_post
from brandpulse.stream.formats.wire import encode_items
from brandpulse.stream.post import Item, Post, Rejection

__all__ = ["decode_record", "encode_items"]

_decode = msgspec.json.Decoder().decode
# A reader keeps the layouts that it has worked out, and the position of the record in hand.
_readers = threading.local()


def decode_record(
    value: bytes | None, position: str, received_at: int | None = None, zone: tzinfo = UTC
) -> list[Item]:
    """One document in any supported shape, or many as JSON Lines. Never raises, and never returns nothing.

    A post with no id gets one that is stable for `position`. `zone` is for a time with no offset.
    What `encode_items` wrote comes back exactly, so `received_at` is not added to it.
    """
    if not value:
        return [rejection("the record is empty", position, b"")]
    if len(value) > MAX_RECORD:
        return [rejection(TOO_LARGE, position, value)]
    if value.startswith(wire.PREFIX):
        try:
            return wire.decode_items(value)
        except BadRecordError:
            pass  # Line by line, only the bad ones are rejected.
    items: list[Item] = [post] if (post := usual_post(zone, value)) else _reader(zone).read(value, position)
    if received_at is not None and 0 < received_at <= LAST_MS:
        for item in items:
            if type(item) is Post and item.received_at is None:
                item.received_at = received_at
    return items or [rejection("the record holds no JSON object", position, value)]


def _reader(zone: tzinfo) -> "_RecordReader":
    reader: _RecordReader | None = getattr(_readers, "reader", None)
    if reader is None or reader.options.zone is not zone:
        reader = _readers.reader = _RecordReader(ReadOptions(zone=zone))
    return reader


class _RecordReader(RowContext):
    def __init__(self, options: ReadOptions) -> None:
        super().__init__(options)
        self._notes: dict[str, str] = {}
        self._documents = DocumentReader(self, self._notes)
        self._position = ""
        self._rows = 0

    def read(self, value: bytes, position: str) -> list[Item]:
        # A record must read the same on every worker, whatever that one has seen before.
        self._notes.clear()
        self._position, self._rows = position, 0
        try:
            documents: list[Any] = [_decode(value)]
        except (ValueError, RecursionError, msgspec.DecodeError):
            text = io.TextIOWrapper(io.BytesIO(value.strip()), "utf-8-sig", errors="surrogateescape")
            numbered = read_documents(
                text.readline(), text, 1, short_cut=partial(usual_post, self.options.zone)
            )
            documents = [document for _, document in numbered]
        items: list[Item] = []
        for document in documents:
            if post := document if type(document) is Post else self._documents.plain_post(document):
                items.append(post)
            else:
                for item in self._documents.read(document, position):
                    if isinstance(item, Rejection):
                        item.reason = without_advice(item.reason)
                    items.append(item)
        return items

    def serial(self, fingerprint: int) -> object:
        self._rows += 1
        return f"{xxhash.xxh3_64_hexdigest(printable(self._position).encode())}-{self._rows}"
