"""The fixed-width rows that outlive a post's text, and the hashes that stand for strings in them."""

import re
import struct
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import starmap

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest, xxh32_intdigest

from brandpulse.inference.sentiment import LABELS, UNSCORED

OUTCOMES = (*LABELS, "unscored")
NEGATIVE, NEUTRAL, POSITIVE = range(UNSCORED)
UNKNOWN = -1
HOUR_MS = 3_600_000

# Bits of `Mention.flags`.
PRESENT = 1  # A removed row is all zeros.
REPOST = 2
REPLY = 4
SHORT = 8  # Strangers type the same few words by chance, so an equal fingerprint means nothing.
CORRECTED = 16
SPAM_POST = 32
SPAM_AUTHOR = 64
SPAM = SPAM_POST | SPAM_AUTHOR


class Mention(msgspec.Struct, gc=False):
    """One brand in one post. A post's mentions differ only in brand, labels and `CORRECTED`."""

    post: int
    time: int
    author: int  # 0 when unknown
    fingerprint: int
    brand: int
    source: int
    language: int
    followers: int  # or UNKNOWN
    engagement: int  # or UNKNOWN
    label: int  # a position in OUTCOMES, after any correction
    model_label: int
    confidence: int  # the model's, in percent
    flags: int
    text_block: int = 0
    text_start: int = 0
    text_length: int = 0


_MENTION_CODES = "QqQQIIIiiBBBBQII"
_MENTION = struct.Struct(f"<{_MENTION_CODES}")
MENTION = np.dtype([(f, f"<{c}") for f, c in zip(Mention.__struct_fields__, _MENTION_CODES, strict=True)])
MentionRows = NDArray[np.void]
# Says that the text with this fingerprint has this hashtag, which no edit or delete can make untrue.
TAG = np.dtype([("fingerprint", "<u8"), ("tag", "<u8")])

# Pages hold whole rows of either table.
PAGE_BYTES = 4096 * MENTION.itemsize
MAX_FIGURE = 2**31 - 1
SHORT_TEXT = 40

# Apart, because a pattern that starts with a literal is searched twice as fast.
_LINK = re.compile(r"https?://\S+\s*")
_HANDLE = re.compile(r"@\w+\s*")
_HASHTAG = re.compile(r"#(?<!\w#)(\w+)")


def pack(mentions: Iterable[Mention]) -> bytes:
    return b"".join(starmap(_MENTION.pack, map(msgspec.structs.astuple, mentions)))


def unpack(rows: bytes) -> list[Mention]:
    return [Mention(*fields) for fields in _MENTION.iter_unpack(rows)]


def post_key(source: str, post_id: str) -> int:
    return xxh3_64_intdigest(f"{source}\0{post_id}".encode())


def author_key(source: str, author: str) -> int:
    """The same handle on two networks may be two people."""
    return xxh3_64_intdigest(f"{source}\0{_fold(author).removeprefix('@')}".encode())


def name_code(name: str) -> int:
    """Stands for a brand id, a source or a language."""
    return xxh32_intdigest(name.encode())


def name_codes(names: Sequence[str]) -> NDArray[np.uint32]:
    codes = {name: name_code(name) for name in set(names)}
    return np.fromiter(map(codes.__getitem__, names), np.uint32, len(names))


def figure(count: int | None) -> int:
    return UNKNOWN if count is None else count if count < MAX_FIGURE else MAX_FIGURE


def tag_key(hashtag: str) -> int:
    return xxh3_64_intdigest(_fold(hashtag).removeprefix("#").encode())


def wording(text: str) -> str:
    """The text without what changes from one pasted copy to the next."""
    text = _fold(text)
    return _HANDLE.sub("", _LINK.sub("", text) if "://" in text else text).strip()


def fingerprint(words: str) -> int:
    return xxh3_64_intdigest(words.encode())


def tag_keys(words: str) -> list[int]:
    return [xxh3_64_intdigest(tag.encode()) for tag in _HASHTAG.findall(words)]


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text.lower())
