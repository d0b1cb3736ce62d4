"""X's account archive: posts in the v1.1 shape, with the whole texts of the long ones in another file."""

from brandpulse.stream.formats.networks.base import Found, Notes
from brandpulse.stream.formats.networks.x import SOURCE
from brandpulse.stream.formats.times import time_or_none
from brandpulse.stream.formats.values import Document, checked_text, dig, string, unescape
from brandpulse.stream.post import Item, Notice, Post


def read_post(entry: Document) -> Found:
    tweet = entry["tweet"]
    return [{"id_str": None, "entities": None} | tweet] if isinstance(tweet, dict) else None


def read_long_text(entry: Document) -> Found:
    return Notice("long text")


def join_long_texts(document: Document, item: Item, texts: Notes) -> Item:
    """A long text comes first, and does not name its post: they share their time and their opening."""
    if written := time_or_none(dig(document, "noteTweet", "createdAt")):
        text = string(dig(document, "noteTweet", "core", "text"))
        texts[f"long text at {written // 1000}"] = checked_text(unescape(text.strip()))
    elif isinstance(item, Post) and item.source == SOURCE and item.created_at and "…" in item.text:
        for second in range(item.created_at // 1000 - 1, item.created_at // 1000 + 2):
            whole = texts.get(f"long text at {second}")
            # The handles that a reply opens with are only in the post.
            if whole and (start := item.text.find(whole[:20])) >= 0:
                item.text = checked_text(item.text[:start] + whole)
    return item
