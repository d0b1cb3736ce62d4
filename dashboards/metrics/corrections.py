"""A user's corrections: naming what to correct, and handing them on as training data."""

from collections.abc import Iterator

import msgspec

from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.dashboards.metrics.selection import PostFilter, Selection
from brandpulse.stream.amendments import NotStoredError, find_author, mark_author, mark_post
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.matcher import Matcher
from brandpulse.stream.post import Post
from brandpulse.stream.store import rows
from brandpulse.stream.store.store import Store


def find_post(store: Store, name: str, source: str | None = None) -> tuple[int, list[str]]:
    """The key and the brand ids of the one stored post with this id, or with this key in hexadecimal."""
    # The CSV export puts a tab after a long id.
    name = name.strip()
    sources = [source] if source else sorted(store.names().values())
    candidates = {rows.post_key(each, name): each for each in sources}
    if len(name) == 16 and set(name) <= set("0123456789abcdef"):
        candidates[int(name, 16)] = "any source"
    found = {key: post for key, post in store.writer.look_up(candidates).posts.items() if post.mentions}
    if not found:
        raise NotStoredError(f"no post {name[:80]!r} is stored" + (f" for {source}" if source else ""))
    if len(found) > 1:
        networks = " and ".join(sorted(candidates[key] for key in found))
        raise BrandpulseError(f"{networks} each have a post {name[:80]!r}: say which source you mean")
    [(key, post)] = found.items()
    codes = {mention.brand for mention in post.mentions}
    return key, [brand.id for brand in store.brands() if rows.name_code(brand.id) in codes]


def brand_to_correct(mentioned: list[str], asked: str | None) -> str:
    if asked is None and len(mentioned) > 1:
        raise BrandpulseError(f"that post mentions {' and '.join(mentioned)}: say which brand you mean")
    if asked is None:
        return mentioned[0]
    for brand_id in (asked, "-".join(asked.lower().split())):
        if brand_id in mentioned:
            return brand_id
    raise NotStoredError(f"that post does not mention {asked[:80]!r}: use the id {' or '.join(mentioned)}")


def mark_spam(store: Store, post: str | None, author: str | None, source: str | None, spam: bool) -> int:
    """Given a post or else an author. Returns how many stored posts that covers."""
    if post:
        key, _ = find_post(store, post, source)
        if not spam and store.writer.look_up([key]).posts[key].mentions[0].flags & rows.SPAM_AUTHOR:
            raise BrandpulseError("that post's author is marked as spam: undo that to count the post again")
        mark_post(store, key, spam)
        return 1
    return mark_author(store, find_author(store, author or "", source), spam)


def training_lines(insights: Insights) -> Iterator[bytes]:
    """One JSON line for each corrected mention whose text is still kept."""
    matcher = Matcher(insights.store.brands())
    for row in insights.all_posts(Selection(), PostFilter(corrected=True)):
        if row.text is None:
            continue
        [found] = matcher.match([Post(row.source, row.id or "", row.text, author=row.author)])
        # Training finds the target in the text, so it is given as the post wrote it.
        target = next((row.text[start:end] for start, end in found.get(row.brand, ())), None)
        example = {"id": row.id, "text": row.text, "label": row.label, "target": target or row.brand}
        yield msgspec.json.encode(example | {"language": row.language, "brand": row.brand}) + b"\n"
