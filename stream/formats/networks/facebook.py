"""Facebook's Graph API: comments and posts, alone, in pages or nested, and a Page's webhooks."""

import re
from typing import Any

from brandpulse.stream.formats.networks.base import Found, first_of, make_deletion, make_post
from brandpulse.stream.formats.times import time_or_none
from brandpulse.stream.formats.values import Document, dig, identifier, objects, string
from brandpulse.stream.post import Notice

SOURCE = "facebook"
_EDGES = ("comments", "posts", "feed")
_POST_IN_LINK = re.compile(r"(?:/posts/|/videos/|/permalink/|fbid=)(\d+)")
_COMMENT_IN_LINK = re.compile(r"comment_id=(\d+)")


def read_node(node: Document) -> Found:
    """A post or a comment, with whatever is nested in it."""
    nested = [child for edge in _EDGES for child in objects(dig(node, edge, "data"))]
    if nested or isinstance(dig(node, "comments", "data"), list):
        own = [{key: value for key, value in node.items() if key not in _EDGES}] if "message" in node else []
        thread = node.get("post_id") or _thread(node) or node.get("id")
        under = {"post_id": thread} if "comments" in node else {}
        return [*own, *({"created_time": None, "message": None} | under | child for child in nested)]
    node_id = identifier(node.get("id")) or _id_in_link(node)
    if "created_time" not in node or node_id is None or "text" in node:
        return None
    if isinstance(node.get("from"), str | None) and not ("_" in node_id or "permalink_url" in node):
        return None if "post_id" not in node and "message" in node else _post(node_id, node)
    return _post(node_id, node)


def read_webhook(call: Document) -> Found:
    return [
        {"field": change.get("field"), "value": change.get("value"), "time": entry.get("time")}
        for entry in objects(call["entry"])
        for change in objects(entry.get("changes"))
    ]


def read_change(change: Document) -> Found:
    value = change["value"]
    item, verb = string(dig(value, "item")), dig(value, "verb")
    if change["field"] != "feed" or item not in ("comment", "post", "status", "photo", "video", "share"):
        return Notice(item[:50] or string(change["field"])[:50])
    node_id = value.get("comment_id" if item == "comment" else "post_id")
    if verb in ("remove", "delete"):
        return make_deletion(SOURCE, node_id)
    if verb not in ("add", "edit", "edited"):
        return Notice(string(verb)[:50])
    return _post(node_id, value, revision=0 if verb == "add" else time_or_none(change.get("time")) or 1)


def _post(node_id: object, node: Document, revision: int = 0) -> Found:
    return make_post(
        SOURCE,
        node_id,
        string(node.get("message")),
        node.get("created_time"),
        author=dig(node, "from", "name") or node.get("sender_name") or string(node.get("from")),
        engagement=(
            _total(node, "reactions") or _total(node, "likes") or node.get("like_count"),
            node.get("comment_count"),
            dig(node, "shares", "count"),
        ),
        url=node.get("permalink_url"),
        reply_to=dig(node, "parent", "id") or node.get("parent_id"),
        thread=_own_part(node.get("post_id")) or _thread(node),
        revision=revision,
    )


def _total(node: Document, edge: str) -> Any:
    return dig(node, edge, "summary", "total_count")


def _own_part(post_id: object) -> str:
    """A post's id is PAGE_POST, and its address shows only the second part."""
    return (identifier(post_id) or "").rpartition("_")[2]


def _thread(node: Document) -> str | None:
    if link := _POST_IN_LINK.search(string(node.get("permalink_url"))):
        return link[1]
    # A comment's id is POST_COMMENT. A post's id looks the same, but a post has none of these fields.
    is_comment = first_of(node, "like_count", "comment_count", "can_remove", "parent") is not None
    post, joined, _ = string(node.get("id")).partition("_")
    return post if is_comment and joined else None


def _id_in_link(node: Document) -> str | None:
    """The id is left out when the request did not name it."""
    link = string(node.get("permalink_url"))
    post, comments = _POST_IN_LINK.search(link), _COMMENT_IN_LINK.findall(link)
    return f"{post[1]}_{comments[-1]}" if post and comments else link or None
