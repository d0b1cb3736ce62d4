"""Turns the versions that a batch settled on into the store's rows, a column at a time."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from brandpulse.stream.post import Post
from brandpulse.stream.store import rows
from brandpulse.stream.store.change import DELETED, Change, Lookup
from brandpulse.stream.store.rows import MentionRows
from brandpulse.stream.verdicts import Verdicts
from brandpulse.stream.versions import Version

# The fields in which one post's mentions differ.
_JUDGEMENT = ["brand", "language", "label", "model_label", "confidence"]


def file_versions(versions: Mapping[int, Version], verdicts: Verdicts, lookup: Lookup, now: int) -> Change:
    """`verdicts` are on the posts to be written anew."""
    change = Change(lookup)
    for key, version in versions.items():
        if version.revision == DELETED:
            if key not in lookup.posts or lookup.posts[key].revision != DELETED:
                change.delete(key)
        elif not version.arrival and version.kept and _has_new_figures(version):
            figures = {"followers": version.followers, "engagement": version.engagement}
            change.amend(key, [replace(mention, **figures) for mention in version.kept])

    keys = [arrival.key for arrival in verdicts.arrivals]
    posts = [arrival.post for arrival in verdicts.arrivals]
    with_past = {position: versions[key] for position, key in enumerate(keys) if key in versions}
    described = _described(keys, posts, change, now)
    _carry_over(described, posts, with_past, lookup)
    mentions = verdicts.as_mentions(described)
    change.names.update(verdicts.scores.languages)
    counts = [len(arrival.found) for arrival in verdicts.arrivals]
    if any(version.kept for version in with_past.values()):
        mentions, counts = _with_kept(mentions, counts, described, with_past)
    change.replace(keys, posts, mentions, counts)
    return change


def filing_time(post: Post, now: int) -> int:
    """When it was written, but never later than when it was received."""
    received = now if post.received_at is None or post.received_at > now else post.received_at
    return received if post.created_at is None or post.created_at > received else post.created_at


def _described(keys: Sequence[int], posts: Sequence[Post], change: Change, now: int) -> MentionRows:
    """A row for each post, with all but its judgement."""
    wordings = [rows.wording(post.text) for post in posts]
    fingerprints = [rows.fingerprint(words) for words in wordings]
    for words, fingerprint in zip(wordings, fingerprints, strict=True):
        if "#" in words:
            for tag in rows.tag_keys(words):
                change.tags.extend((fingerprint, tag))
    authors = [rows.author_key(post.source, post.author) if post.author else 0 for post in posts]
    sources = [post.source for post in posts]
    change.names.update(sources)

    described = np.zeros(len(posts), rows.MENTION)
    described["post"] = keys
    described["time"] = [filing_time(post, now) for post in posts]
    described["author"] = authors
    described["fingerprint"] = fingerprints
    described["source"] = rows.name_codes(sources)
    described["followers"] = [rows.figure(post.followers) for post in posts]
    described["engagement"] = [rows.figure(post.engagement) for post in posts]
    spam_authors = change.lookup.spam_authors
    described["flags"] = [
        rows.PRESENT
        | (0 if post.repost_of is None else rows.REPOST)
        | (0 if post.reply_to is None else rows.REPLY)
        | (rows.SHORT if len(words) < rows.SHORT_TEXT else 0)
        | (rows.SPAM_AUTHOR if author in spam_authors else 0)
        for post, words, author in zip(posts, wordings, authors, strict=True)
    ]
    return described


def _carry_over(
    described: MentionRows, posts: Sequence[Post], with_past: Mapping[int, Version], lookup: Lookup
) -> None:
    """A known post has its highest figures. It keeps its spam mark, and its time unless an edit has one."""
    for position, version in with_past.items():
        post, row = posts[position], described[position]
        row["followers"], row["engagement"] = version.followers, version.engagement
        if (stored := lookup.posts.get(int(row["post"]))) and stored.mentions:
            before = stored.mentions[0]
            row["flags"] |= before.flags & rows.SPAM_POST
            if post.revision == stored.revision or post.created_at is None:
                row["time"] = before.time


def _with_kept(
    judged: MentionRows, counts: Sequence[int], described: MentionRows, with_past: Mapping[int, Version]
) -> tuple[MentionRows, list[int]]:
    """Each post's kept mentions and then those of its other brands, and how many each post has."""
    before = np.frombuffer(b"".join(rows.pack(version.kept) for version in with_past.values()), rows.MENTION)
    keepers = np.repeat(list(with_past), [len(version.kept) for version in with_past.values()])
    kept = described.take(keepers)
    kept[_JUDGEMENT] = before[_JUDGEMENT]
    kept["flags"] |= before["flags"] & rows.CORRECTED

    owners = np.arange(len(described)).repeat(counts)
    is_new = ~np.isin(owners << 32 | judged["brand"], keepers << 32 | kept["brand"])
    owners = np.concatenate([keepers, owners[is_new]])
    mentions = np.concatenate([kept, judged[is_new]]).take(owners.argsort(kind="stable"))
    return mentions, np.bincount(owners, minlength=len(described)).tolist()


def _has_new_figures(version: Version) -> bool:
    return (version.followers, version.engagement) != (version.kept[0].followers, version.kept[0].engagement)
