"""The boundary between text and a model's graph."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from brandpulse.inference.graph import pad
from brandpulse.inference.sentiment import Passage


class Encoded(NamedTuple):
    """Passages' tokens end to end, unpadded.

    Every passage has at least one token, and a real token's first channel is never 0, which marks padding.
    """

    tokens: NDArray[np.int32]  # [all tokens, channels]
    lengths: NDArray[np.int32]  # [passages]

    def padded(self, rows: NDArray[np.intp], width: int) -> NDArray[np.int32]:
        """The chosen passages as a graph takes them: [rows, width, channels]."""
        starts = np.cumsum(self.lengths) - self.lengths
        return pad(self.tokens, starts[rows], self.lengths[rows], width)


class Preparation(Protocol):
    """Turns passages into tokens, each passage by itself, and keeps what it needs in a bundle's folder."""

    @property
    def max_length(self) -> int:
        """The most tokens that a passage gets. A longer one is cut to the text around its target."""

    @property
    def channels(self) -> int: ...

    def encode(self, passages: Sequence[Passage]) -> Encoded: ...

    def save(self, folder: Path) -> None: ...

    @classmethod
    def load(cls, folder: Path) -> Self: ...
