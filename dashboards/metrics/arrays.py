"""Two things that numpy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Column = NDArray[Any]
Positions = NDArray[np.intp]


class Numbering:
    """Gives 64-bit keys the numbers 0, 1, 2..., so that grouping by them is a `bincount` and not a sort.

    The key 0 has the number 0. The other numbers depend on the order of arrival, so no result may.
    """

    def __init__(self) -> None:
        self.keys = np.zeros(1, np.uint64)  # by number
        self._sorted = np.zeros(1, np.uint64)
        self._numbers = np.zeros(1, np.int32)

    def __len__(self) -> int:
        return len(self._sorted)

    def assign(self, keys: Column) -> Column:
        distinct, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        numbers = self.find(distinct)
        if len(new := np.flatnonzero(numbers < 0)):
            # Numbered as they were met, which keeps the memory that neighbouring rows touch together.
            met = new[np.argsort(first[new])]
            numbers[met] = np.arange(len(self), len(self) + len(new))
            self.keys = np.concatenate([self.keys, distinct[met]])
            places = np.searchsorted(self._sorted, distinct[new])
            self._sorted = np.insert(self._sorted, places, distinct[new])
            self._numbers = np.insert(self._numbers, places, numbers[new])
        return numbers[inverse]

    def find(self, keys: Column) -> Column:
        """-1 for a key that has no number."""
        places = np.minimum(np.searchsorted(self._sorted, keys), len(self) - 1)
        return np.where(self._sorted[places] == keys, self._numbers[places], -1)

    def marks(self, keys: Column) -> Column:
        """By number, whether the key is one of these."""
        marks = np.zeros(len(self), bool)
        numbers = self.find(keys)
        marks[numbers[numbers >= 0]] = True
        return marks


def smallest(count: int, values: Column, *tie_breaks: Column) -> Positions:
    """Where the `count` smallest values are, in order, without sorting them all."""
    if len(values) <= count:
        return np.lexsort((*reversed(tie_breaks), values))
    cut = np.partition(values, count - 1)[count - 1]
    below, tied = np.flatnonzero(values < cut), np.flatnonzero(values == cut)
    below = below[smallest(count, values[below], *(column[below] for column in tie_breaks))]
    if tie_breaks:
        tied = tied[smallest(count - len(below), *(column[tied] for column in tie_breaks))]
    return np.concatenate([below, tied])[:count]
