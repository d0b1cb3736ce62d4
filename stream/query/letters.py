"""Text reduced to its bare letters, one byte each, so that one automaton can search a whole batch.

The reduction is lossy: it finds where a term may stand, and `Term.accepts` has the last word.
"""

import string
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# A letter takes the low six bits of its byte. The high two say whether it starts or ends a word.
STARTS, ENDS = 0x40, 0x80
_UNSEEN, _GAP = 0, 1
_LATIN = {letter: code for code, letter in enumerate(string.ascii_lowercase + string.digits + "_", 2)}
_OTHER = range(39, 51)
_SOLO = range(51, 63)
_MARK = 63

_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "THAI", "LAO", "KHMER")
# Unicode gives đ no decomposition, and keyboards often put the Icelandic ð in its place.
_STROKED_D = "đð"
LEGAL_SIGNS = "©®℠™"

_codes = np.zeros(0x110000, np.uint8)


def is_mark(character: str) -> bool:
    """Whether it is a piece of the letter before it, as accents and Hangul vowels are in NFD."""
    return unicodedata.category(character)[0] == "M" or "\u1160" <= character <= "\u11ff"


@lru_cache(maxsize=1 << 14)
def bare(character: str) -> str:
    """The letter in lower case with no accent, or "" for what is not one. An emoji counts as a letter."""
    if is_mark(character) or character in LEGAL_SIGNS + "ʼ":
        return ""
    if not (character.isalnum() or character == "_" or unicodedata.category(character) == "So"):
        return ""
    letter = next(filter(str.isalnum, unicodedata.normalize("NFKD", character)), character).casefold()[0]
    return "d" if letter in _STROKED_D else letter


def bare_letters(text: str) -> str:
    return "".join(map(bare, text))


def _stands_alone(letter: str) -> bool:
    """Emoji, and the letters of scripts that put no space around a name, are each a word."""
    return unicodedata.category(letter) == "So" or unicodedata.name(letter, "").startswith(_UNSPACED_SCRIPTS)


def _code(character: str) -> int:
    letter = bare(character)
    if not letter:
        return _MARK if is_mark(character) else _GAP
    shared = _SOLO if _stands_alone(letter) else _OTHER
    return _LATIN.get(letter) or shared[ord(letter) % len(shared)]


class Skeleton(NamedTuple):
    letters: bytes
    # For each letter, the offsets in the text of its first and last character, which differ in NFD.
    firsts: NDArray[np.intp]
    lasts: NDArray[np.intp]


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def skeleton(points: NDArray[np.uint32]) -> Skeleton:
    """Reduce a text that ends with a gap."""
    codes = _codes.take(points)
    if not codes.all():
        for point in set(points[codes == _UNSEEN].tolist()):
            _codes[point] = _code(chr(point))
        codes = _codes.take(points)
    unmarked = np.flatnonzero(codes != _MARK) if codes.max() == _MARK else None
    if unmarked is not None:
        codes = codes.take(unmarked)

    is_letter = codes != _GAP
    joins = is_letter & (codes < _SOLO.start)
    breaks = np.ones(len(codes) + 1, np.uint8)
    breaks[1:-1] = ~(joins[:-1] & joins[1:])
    codes |= breaks[:-1] * np.uint8(STARTS) | breaks[1:] * np.uint8(ENDS)

    kept = np.flatnonzero(is_letter)
    letters = codes.take(kept).tobytes()
    if unmarked is None:
        return Skeleton(letters, kept, kept)
    return Skeleton(letters, unmarked.take(kept), unmarked.take(kept + 1) - 1)
