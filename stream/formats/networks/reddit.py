"""Reddit: comments and submissions as the dumps have them, and the API's listings around them."""

from brandpulse.stream.formats.networks.base import Found, first_of, make_post, paragraphs
from brandpulse.stream.formats.times import time_or_none
from brandpulse.stream.formats.values import Document, dig, identifier, string, unescape
from brandpulse.stream.post import Notice

SOURCE = "reddit"
_GONE = ("[deleted]", "[removed]", "[deleted by user]", "[ Removed by Reddit ]")


def read_post(thing: Document) -> Found:
    """Comments and submissions are numbered apart, so an id keeps Reddit's prefix for its kind."""
    is_comment = "title" not in thing
    own_id = identifier(thing.get("id"))
    if own_id is None:
        return None
    texts = thing.get("title"), first_of(thing, "selftext", "body")
    own_id = own_id.rpartition("_")[2]
    submission = string(thing.get("link_id")).removeprefix("t3_") if is_comment else own_id
    path = string(thing.get("permalink")) or (
        submission and f"/comments/{submission}/_/{own_id * is_comment}"
    )
    return make_post(
        SOURCE,
        f"t1_{own_id}" if is_comment else f"t3_{own_id}",
        unescape(paragraphs(*(text for text in texts if text not in _GONE))),
        first_of(thing, "created_utc", "created"),
        author=None if thing.get("author") in _GONE else thing.get("author"),
        engagement=(thing.get("score"), thing.get("num_comments")),
        url=f"https://www.reddit.com{path}" if path.startswith("/") else path,
        reply_to=thing.get("parent_id"),
        thread=submission,
        revision=time_or_none(thing.get("edited")),
    )


def read_listing(wrapper: Document) -> Found:
    kind, data = wrapper["kind"], wrapper["data"]
    if kind == "Listing":
        return [dig(data, "children")]
    if kind in ("t1", "t3"):
        return [data, replies] if isinstance(replies := dig(data, "replies"), dict) else [data]
    return Notice(kind) if kind in ("more", "t2", "t5") else None
