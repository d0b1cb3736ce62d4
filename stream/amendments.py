"""Changes that a user makes to stored posts. Each is atomic for a post, and safe to run again."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

import numpy as np
from msgspec.structs import replace

from brandpulse.inference.sentiment import LABELS, Label, Scorer
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.formats.plain import source_name
from brandpulse.stream.matcher import Matcher
from brandpulse.stream.store import rows
from brandpulse.stream.store.change import Change
from brandpulse.stream.store.mirror import Table
from brandpulse.stream.store.persistence import scrub_log
from brandpulse.stream.store.rows import Mention
from brandpulse.stream.store.store import Store
from brandpulse.stream.verdicts import judge
from brandpulse.stream.versions import Arrival

_POSTS_PER_COMMIT = 2000
_SCRUB_SECONDS = 60

StoredMentions = dict[int, list[Mention]]


class NotStoredError(BrandpulseError):
    """The post, mention or author that the user named is not in the store."""


def correct_label(store: Store, post: int, brand_id: str, label: Label | None) -> None:
    """Set one mention's label, given its post's key. None gives it back to the model."""
    brand = rows.name_code(brand_id)

    def corrected(mention: Mention) -> Mention:
        if mention.brand != brand:
            return mention
        if label is None:
            return replace(mention, label=mention.model_label, flags=mention.flags & ~rows.CORRECTED)
        return replace(mention, label=LABELS.index(label), flags=mention.flags | rows.CORRECTED)

    if not any(mention.brand == brand for mention in _mentions_of(store, post)):
        raise NotStoredError(f"that post does not mention the brand {brand_id!r}")
    _amend_each(store, [post], corrected)


def mark_post(store: Store, post: int, spam: bool) -> None:
    _mentions_of(store, post)
    _amend_each(store, [post], lambda mention: _flagged(mention, rows.SPAM_POST, spam))


def mark_author(store: Store, author: int, spam: bool) -> int:
    """Covers the author's later posts too. Returns how many are stored."""
    store.writer.set_spam_authors([author], spam)
    posts = _posts_by(store.mirror().mentions, author)
    _amend_each(store, posts, lambda mention: _flagged(mention, rows.SPAM_AUTHOR, spam))
    return len(posts)


def erase_author(store: Store, author: int) -> int:
    """Delete the author's posts and name. The ids stay known, so a replay does not bring the posts back."""

    def delete(change: Change, posts: StoredMentions) -> None:
        for key in posts:
            change.delete(key)

    posts = _posts_by(store.mirror().mentions, author)
    # A Mastodon post's id holds its author's handle.
    written = set(posts)
    for alias, identity in store.aliases.all().items():
        if rows.post_key(*identity) in written:
            store.aliases.remove(alias)
    erased = sum(_rewrite(store, posts, delete))
    store.forget_author(author)
    scrub_log(store.connection, _SCRUB_SECONDS)
    return erased


def find_author(store: Store, name: str, source: str | None = None) -> int:
    """The key of the one stored author with this name."""
    sources = [source_name(source)] if source else sorted(store.names().values())
    candidates = [rows.author_key(each, name) for each in sources]
    stored = store.author_names(candidates)
    known = {each: key for each, key, found in zip(sources, candidates, stored, strict=True) if found}
    if not known:
        raise NotStoredError(
            f"no post by {name!r} is stored" + (f" for the source {source}" if source else "")
        )
    if len(known) > 1:
        raise BrandpulseError(f"{name!r} posts on {' and '.join(known)}: say which source you mean")
    return next(iter(known.values()))


def rescore(store: Store, scorer: Scorer) -> Iterator[int]:
    """Label again every post whose text is still kept, yielding the running number. Corrections stay."""
    brands = store.brands()
    matcher, brand_ids = Matcher(brands), {rows.name_code(brand.id): brand.id for brand in brands}

    def relabel(change: Change, stored: StoredMentions) -> None:
        texts = store.posts(
            (first.text_block, first.text_start, first.text_length) for first, *_ in stored.values()
        )
        kept = {key: post for key, post in zip(stored, texts, strict=True) if post is not None}
        arrivals = []
        for (key, post), found in zip(kept.items(), matcher.match(list(kept.values())), strict=True):
            # A mention whose query no longer matches is judged on the post as a whole.
            unnamed = {brand_ids[mention.brand]: () for mention in stored[key]}
            arrivals.append(Arrival(key, post, {**unnamed, **found}))
        verdicts = judge(scorer, arrivals)
        change.names.update(verdicts.scores.languages)
        described = np.zeros(len(kept), rows.MENTION)
        described["post"] = list(kept)
        judged = {
            (new.post, new.brand): new for new in rows.unpack(verdicts.as_mentions(described).tobytes())
        }
        for key in kept:
            change.amend(key, [_relabelled(mention, judged[key, mention.brand]) for mention in stored[key]])

    mentions = store.mirror().mentions
    posts = dict.fromkeys(mentions["post"][mentions["flags"] > 0].tolist())
    return accumulate(_rewrite(store, list(posts), relabel))


def _relabelled(mention: Mention, judged: Mention) -> Mention:
    return replace(
        mention,
        label=mention.label if mention.flags & rows.CORRECTED else judged.label,
        model_label=judged.model_label,
        confidence=judged.confidence,
        language=judged.language,
    )


def _flagged(mention: Mention, flag: int, on: bool) -> Mention:
    return replace(mention, flags=mention.flags | flag if on else mention.flags & ~flag)


def _mentions_of(store: Store, post: int) -> list[Mention]:
    stored = store.writer.look_up([post]).posts.get(post)
    if stored is None or not stored.mentions:
        raise NotStoredError("no such post is stored")
    return stored.mentions


def _posts_by(mentions: Table, author: int) -> list[int]:
    return list(set(mentions["post"][mentions["author"] == author].tolist()))


def _amend_each(store: Store, posts: Sequence[int], amended: Callable[[Mention], Mention]) -> None:
    def amend(change: Change, stored: StoredMentions) -> None:
        for key, mentions in stored.items():
            change.amend(key, [amended(mention) for mention in mentions])

    sum(_rewrite(store, posts, amend))


def _rewrite(
    store: Store, posts: Sequence[int], edit: Callable[[Change, StoredMentions], None]
) -> Iterator[int]:
    """Yields how many posts each commit changed."""
    for start in range(0, len(posts), _POSTS_PER_COMMIT):
        while True:
            change = Change(store.writer.look_up(posts[start : start + _POSTS_PER_COMMIT]))
            edit(change, {key: post.mentions for key, post in change.lookup.posts.items() if post.mentions})
            if store.writer.commit(change):
                yield change.posts_changed
                break
