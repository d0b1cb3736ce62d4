"""A batch's writes, gathered against what was stored when the batch looked."""

import secrets
from array import array
from collections.abc import Iterator, Sequence
from itertools import compress

import msgspec
import numpy as np

from brandpulse.stream.post import Post, Rejection
from brandpulse.stream.store import rows
from brandpulse.stream.store.rows import Mention, MentionRows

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
        self.text = b""
        self.written = array("Q")
        self.row_counts: list[int] = []
        self.revisions: list[int] = []
        self.appended = np.zeros(0, rows.MENTION)
        self.tags = array("Q")
        self.authors: dict[int, str] = {}
        self.names: set[str] = set()
        self.rejections: list[Rejection] = []
        self.patched_rows: list[int] = []
        self.patches = bytearray()
        self.wiped: list[Mention] = []
        self.posts_changed = 0
        self._withdrawn: list[Mention] = []

    def replace(
        self, keys: Sequence[int], posts: Sequence[Post], mentions: MentionRows, counts: list[int]
    ) -> None:
        """Store these versions, with `counts` of the mentions for each. Call it once.

        Of a post with no mentions, only its revision is remembered.
        """
        self._supersede(keys, [post.revision for post in posts], counts)
        mentioning = list(compress(posts, counts))
        records = list(map(_encode, map(msgspec.structs.astuple, mentioning)))
        lengths = np.fromiter(map(len, records), np.int64, len(records))
        repeats = np.fromiter(filter(None, counts), np.intp, len(records))
        mentions["text_block"] = self.block
        mentions["text_start"] = (lengths.cumsum() - lengths).repeat(repeats)
        mentions["text_length"] = lengths.repeat(repeats)
        self.text = b"".join(records)
        self.appended = mentions
        authors = mentions["author"][repeats.cumsum() - repeats].tolist()
        self.authors = {
            key: post.author for key, post in zip(authors, mentioning, strict=True) if post.author
        }

    def amend(self, key: int, mentions: Sequence[Mention]) -> None:
        """Change a stored post's rows in place, one for one. Its text stays, and expires as before."""
        self._patch(self.lookup.posts[key], rows.pack(mentions))

    def delete(self, key: int) -> None:
        self._supersede([key], [DELETED], [0])

    def count_changes(self) -> Iterator[tuple[int, int, int, int]]:
        """Brand, hour, label and the net change in its count."""
        gained = np.frombuffer(self.appended.tobytes() + self.patches, rows.MENTION)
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

    def _supersede(self, keys: Sequence[int], revisions: list[int], row_counts: list[int]) -> None:
        for stored in filter(None, map(self.lookup.posts.get, keys)):
            if stored.mentions:
                self._patch(stored, bytes(len(stored.mentions) * rows.MENTION.itemsize))
                self.wiped.append(stored.mentions[0])
        self.written.extend(keys)
        self.row_counts += row_counts
        self.revisions += revisions

    def _patch(self, stored: StoredPost, packed: bytes) -> None:
        self.patched_rows += range(stored.first_row, stored.first_row + len(stored.mentions))
        self.patches += packed
        self._withdrawn += stored.mentions
        self.posts_changed += 1
