"""A batch's writes, gathered against what was stored when the batch looked."""

import secrets
from array import array
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from brandpulse.stream.post import Post, Rejection
from brandpulse.stream.store import rows
from brandpulse.stream.store.rows import Mention

# The revision of a deleted post, which no later version replaces.
DELETED = -1

_encode = msgspec.msgpack.Encoder().encode


class StoredPost(msgspec.Struct, gc=False):
    first_row: int
    revision: int
    mentions: list[Mention]


class Lookup(msgspec.Struct):
    """`digest` lets the commit tell whether any of these posts, or the spam list, has changed since.

    The commit need not look when `last_write` is still the store's last.
    """

    keys: bytes
    last_write: str
    digest: str
    posts: dict[int, StoredPost]
    spam_authors: frozenset[int]


class Change:
    """Each post that was looked up may be replaced, amended or deleted once."""

    def __init__(self, lookup: Lookup) -> None:
        self.lookup = lookup
        self.block = secrets.randbits(64)
        self.text = bytearray()
        self.written = array("Q")
        self.row_counts: list[int] = []
        self.revisions: list[int] = []
        self.appended: list[Mention] = []
        self.tags = array("Q")
        self.authors: dict[int, str] = {}
        self.names: set[str] = set()
        self.rejections: list[Rejection] = []
        self.patched_rows: list[int] = []
        self.patches = bytearray()
        self.wiped: list[Mention] = []
        self.posts_changed = 0
        self._withdrawn: list[Mention] = []

    def replace(self, key: int, post: Post, mentions: list[Mention]) -> None:
        """Store a version of a post. With no mentions, only its revision is remembered."""
        self._supersede(key, post.revision, len(mentions))
        if not mentions:
            return
        record = _encode(msgspec.structs.astuple(post))
        place = self.block, len(self.text), len(record)
        for mention in mentions:
            mention.text_block, mention.text_start, mention.text_length = place
        self.text += record
        self.appended += mentions
        if post.author:
            self.authors[mentions[0].author] = post.author

    def amend(self, key: int, mentions: Sequence[Mention]) -> None:
        """Change a stored post's rows in place, one for one. Its text stays, and expires as before."""
        self._patch(self.lookup.posts[key], rows.pack(mentions))

    def delete(self, key: int) -> None:
        self._supersede(key, DELETED, 0)

    def count_changes(self, added: bytes) -> Iterator[tuple[int, int, int, int]]:
        """Brand, hour, label and the net change in its count, given the packed appended rows."""
        gained = np.frombuffer(added + self.patches, rows.MENTION)
        touched = np.concatenate([gained, np.frombuffer(rows.pack(self._withdrawn), rows.MENTION)])
        signs = np.where(np.arange(len(touched)) < len(gained), 1, -1)
        signs *= touched["flags"] & (rows.PRESENT | rows.SPAM) == rows.PRESENT
        hours = (touched["time"] // rows.HOUR_MS).astype(np.uint64)
        cells = touched["brand"].astype(np.uint64) << 32 | hours << 2 | touched["label"]
        distinct, positions = np.unique(cells, return_inverse=True)
        totals = np.bincount(positions, signs).astype(np.int64)
        for cell, total in zip(distinct.tolist(), totals.tolist(), strict=True):
            if total:
                yield cell >> 32, (cell & 0xFFFFFFFF) >> 2, cell & 3, total

    def _supersede(self, key: int, revision: int, row_count: int) -> None:
        stored = self.lookup.posts.get(key)
        if stored is not None and stored.mentions:
            self._patch(stored, bytes(len(stored.mentions) * rows.MENTION.itemsize))
            self.wiped.append(stored.mentions[0])
        self.written.append(key)
        self.row_counts.append(row_count)
        self.revisions.append(revision)

    def _patch(self, stored: StoredPost, packed: bytes) -> None:
        self.patched_rows += range(stored.first_row, stored.first_row + len(stored.mentions))
        self.patches += packed
        self._withdrawn += stored.mentions
        self.posts_changed += 1
