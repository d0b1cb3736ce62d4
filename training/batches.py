"""Encoded passages held on the training device, and drawn from it in batches of similar length."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from brandpulse.inference.preparation.base import Encoded

# Lengths are blurred by this share before sorting, so that a row meets new neighbours in every epoch.
LENGTH_JITTER = 0.08
# GPU libraries plan anew for each shape, so widths are kept few.
WIDTH_STEP = 4


class Batch(NamedTuple):
    rows: Tensor  # [batch]
    tokens: Tensor  # [batch, length, channels]


class Batcher:
    def __init__(self, encoded: Encoded, device: torch.device) -> None:
        self._host_lengths = encoded.lengths
        self._tokens = torch.as_tensor(encoded.tokens, device=device)
        self._lengths = torch.as_tensor(encoded.lengths, device=device)
        self._starts = self._lengths.cumsum(0) - self._lengths
        self._longest = int(encoded.lengths.max())

    def in_order_of_length(self, size: int) -> Iterator[Batch]:
        order = np.argsort(self._host_lengths, kind="stable")
        return self._batches(order, np.arange(0, len(order), size), size)

    def shuffled(self, size: int, random: np.random.Generator, skip: int = 0) -> Iterator[Batch]:
        """One epoch, less its first `skip` batches."""
        blur = random.lognormal(sigma=LENGTH_JITTER, size=len(self._host_lengths))
        order = np.argsort(self._host_lengths * blur)
        return self._batches(order, random.permutation(np.arange(0, len(order), size))[skip:], size)

    def _batches(self, order: NDArray[np.intp], offsets: NDArray[np.intp], size: int) -> Iterator[Batch]:
        # Widths come from the host's copy of the lengths, so that no step waits for the device.
        device_order = torch.as_tensor(order, device=self._tokens.device)
        all_columns = torch.arange(self._longest, device=self._tokens.device)
        for offset in offsets.tolist():
            longest = int(self._host_lengths[order[offset : offset + size]].max())
            columns = all_columns[: longest + -longest % WIDTH_STEP]
            rows = device_order[offset : offset + size]
            real = columns < self._lengths[rows, None]
            positions = (self._starts[rows, None] + columns) * real
            yield Batch(rows, self._tokens[positions] * real[..., None])
