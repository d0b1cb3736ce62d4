"""What the adapters share."""

import re
from collections.abc import Callable
from typing import Any, Protocol

from brandpulse.stream.formats import values
from brandpulse.stream.formats.limits import BadRecordError
from brandpulse.stream.formats.times import parse_time, time_or_none
from brandpulse.stream.formats.values import Document
from brandpulse.stream.post import Deletion, Item, Post

# An item, or a list of items and of documents to be read in their turn, so that one bad post does not spoil
# its page. Each of those must be whole without the page. None says that the document is not in this format.
Found = Item | list[Any] | None
Adapter = Callable[[Document], Found]

_LINE_BREAK = re.compile(r"<br\s*/?>|</li>", re.IGNORECASE)
_PARAGRAPH_END = re.compile(r"</(?:p|blockquote|h\d)>", re.IGNORECASE)
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")


class Notes(Protocol):
    """What one document says that a later one needs."""

    def get(self, key: str, /) -> str | None: ...
    def __setitem__(self, key: str, value: str, /) -> None: ...


def make_post(
    source: str,
    post_id: object,
    text: str,
    created_at: object,
    *,
    received_at: object = None,
    author: object = None,
    followers: object = None,
    engagement: tuple[object, ...] = (),
    language: object = None,
    url: object = None,
    repost_of: object = None,
    reply_to: object = None,
    thread: object = None,
    revision: int | None = None,
) -> Post:
    """Takes the values as the document has them, and raises `BadRecordError` if they make no post."""
    received = time_or_none(received_at)
    return Post(
        source,
        _required(post_id),
        values.checked_text(text.strip()),
        time_or_none(created_at) if received else parse_time(created_at),
        received,
        values.name(author),
        values.count(followers),
        # The numbers on a repost are those of the original, which has its own post.
        None if repost_of else values.total(*engagement),
        values.language(language),
        values.name(url),
        values.reference(repost_of),
        values.reference(reply_to),
        values.reference(thread),
        revision or 0,
    )


def make_deletion(source: str, post_id: object) -> Deletion:
    return Deletion(source, _required(post_id))


def first_of(document: object, *keys: str) -> Any:
    """The value of the first key that has one."""
    if isinstance(document, dict):
        for key in keys:
            if (value := document.get(key)) is not None and value != "":
                return value
    return None


def paragraphs(*texts: object) -> str:
    return "\n\n".join(filter(None, (values.string(text).strip() for text in texts)))


def html_to_text(markup: object) -> str:
    text = _PARAGRAPH_END.sub("\n\n", _LINE_BREAK.sub("\n", values.string(markup)))
    return values.unescape(_TAG.sub("", text))


def _required(post_id: object) -> str:
    if found := values.identifier(post_id):
        return found
    raise BadRecordError("the id is missing, or was rounded as a number")
