"""How strongly each common word points to each language written in the Latin alphabet."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brandpulse.inference.language.words import ACCENT, VIETNAMESE_ACCENT, Alphabet, in_every_letter

TABLE_FILE = Path(__file__).with_name("table.npz")
UNDETERMINED = "und"

# The first rows stand for words that the table lacks.
UNKNOWN_PLAIN, UNKNOWN_ACCENTED, UNKNOWN_VIETNAMESE = UNKNOWN_ROWS = range(3)

_SLOT_BITS = 20
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


class WordTable(NamedTuple):
    letter_codes: NDArray[np.uint8]
    letter_cases: NDArray[np.uint8]
    # Ends with `UNDETERMINED`, which stands for all the languages that the table lacks.
    languages: NDArray[np.str_]
    keys: NDArray[np.uint64]
    # [words, languages], in decibans (tenths of a power of ten) below the word's likeliest language.
    evidence: NDArray[np.int8]


def slot_of(keys: NDArray[np.uint64]) -> NDArray[np.int64]:
    """No two of the table's keys share a slot."""
    return ((keys * _SCRAMBLE) >> np.uint64(64 - _SLOT_BITS)).view(np.int64)


class WordIndex:
    def __init__(self, table: WordTable) -> None:
        self.table = table
        self.alphabet = Alphabet(table.letter_codes, table.letter_cases)
        self._rows = np.zeros(2**_SLOT_BITS, np.int32)
        self._rows[slot_of(table.keys)] = np.arange(len(table.keys))

    def rows(self, keys: NDArray[np.uint64]) -> NDArray[np.intp]:
        rows = self._rows.take(slot_of(keys)).astype(np.intp)
        missing = np.flatnonzero(self.table.keys.take(rows) != keys)
        vietnamese = keys[missing] & in_every_letter(VIETNAMESE_ACCENT)
        accented = keys[missing] & in_every_letter(ACCENT)
        rows[missing] = np.where(
            vietnamese, UNKNOWN_VIETNAMESE, np.where(accented, UNKNOWN_ACCENTED, UNKNOWN_PLAIN)
        )
        return rows


@cache
def load_index() -> WordIndex:
    with np.load(TABLE_FILE) as arrays:
        return WordIndex(WordTable(**arrays))
