"""Our own form of an item: one JSON line that reads back exactly, with no adapter in between."""

from collections.abc import Iterable
from typing import Literal

import msgspec

from brandpulse.stream.formats.limits import MAX_COUNT, MAX_NAME, MAX_TEXT, BadRecordError
from brandpulse.stream.formats.times import LAST_MS
from brandpulse.stream.formats.values import Document
from brandpulse.stream.post import Deletion, Item, Notice, Post, Rejection

KEY = "brandpulse"
PREFIX = b'{"brandpulse":1,'


class _Line(msgspec.Struct, gc=False, omit_defaults=True):
    brandpulse: Literal[1]
    post: Post | None = None
    deletion: Deletion | None = None
    notice: Notice | None = None
    rejection: Rejection | None = None


_ENCODER = msgspec.json.Encoder()
_DECODER = msgspec.json.Decoder(_Line)


def encode_items(items: Iterable[Item]) -> bytes:
    return _ENCODER.encode_lines([_Line(1, item) if type(item) is Post else _wrap(item) for item in items])


def decode_items(value: bytes) -> list[Item]:
    """Raises `BadRecordError` unless every line is sound."""
    try:
        return list(map(_unwrap, _DECODER.decode_lines(value)))
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise BadRecordError(str(error)) from None


def read(document: Document) -> Item:
    try:
        return _unwrap(msgspec.convert(document, _Line))
    except msgspec.ValidationError as error:
        raise BadRecordError(f"not a record that this version of brandpulse wrote: {error}") from None


def _wrap(item: Item) -> _Line:
    if isinstance(item, Deletion):
        return _Line(1, deletion=item)
    if isinstance(item, Notice):
        return _Line(1, notice=item)
    return _Line(1, rejection=item) if isinstance(item, Rejection) else _Line(1, item)


def _unwrap(line: _Line) -> Item:
    post = line.post
    if post is None:
        if item := line.deletion or line.notice or line.rejection:
            return item
        raise BadRecordError("the record holds no item")
    # Anyone who can write to the topic can send this form too.
    if (
        0 < len(post.id) <= MAX_NAME
        and len(post.text) <= MAX_TEXT
        and 0 <= (post.created_at or 0) <= LAST_MS
        and 0 <= (post.received_at or 0) <= LAST_MS
        and 0 <= post.revision <= LAST_MS
        and 0 <= (post.followers or 0) <= MAX_COUNT
        and 0 <= (post.engagement or 0) <= MAX_COUNT
    ):
        return post
    raise BadRecordError("the post's id, text, time or one of its counts is out of range")
