"""Turns the versions that a batch settled on into the store's rows, a column at a time."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from msgspec.structs import replace

from brandpulse.stream.post import Post
from brandpulse.stream.store import rows
from brandpulse.stream.store.change import DELETED, Change, Lookup
from brandpulse.stream.store.rows import MentionRows
from brandpulse.stream.versions import Verdict, Version

# The fields in which one post's mentions differ.
_JUDGEMENT = ["brand", "language", "label", "model_label", "confidence"]

_code = lru_cache(maxsize=4096)(rows.name_code)


def file_versions(versions: Mapping[int, Version], lookup: Lookup, now: int) -> Change:
    change = Change(lookup)
    written: dict[int, Version] = {}
    posts: list[Post] = []
    verdicts: list[Sequence[Verdict]] = []
    for key, version in versions.items():
        if (arrival := version.arrival) is not None and arrival.post is not None:
            written[key] = version
            posts.append(arrival.post)
            verdicts.append(_not_kept(arrival.verdicts, version) if version.kept else arrival.verdicts)
        elif version.revision == DELETED:
            if key not in lookup.posts or lookup.posts[key].revision != DELETED:
                change.delete(key)
        elif version.kept and _has_new_figures(version):
            figures = {"followers": version.followers, "engagement": version.engagement}
            change.amend(key, [replace(mention, **figures) for mention in version.kept])
    described = _described(written, posts, change, now)
    _carry_over(described, posts, lookup)
    change.replace(list(written), posts, *_mentions(described, list(written.values()), verdicts, change))
    return change


def filing_time(post: Post, now: int) -> int:
    """When it was written, but never later than when it was received."""
    received = now if post.received_at is None or post.received_at > now else post.received_at
    return received if post.created_at is None or post.created_at > received else post.created_at


def _described(
    versions: Mapping[int, Version], posts: Sequence[Post], change: Change, now: int
) -> MentionRows:
    """A row for each post, with all but its judgement."""
    wordings = [rows.wording(post.text) for post in posts]
    fingerprints = list(map(rows.fingerprint, wordings))
    for words, fingerprint in zip(wordings, fingerprints, strict=True):
        if "#" in words:
            for tag in rows.tag_keys(words):
                change.tags.extend((fingerprint, tag))
    authors = [rows.author_key(post.source, post.author) if post.author else 0 for post in posts]
    sources = [post.source for post in posts]
    change.names.update(sources)

    described = np.zeros(len(posts), rows.MENTION)
    described["post"] = list(versions)
    described["time"] = [filing_time(post, now) for post in posts]
    described["author"] = authors
    described["fingerprint"] = fingerprints
    described["source"] = list(map(_code, sources))
    described["followers"] = [version.followers for version in versions.values()]
    described["engagement"] = [version.engagement for version in versions.values()]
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


def _carry_over(described: MentionRows, posts: Sequence[Post], lookup: Lookup) -> None:
    """A stored post keeps its spam mark, and its time unless an edit brings one."""
    for position, key in enumerate(described["post"].tolist() if lookup.posts else ()):
        if (stored := lookup.posts.get(key)) and stored.mentions:
            post, before = posts[position], stored.mentions[0]
            described["flags"][position] |= before.flags & rows.SPAM_POST
            if post.revision == stored.revision or post.created_at is None:
                described["time"][position] = before.time


def _mentions(
    described: MentionRows, versions: Sequence[Version], verdicts: Sequence[Sequence[Verdict]], change: Change
) -> tuple[MentionRows, list[int]]:
    """Each post's kept mentions and then its new ones, and how many each post has."""
    kept = [version.kept for version in versions]
    judgements = np.concatenate(
        [
            np.frombuffer(rows.pack(chain.from_iterable(kept)), rows.MENTION),
            _judged(list(chain.from_iterable(verdicts)), change),
        ]
    )
    positions = np.arange(len(described))
    owners = np.concatenate([positions.repeat(list(map(len, each))) for each in (kept, verdicts)])
    order = owners.argsort(kind="stable")
    mentions, judgements = described.take(owners[order]), judgements.take(order)
    mentions[_JUDGEMENT] = judgements[_JUDGEMENT]
    mentions["flags"] |= judgements["flags"] & rows.CORRECTED
    return mentions, np.bincount(owners, minlength=len(described)).tolist()


def _judged(verdicts: Sequence[Verdict], change: Change) -> MentionRows:
    languages = [verdict.language for verdict in verdicts]
    change.names.update(languages)
    judged = np.zeros(len(verdicts), rows.MENTION)
    judged["brand"] = [_code(verdict.brand) for verdict in verdicts]
    judged["language"] = list(map(_code, languages))
    judged["model_label"] = [verdict.label for verdict in verdicts]
    judged["label"] = judged["model_label"]
    judged["confidence"] = [verdict.confidence for verdict in verdicts]
    return judged


def _not_kept(verdicts: Sequence[Verdict], version: Version) -> list[Verdict]:
    kept = {mention.brand for mention in version.kept}
    return [verdict for verdict in verdicts if _code(verdict.brand) not in kept]


def _has_new_figures(version: Version) -> bool:
    return (version.followers, version.engagement) != (version.kept[0].followers, version.kept[0].engagement)
