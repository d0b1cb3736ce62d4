"""What X's formats share: one id across edits, and the whole text of a repost."""

import re
from typing import Any

from brandpulse.stream.formats import values
from brandpulse.stream.formats.networks.base import make_post
from brandpulse.stream.post import Post

SOURCE = "x"

_REPOST_PREFIX = re.compile(r"RT @\w+: ")


def make_x_post(
    post_id: object,
    text: object,
    created_at: object,
    *,
    versions: object = None,
    reposted_text: object = None,
    **details: Any,
) -> Post:
    """An edit has a new id. `versions` lists them all, oldest first."""
    whole = values.string(text)
    if original := values.string(reposted_text):
        prefix = _REPOST_PREFIX.match(whole)
        whole = prefix[0] + original if prefix else original
    post = make_post(SOURCE, post_id, values.unescape(whole), created_at, **details)
    post.url = values.name(f"https://x.com/{post.author or 'i'}/status/{post.id}")
    if post.thread == post.id:
        post.thread = None
    post.thread = post.thread or post.reply_to
    if isinstance(versions, list) and versions != [post.id]:
        earlier = [version for version in map(values.identifier, versions) if version and version != post.id]
        # A version that is fetched after it was replaced lists the later ones too.
        earlier = [version for version in earlier if (len(version), version) < (len(post.id), post.id)]
        if earlier:
            post.id, post.revision = earlier[0], len(earlier)
    return post
