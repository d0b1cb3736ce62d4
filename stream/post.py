"""The one post record, and the other things that an input can hold. Times are Unix milliseconds."""

import time

import msgspec


class Post(msgspec.Struct, gc=False, omit_defaults=True):
    """`source` and `id` identify a post for good, across its edits. What is unknown is None."""

    source: str
    id: str
    text: str
    created_at: int | None = None
    # When a recorder or the broker first saw it: the filing time if `created_at` is missing or later.
    received_at: int | None = None
    author: str | None = None
    followers: int | None = None
    # Likes, reposts and replies together.
    engagement: int | None = None
    language: str | None = None
    url: str | None = None
    repost_of: str | None = None
    reply_to: str | None = None
    # The id of the post or video that a comment stands under.
    thread: str | None = None
    # Rises with each edit. The highest one wins, whatever the order of arrival.
    revision: int = 0


class Deletion(msgspec.Struct, gc=False, omit_defaults=True):
    source: str
    id: str
    # Its post came first, if at all. An unknown post then leaves no mark: a firehose would fill the store.
    follows_post: bool = False


class Notice(msgspec.Struct, gc=False):
    """A record that is not a post and changes nothing, such as a like or a rate limit."""

    kind: str


class Rejection(msgspec.Struct, gc=False):
    """A record that could not be read. `raw` is in a form that can be mended and sent again."""

    reason: str
    position: str
    raw: bytes


Item = Post | Deletion | Notice | Rejection


def now_ms() -> int:
    return time.time_ns() // 1_000_000
