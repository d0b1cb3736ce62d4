"""Bluesky: Jetstream's events in both protocols, and posts as the app's API returns them."""

from typing import Any

from brandpulse.stream.formats.limits import BadRecordError
from brandpulse.stream.formats.networks.base import Found, first_of, make_deletion, make_post
from brandpulse.stream.formats.times import time_or_none
from brandpulse.stream.formats.values import Document, dig, string
from brandpulse.stream.post import Notice, Post

SOURCE = "bluesky"
_POSTS = "app.bsky.feed.post"


def read_v1(event: Document) -> Found:
    commit = event.get("commit")
    if not isinstance(commit, dict):
        return Notice(string(event.get("kind"))[:50] or "event")
    return _read_commit(event["did"], commit, event["time_us"])


def read_v2(frame: Document) -> Found:
    """The frame, or its payload alone."""
    payload = frame.get("payload", frame)
    kind = string(dig(payload, "$type"))
    if kind.endswith("#commit"):
        return _read_commit(payload.get("did"), payload, payload.get("time"))
    if "#" in kind and "record" not in frame:
        return Notice(kind.rpartition("#")[2][:50])
    return Notice("error") if frame["$type"] == "error" else None


def read_view(view: Document) -> Found:
    if not string(view["uri"]).startswith("at://"):
        return None
    return _post(
        view["uri"],
        view["record"],
        received_at=first_of(view, "indexedAt", "indexed_at"),
        author=dig(view, "author", "handle"),
        followers=dig(view, "author", "followersCount"),
        engagement=tuple(
            first_of(view, f"{kind}Count", f"{kind}_count") for kind in ("like", "repost", "reply")
        ),
    )


def read_feed(page: Document) -> Found:
    return [dig(entry, "post") for entry in page["feed"]] if isinstance(page["feed"], list) else None


def _read_commit(did: object, commit: Document, time: object) -> Found:
    if commit.get("collection") != _POSTS:
        return Notice(string(commit.get("collection"))[:100] or "commit")
    if not (string(did) and string(commit.get("rkey"))):
        raise BadRecordError("the event has no did or no rkey")
    uri = f"at://{did}/{_POSTS}/{commit['rkey']}"
    if commit.get("operation") == "delete":
        return make_deletion(SOURCE, uri)
    revision = time_or_none(time) or 1 if commit.get("operation") == "update" else 0
    return _post(uri, commit.get("record"), received_at=time, author=did, revision=revision)


def _post(uri: str, record: object, **details: Any) -> Post:
    if not isinstance(record, dict):
        raise BadRecordError("the post has no record")
    languages = record.get("langs")
    return make_post(
        SOURCE,
        uri,
        string(record.get("text")),
        first_of(record, "createdAt", "created_at"),
        language=languages[0] if isinstance(languages, list) and len(languages) == 1 else None,
        url=uri.replace("at://", "https://bsky.app/profile/").replace(_POSTS, "post"),
        reply_to=dig(record, "reply", "parent", "uri"),
        thread=dig(record, "reply", "root", "uri"),
        **details,
    )
