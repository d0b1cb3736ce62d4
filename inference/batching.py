"""Passages grouped by length, so that little of a batch is padding."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from brandpulse.inference.preparation.base import Encoded

# Few and fixed, because Triton merges only requests of equal length.
WIDTHS = (8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512)

Batch = tuple[NDArray[np.intp], NDArray[np.int32]]


def batches(encoded: Encoded, max_length: int, most_tokens: int) -> Iterator[Batch]:
    """Which passages each batch holds, and their padded tokens: at most `most_tokens`, or else one passage."""
    widths = [width for width in WIDTHS if width < max_length] + [max_length]
    buckets = np.searchsorted(widths, encoded.lengths)
    for bucket in np.flatnonzero(np.bincount(buckets)):
        width = widths[bucket]
        rows = np.flatnonzero(buckets == bucket)
        step = max(most_tokens // width, 1)
        for start in range(0, len(rows), step):
            chosen = rows[start : start + step]
            yield chosen, encoded.padded(chosen, width)
