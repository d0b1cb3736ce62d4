"""Mastodon: statuses, and the frames of its streaming API."""

from brandpulse.stream.formats.json_text import read_embedded
from brandpulse.stream.formats.networks.base import (
    Found,
    Notes,
    first_of,
    html_to_text,
    make_deletion,
    make_post,
    paragraphs,
)
from brandpulse.stream.formats.times import time_or_none
from brandpulse.stream.formats.values import Document, dig, identifier, string
from brandpulse.stream.post import Deletion, Item, Notice, Post

SOURCE = "mastodon"
_LOCAL = "mastodon, by the server's own id"
_DELETED = ""
_OTHER_EVENTS = ("notification", "filters_changed", "conversation", "announcement", "encrypted_message")


def read_status(status: Document) -> Found:
    """A status is known by its `uri`, since each server that has a copy gives it another `id`."""
    account, original = status["account"], status.get("reblog")
    if not isinstance(account, dict):
        return None
    if status.get("visibility") in ("private", "direct"):
        return Notice("private status")
    shown = original if dig(original, "content") else status
    return make_post(
        SOURCE,
        first_of(status, "uri", "url", "id"),
        paragraphs(dig(shown, "spoiler_text"), html_to_text(dig(shown, "content"))),
        status.get("created_at"),
        author=_handle(account),
        followers=account.get("followers_count"),
        engagement=(status.get("favourites_count"), status.get("reblogs_count"), status.get("replies_count")),
        language=dig(shown, "language"),
        url=status.get("url") or dig(original, "url"),
        repost_of=first_of(original, "uri", "id"),
        reply_to=status.get("in_reply_to_id"),
        thread=status.get("in_reply_to_id"),
        revision=time_or_none(status.get("edited_at")),
    )


def read_frame(frame: Document) -> Found:
    """A recorder that knows which status a delete means adds its `uri` to the frame."""
    event, payload = frame["event"], frame.get("payload")
    if event == "delete":
        return make_deletion(SOURCE, frame["uri"]) if frame.get("uri") else make_deletion(_LOCAL, payload)
    if event in ("update", "status.update"):
        return [read_embedded(payload) if isinstance(payload, str) else payload]
    return (
        Notice(string(event)[:50]) if "stream" in frame or string(event).startswith(_OTHER_EVENTS) else None
    )


def match_deletes(document: Document, item: Item, uris: Notes) -> Item:
    """Matches a delete, which has only the server's own id, with a status before or after it."""
    if isinstance(item, Deletion) and item.source == _LOCAL:
        if uri := uris.get(item.id):
            return Deletion(SOURCE, uri)
        uris[item.id] = _DELETED
        return Notice("delete of an unknown status")
    if isinstance(item, Post) and item.source == SOURCE and (local := identifier(document.get("id"))):
        if uris.get(local) == _DELETED:
            return Deletion(SOURCE, item.id)
        uris[local] = item.id
    return item


def _handle(account: Document) -> str:
    """A server leaves its own name off the handles of its own users."""
    handle = string(first_of(account, "acct", "username"))
    server = string(account.get("url")).partition("://")[2].partition("/")[0]
    return f"{handle}@{server}" if handle and server and "@" not in handle else handle
