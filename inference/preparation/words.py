"""Splits a whole batch of posts into words and signs, and hashes them, with no Python step for each word.

Each letter becomes one byte, so a word's first and last eight letters are each read as a single integer.
"""

import unicodedata
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brandpulse.inference.preparation.social import START
from brandpulse.inference.preparation.text import OTHER, TARGET

Hashes = NDArray[np.uint64]

PREFIX_LETTERS = 5
SUFFIX_LETTERS = 4

# A character's entry is its letter in the low byte, and one of these in the high byte.
_SPACE, _SIGN, _SMALL, _CAPITAL = range(4)
_ACCENTED = "àáảãạăằắẳẵặâầấẩẫậèéẻẽẹêềếểễệìíỉĩịòóỏõọôồốổỗộơờớởỡợùúủũụưừứửữựỳýỷỹỵđ"
_FIRST_ACCENTED = 128
_FIRST_FOREIGN = _FIRST_ACCENTED + len(_ACCENTED)
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_HIGH_BITS = np.uint64(_FIRST_ACCENTED * 0x0101010101010101)
_MARGIN = " " * 8


def _bare(letter: str) -> str:
    return "d" if letter == "đ" else unicodedata.normalize("NFD", letter)[0]


def _character_table() -> NDArray[np.uint16]:
    """Letters of other scripts share the bytes that are left over. Past the table's end all is space."""
    table = (_SMALL << 8 | _FIRST_FOREIGN + np.arange(0x20000) % (256 - _FIRST_FOREIGN)).astype(np.uint16)
    for first, last in ((0, 0xBF), (0x2010, 0x2BFF), (0x3001, 0x303F), (0x1F000, 0x1FAFF)):
        table[first : last + 1] = _SIGN << 8
    # Controls, joiners, loose accents, variation selectors and skin tones carry no feeling.
    blanks = (0, 0x20), (0x7F, 0xA0), (0x300, 0x36F), (0x2000, 0x200F), (0x2028, 0x202F), (0xFE00, 0xFE0F)
    for first, last in (*blanks, (0x1F3FB, 0x1F3FF), (0x1FB00, 0x1FFFF), (ord("_"), ord("_"))):
        table[first : last + 1] = _SPACE
    table[[ord(sign) for sign in (START, TARGET, OTHER, "\n")]] = _SIGN << 8
    letters = {letter: ord(letter) for letter in "abcdefghijklmnopqrstuvwxyz0123456789"}
    letters |= {letter: _FIRST_ACCENTED + index for index, letter in enumerate(_ACCENTED)}
    for letter, byte in letters.items():
        table[ord(letter.upper())] = _CAPITAL << 8 | byte
        table[ord(letter)] = _SMALL << 8 | byte
    return table


_CHARACTERS = _character_table()
_WITHOUT_ACCENTS = bytes.maketrans(
    bytes(range(_FIRST_ACCENTED, _FIRST_FOREIGN)), "".join(map(_bare, _ACCENTED)).encode()
)


class Words(NamedTuple):
    """One entry for each word or sign. Only `whole` tells accents apart, and none of them tells case."""

    whole: Hashes
    bare: Hashes
    prefix: Hashes
    suffix: Hashes
    signs: NDArray[np.uint32]  # a sign's code point plus one, and 0 for a word
    shouted: NDArray[np.bool_]

    def pairs(self) -> Hashes:
        """Each word with the one before it. `START` stands alone, or it would see the post before."""
        before = np.roll(self.bare, 1) * _MIXERS[2]
        before[self.are(START)] = 0
        pairs: Hashes = before + self.bare * _MIXERS[1]
        return pairs

    def are(self, sign: str) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = self.signs == ord(sign) + 1
        return found

    def only(self, kept: NDArray[np.bool_]) -> "Words":
        return Words._make(column[kept] for column in self)


def split_words(text: str) -> Words:
    """Apostrophes are dropped, "sooooo" reads as "soo", and "WorstServiceEver" as three words."""
    text = _MARGIN + text.replace("'ll", " will").replace("'", "") + _MARGIN
    points = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    repeats = points[1:] == points[:-1]
    kept = np.ones(len(points), np.bool_)
    kept[8:-8] = ~(repeats[7:-8] & repeats[6:-9])
    points = points[kept]

    characters = _CHARACTERS.take(points, mode="clip")
    kinds = (characters >> 8).astype(np.uint8)
    before, after = kinds[:-1], kinds[1:]
    divided = (before < _SMALL) | (after < _SMALL) | (before < after)
    starts = np.flatnonzero(divided & (after != _SPACE)) + 1
    ends = np.flatnonzero(divided & (before != _SPACE)) + 1

    first_kinds = kinds.take(starts)
    signs = (points.take(starts) + 1) * (first_kinds == _SIGN)
    sizes = np.minimum(ends - starts, 8)
    mask = _LOW_BYTES.take(sizes)
    letters = characters.astype(np.uint8).tobytes()
    eights = np.ndarray(len(letters) - 7, "<u8", letters, strides=1)
    heads, tails = eights[starts] & mask, eights[ends - sizes] & mask
    bare_heads, bare_tails = _unaccented(heads) | signs << 8, _unaccented(tails)
    heads |= signs << 8  # a word's first byte is never 0, so no sign can be taken for a word
    return Words(
        whole=heads * _MIXERS[0] + tails * _MIXERS[1],
        bare=bare_heads * _MIXERS[0] + bare_tails * _MIXERS[1],
        prefix=(bare_heads & _LOW_BYTES[PREFIX_LETTERS]) * _MIXERS[2],
        suffix=~(bare_tails >> (8 * np.maximum(sizes - SUFFIX_LETTERS, 0)).astype(np.uint64)) * _MIXERS[2],
        signs=signs,
        shouted=(first_kinds == _CAPITAL) & (kinds.take(starts + 1) == _CAPITAL),
    )


def _unaccented(letters: Hashes) -> Hashes:
    bare = letters.copy()
    accented = np.flatnonzero(letters & _HIGH_BITS != 0)
    bare[accented] = np.frombuffer(letters.take(accented).tobytes().translate(_WITHOUT_ACCENTS), np.uint64)
    return bare
