"""What a scorer is asked, and what it answers."""

from collections.abc import Sequence
from typing import Literal, Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray

Label = Literal["negative", "neutral", "positive"]
LABELS: tuple[Label, ...] = ("negative", "neutral", "positive")
UNSCORED = len(LABELS)

Span = tuple[int, int]


class Passage(msgspec.Struct, gc=False):
    """A text to judge: towards the brand at `target`, or as a whole when there is none.

    `others` marks the other tracked brands. Spans are character offsets into `text`, in order, and none
    overlaps another. A model never reads what they cover, so a name cannot sway a score.
    """

    text: str
    target: Sequence[Span] = ()
    others: Sequence[Span] = ()
    language: str | None = None


class Example(msgspec.Struct, gc=False):
    passage: Passage
    label: Label


class Scores(msgspec.Struct):
    """One row for each passage: its language, and probabilities in the order of `LABELS`.

    The row of a passage whose language has no model is NaN.
    """

    languages: list[str]
    probabilities: NDArray[np.float32]

    def label_codes(self) -> NDArray[np.uint8]:
        """Positions in `LABELS`, or `UNSCORED`."""
        unscored = np.isnan(self.probabilities[:, 0])
        return np.where(unscored, UNSCORED, self.probabilities.argmax(axis=1)).astype(np.uint8)

    def rounded(self) -> NDArray[np.float64]:
        """The probabilities as they are published: their further digits are noise."""
        return self.probabilities.astype(np.float64).round(6)


class Scorer(Protocol):
    def score(self, passages: Sequence[Passage]) -> Scores:
        """Block until every passage is judged, each independently of the others.

        Raises `UnavailableError` when a model server cannot be reached. It never retries.
        Several threads may call it at once.
        """
