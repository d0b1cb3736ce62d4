"""The preparation of `fast`: each word becomes a row for itself, a row for its pair, and its place."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from brandpulse.inference.preparation.base import Encoded
from brandpulse.inference.preparation.places import ROLE_WORDS, place_codes
from brandpulse.inference.preparation.social import START, joined_texts
from brandpulse.inference.preparation.text import OTHER, TARGET, marked_texts, windows
from brandpulse.inference.preparation.words import Hashes, Words, split_words
from brandpulse.inference.sentiment import Passage

KEYS_FILE = "keys.npy"
PADDING, UNKNOWN = 0, 1
WORD, PAIR, PLACE = range(3)

Keys = NDArray[np.uint32]

_MAX_CHARACTERS = 640
_SLOT_BITS = 21
# Arrays for this many posts stay in the processor's cache.
_POSTS_AT_ONCE = 1024
_RESERVED = np.zeros(2, np.uint32)


class HashedPreparation:
    """The vocabulary is a list of 32-bit hashes, and a hash's position in it is its row in the model's table.

    An unknown word falls back on its first letters, and an unknown pair on the word's last letters.
    """

    max_length = 128
    channels = 3

    def __init__(self, keys: Keys = _RESERVED) -> None:
        self.keys = keys
        self._rows = np.zeros(1 << _SLOT_BITS, np.int32)
        self._rows[_slots(keys[len(_RESERVED) :])] = np.arange(len(_RESERVED), len(keys))
        self._roles = np.zeros(len(keys), np.uint8)
        for role, words in ROLE_WORDS.items():
            self._roles[self.find(split_words(words).whole)] = role
        self._roles[PADDING] = 0

    def encode(self, passages: Sequence[Passage]) -> Encoded:
        parts = [self._encode(words) for words in self._split(passages)]
        return parts[0] if len(parts) == 1 else Encoded(*map(np.concatenate, zip(*parts, strict=True)))

    def extended(self, passages: Sequence[Passage], *, words: int, pairs: int, least_count: int) -> Self:
        """A copy that also knows the commonest new words and pairs, and then fall-backs for what is left.

        Rows that exist keep their numbers.
        """
        split = list(self._split(passages))
        whole = np.concatenate([part.whole for part in split])
        paired = np.concatenate([part.pairs() for part in split])
        grown = self._with_commonest(whole, words, least_count)._with_commonest(paired, pairs, least_count)
        prefixes = np.concatenate([part.prefix for part in split])[grown.find(whole) == PADDING]
        suffixes = np.concatenate([part.suffix for part in split])[grown.find(paired) == PADDING]
        grown = grown._with_commonest(prefixes, words // 5, least_count)
        return grown._with_commonest(suffixes, words // 5, least_count)

    def save(self, folder: Path) -> None:
        np.save(folder / KEYS_FILE, self.keys)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(np.load(folder / KEYS_FILE))

    def _split(self, passages: Sequence[Passage]) -> list[Words]:
        texts = marked_texts(passages)
        return [
            _cut(split_words(joined_texts(texts[at : at + _POSTS_AT_ONCE], _MAX_CHARACTERS)), self.max_length)
            for at in range(0, max(len(texts), 1), _POSTS_AT_ONCE)
        ]

    def _encode(self, words: Words) -> Encoded:
        tokens = np.empty((len(words.whole), self.channels), np.int32)
        whole = self.find(words.whole)
        tokens[:, PLACE] = place_codes(words, self._roles.take(whole))
        tokens[:, WORD] = self._or_else(whole, words.prefix)
        tokens[:, PAIR] = self._or_else(self.find(words.pairs()), words.suffix)
        return Encoded(tokens, _lengths(words))

    def find(self, hashes: Hashes) -> NDArray[np.int32]:
        """Each hash's row, or 0."""
        keys = _keys(hashes)
        rows = self._rows.take(_slots(keys))
        rows *= self.keys.take(rows) == keys
        return rows

    def _or_else(self, rows: NDArray[np.int32], fall_backs: Hashes) -> NDArray[np.int32]:
        missing = np.flatnonzero(rows == PADDING)
        rows[missing] = np.maximum(self.find(fall_backs.take(missing)), UNKNOWN)
        return rows

    def _with_commonest(self, hashes: Hashes, most: int, least_count: int) -> Self:
        """A slot holds one key, so the few keys that find theirs taken by a commoner one are left out."""
        keys, counts = np.unique(_keys(hashes), return_counts=True)
        wanted = (counts >= least_count) & (self._rows[_slots(keys)] == PADDING)
        keys = keys[wanted][np.argsort(-counts[wanted], kind="stable")]
        firsts = np.sort(np.unique(_slots(keys), return_index=True)[1])
        return type(self)(np.concatenate([self.keys, keys[firsts[:most]]]))


def _keys(hashes: Hashes) -> Keys:
    return (hashes >> 32).astype(np.uint32)


def _slots(keys: Keys) -> Keys:
    return keys >> np.uint32(32 - _SLOT_BITS)


def _lengths(words: Words) -> NDArray[np.int32]:
    return np.diff(np.flatnonzero(words.are(START)), append=len(words.whole)).astype(np.int32)


def _cut(words: Words, limit: int) -> Words:
    """Only `limit` words of each post, around its brand."""
    lengths = _lengths(words)
    if not (lengths > limit).any():
        return words
    kept = np.ones(len(words.whole), np.bool_)
    ends = lengths.cumsum()
    target, other = words.are(TARGET), words.are(OTHER)
    for post in np.flatnonzero(lengths > limit):
        body = slice(ends[post] - lengths[post] + 1, ends[post])
        marks = np.flatnonzero(target[body] if target[body].any() else other[body])
        kept[body] = False
        for window in windows(lengths[post] - 1, marks.tolist(), limit - 1):
            kept[body][window] = True
    return words.only(kept)
