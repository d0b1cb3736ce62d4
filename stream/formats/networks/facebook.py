"""Facebook's Graph API: comments and posts, alone, in pages or nested, and a Page's webhooks."""

import re
from typing import Any

from brandpulse.stream.formats.networks.base import Found, first_of, make_deletion, make_post
from brandpulse.stream.formats.times import time_or_none
from brandpulse.stream.formats.values import Document, dig, identifier, objects, string
from brandpulse.stream.post import Notice

SOURCE = "facebook"
_EDGES = ("comments", "posts", "feed")
_JOINED_ID = re.compile(r"\d+_\d+")
_POST_IN_LINK = re.compile(r"(?:/posts/|/videos/|/permalink/|fbid=)(\d+)")
_COMMENT_IN_LINK = re.compile(r"comment_id=(\d+)")


def read_node(node: Document) -> Found:
    """A post or a comment, with whatever is nested in it."""
    edges = [edge for edge in _EDGES if isinstance(dig(node, edge, "data"), list)]
    if edges:
        own = [{key: value for key, value in node.items() if key not in edges}] if "message" in node else []
        # What is nested may have been asked for with hardly any fields.
        comment = {"created_time": None, "post_id": node.get("post_id") or _thread(node) or node.get("id")}
        marks = {edge: comment if edge == "comments" else {"created_time": None} for edge in edges}
        return [*own, *(marks[edge] | child for edge in edges for child in objects(node[edge]["data"]))]
    link = string(node.get("permalink_url"))
    has_graph_fields = "post_id" in node or isinstance(node.get("from"), dict)
    if _JOINED_ID.fullmatch(string(node.get("id"))) or "facebook.com" in link or has_graph_fields:
        return _post(node.get("id") or _id_in_link(link), node)
    return None


def read_webhook(call: Document) -> Found:
    return [
        change | {"object": call["object"], "time": entry.get("time")}
        for entry in objects(call["entry"])
        for change in objects(entry.get("changes"))
    ]


def read_change(change: Document) -> Found:
    value = change["value"]
    item, verb = string(dig(value, "item")), dig(value, "verb")
    if item not in ("comment", "post", "status", "photo", "video", "share"):
        return Notice(item[:50] or string(change["field"])[:50])
    node_id = value.get("comment_id" if item == "comment" else "post_id")
    if verb in ("remove", "delete"):
        return make_deletion(SOURCE, node_id)
    # An edit with no message changed something else, and must not blank the text.
    if verb != "add" and not (verb in ("edit", "edited") and "message" in value):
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


def _id_in_link(link: str) -> str:
    """The id is left out when the request did not name it."""
    post, comments = _POST_IN_LINK.search(link), _COMMENT_IN_LINK.findall(link)
    return f"{post[1]}_{comments[-1]}" if post and comments else link
