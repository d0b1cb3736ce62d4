"""A batch of texts as 64-bit word keys, found with array operations and no loop over words.

A key holds a word's first eight letters, a byte each: 1 to 26 for the plain letter, and flags for accents.
"""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ACCENT = 0x20
# An accent that hardly any language but Vietnamese has.
VIETNAMESE_ACCENT = 0x40
# Part of a handle, hashtag, link, number or brand, none of which tells a post's language.
NOT_PROSE = 0x80
OTHER_SCRIPT = 0xFF

UPPER, LOWER = 1, 2

_KEY_BYTES = 8
_KEEP_FIRST = np.array([2 ** (8 * letters) - 1 for letters in range(_KEY_BYTES + 1)], np.uint64)


class Alphabet(NamedTuple):
    """By code point: a character's byte in a key, or 0 if it parts words; and `UPPER`, `LOWER` or 0."""

    codes: NDArray[np.uint8]
    cases: NDArray[np.uint8]


class Words(NamedTuple):
    keys: NDArray[np.uint64]
    # Written with a capital, and not first in its text.
    looks_like_name: NDArray[np.bool_]
    # Text i has the words from bounds[i] up to bounds[i + 1].
    bounds: NDArray[np.intp]
    # The texts that hold a letter from outside the Latin alphabet.
    in_other_scripts: NDArray[np.intp]


def in_every_letter(code: int) -> np.uint64:
    return np.uint64(code * 0x0101010101010101)


def split_words(texts: Sequence[str], alphabet: Alphabet) -> Words:
    texts = [unicodedata.normalize("NFC", text) for text in texts]
    joined = " ".join(["", *texts, " " * _KEY_BYTES])
    points = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<u4")
    codes = alphabet.codes.take(points, mode="clip")
    text_ends = np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts)) + 1)

    is_letter = codes != 0
    edges = np.flatnonzero(is_letter[1:] != is_letter[:-1]) + 1
    starts, ends = edges[::2], edges[1::2]
    eight_from_each_place = np.ndarray(len(codes) - _KEY_BYTES, "<u8", codes.data, strides=(1,))
    keys = eight_from_each_place[starts] & _KEEP_FIRST.take(ends - starts, mode="clip")
    prose = (keys & in_every_letter(NOT_PROSE)) == 0
    keys, starts = keys[prose], starts[prose]
    bounds = np.searchsorted(starts, np.concatenate([[0], text_ends]))

    first, second = (alphabet.cases.take(points.take(starts + offset), mode="clip") for offset in (0, 1))
    looks_like_name = (first == UPPER) & (second == LOWER)
    looks_like_name[bounds[bounds < len(keys)]] = False
    owners = np.searchsorted(text_ends, np.flatnonzero(codes == OTHER_SCRIPT), "right")
    return Words(keys, looks_like_name, bounds, np.flatnonzero(np.bincount(owners)))
