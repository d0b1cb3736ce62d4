"""A short cut for a line with our own field names and nothing odd in it, at half the cost of `plain`."""

from datetime import tzinfo
from typing import Annotated

import msgspec
from msgspec import Meta

from brandpulse.stream.formats.limits import MAX_COUNT, MAX_NAME, MAX_TEXT
from brandpulse.stream.formats.plain import DEFAULT_SOURCE, is_x_id
from brandpulse.stream.formats.times import usual_time
from brandpulse.stream.formats.values import identifier, language, unescape
from brandpulse.stream.post import Post

_Name = Annotated[str, Meta(max_length=MAX_NAME)]


class _Row(msgspec.Struct, gc=False, forbid_unknown_fields=True):
    id: _Name | Annotated[int, Meta(ge=0, le=2**63 - 1)]
    text: Annotated[str, Meta(max_length=MAX_TEXT)]
    created_at: int | str | None = None
    author: _Name | None = None
    followers: Annotated[int, Meta(ge=0, le=MAX_COUNT)] | None = None
    language: str | None = None


_decode = msgspec.json.Decoder(_Row).decode


def usual_post(zone: tzinfo, line: str | bytes) -> Post | None:
    """The post that `Layout` would make of the line, or None to leave the line to it."""
    try:
        row = _decode(line)
    except (ValueError, msgspec.DecodeError):
        return None
    post_id = row.id if type(row.id) is str and row.id.isdigit() else identifier(row.id)
    text = (unescape(row.text) if "&" in row.text else row.text).strip()
    time = usual_time(row.created_at, zone)
    if not (post_id and text and (time or row.created_at is None)):
        return None
    source = "x" if len(post_id) >= 18 and is_x_id(post_id, time) else DEFAULT_SOURCE
    author = (row.author and row.author.strip()) or None
    code = None if row.language is None else language(row.language)
    return Post(source, post_id, text, time, None, author, row.followers, None, code)
