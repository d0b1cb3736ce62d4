"""Turns the versions that a batch settled on into the store's rows."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from msgspec.structs import replace

from brandpulse.stream.post import Post
from brandpulse.stream.store import rows
from brandpulse.stream.store.change import DELETED, Change, Lookup, StoredPost
from brandpulse.stream.store.rows import Mention
from brandpulse.stream.versions import Verdict, Version

_code = lru_cache(maxsize=4096)(rows.name_code)


def file_versions(versions: Mapping[int, Version], lookup: Lookup, now: int) -> Change:
    change = Change(lookup)
    for key, version in versions.items():
        stored = lookup.posts.get(key)
        arrival = version.arrival
        if arrival is not None and arrival.post is not None:
            mentions = _mentions(key, arrival.post, version, arrival.verdicts, change, now)
            if stored is not None and stored.mentions:
                _carry_over(mentions, version, stored, dated=arrival.post.created_at is not None)
            change.replace(key, arrival.post, mentions)
        elif version.revision == DELETED:
            if stored is None or stored.revision != DELETED:
                change.delete(key)
        elif version.kept and _has_new_figures(version):
            figures = {"followers": version.followers, "engagement": version.engagement}
            change.amend(key, [replace(mention, **figures) for mention in version.kept])
    return change


def filing_time(post: Post, now: int) -> int:
    """When it was written, but never later than when it was received."""
    received = now if post.received_at is None or post.received_at > now else post.received_at
    return received if post.created_at is None or post.created_at > received else post.created_at


def _mentions(
    key: int, post: Post, version: Version, verdicts: Sequence[Verdict], change: Change, now: int
) -> list[Mention]:
    words = rows.wording(post.text)
    fingerprint = rows.fingerprint(words)
    if "#" in words:
        for tag in rows.tag_keys(words):
            change.tags.extend((fingerprint, tag))
    author = rows.author_key(post.source, post.author) if post.author else 0
    flags = (
        rows.PRESENT
        | (0 if post.repost_of is None else rows.REPOST)
        | (0 if post.reply_to is None else rows.REPLY)
        | (rows.SHORT if len(words) < rows.SHORT_TEXT else 0)
        | (rows.SPAM_AUTHOR if author in change.lookup.spam_authors else 0)
    )
    time, source = filing_time(post, now), _code(post.source)
    change.names.add(post.source)
    mentions = []
    for kept in version.kept:
        described = {"time": time, "author": author, "fingerprint": fingerprint}
        figures = {"followers": version.followers, "engagement": version.engagement}
        mentions.append(replace(kept, **described, **figures, flags=flags | kept.flags & rows.CORRECTED))
    for verdict in verdicts:
        brand = _code(verdict.brand)
        if version.kept and any(kept.brand == brand for kept in version.kept):
            continue
        change.names.add(verdict.language)
        mentions.append(
            Mention(
                key,
                time,
                author,
                fingerprint,
                brand,
                source,
                _code(verdict.language),
                version.followers,
                version.engagement,
                verdict.label,
                verdict.label,
                verdict.confidence,
                flags,
            )
        )
    return mentions


def _carry_over(mentions: list[Mention], version: Version, stored: StoredPost, dated: bool) -> None:
    before = stored.mentions[0]
    for mention in mentions:
        mention.flags |= before.flags & rows.SPAM_POST
        if version.revision == stored.revision or not dated:
            mention.time = before.time


def _has_new_figures(version: Version) -> bool:
    return (version.followers, version.engagement) != (version.kept[0].followers, version.kept[0].engagement)
