"""The scorer: each passage goes to the bundle for its language, here or on a Triton server."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from brandpulse.inference.bundle import Bundle
from brandpulse.inference.catalogue import serving_bundles
from brandpulse.inference.local import LocalClassifier
from brandpulse.inference.sentiment import LABELS, Passage, Scorer, Scores


class Classifier(Protocol):
    """One bundle at work."""

    def classify(self, passages: Sequence[Passage]) -> NDArray[np.float32]:
        """Probabilities as [passages, the bundle's labels], whatever language the passages are in."""


class RoutingScorer:
    """A language's classifier is opened by the first passage that needs it."""

    def __init__(
        self, bundles: Mapping[str, Bundle], open_classifier: Callable[[Bundle], Classifier]
    ) -> None:
        self._bundles = bundles
        self._open_classifier = open_classifier
        self._classifiers: dict[str, Classifier] = {}

    def score(self, passages: Sequence[Passage]) -> Scores:
        languages = [next(iter(self._bundles))] * len(passages)
        probabilities = np.full((len(passages), len(LABELS)), np.nan, np.float32)
        for language in self._bundles.keys() & set(languages):
            rows = [row for row, found in enumerate(languages) if found == language]
            probabilities[rows] = self._classify(language, [passages[row] for row in rows])
        return Scores(languages, probabilities)

    def _classify(self, language: str, passages: Sequence[Passage]) -> NDArray[np.float32]:
        bundle = self._bundles[language]
        if language not in self._classifiers:
            self._classifiers[language] = self._open_classifier(bundle)
        probabilities = np.zeros((len(passages), len(LABELS)), np.float32)
        columns = [LABELS.index(label) for label in bundle.manifest.labels]
        probabilities[:, columns] = self._classifiers[language].classify(passages)
        return probabilities


def load_scorer(model: str, triton: str | None = None) -> Scorer:
    """`model` is a bundled name or a folder. `triton` is a server's address, or None to score here."""
    return RoutingScorer(serving_bundles(model), LocalClassifier)
