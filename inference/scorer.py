"""The scorer: each passage goes to the bundle for its language, here or on a Triton server."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from brandpulse.inference.bundle import Bundle
from brandpulse.inference.catalogue import serving_bundles
from brandpulse.inference.language.codes import MULTILINGUAL
from brandpulse.inference.language.detector import LanguageDetector
from brandpulse.inference.local import LocalModels
from brandpulse.inference.preparation.text import Marked, marked_texts
from brandpulse.inference.sentiment import LABELS, Passage, Scorer, Scores


class Models(Protocol):
    """Where the bundles' graphs run."""

    def classify(self, language: str, passages: Sequence[Passage]) -> NDArray[np.float32]:
        """What one language's bundle makes of one or more passages, as [passages, the bundle's labels]."""


class RoutingScorer:
    def __init__(self, bundles: Mapping[str, Bundle], models: Models) -> None:
        self._models = models
        self._detector = LanguageDetector(list(bundles))
        self._columns = {
            language: [LABELS.index(label) for label in bundle.manifest.labels]
            for language, bundle in bundles.items()
        }

    def score(self, passages: Sequence[Passage]) -> Scores:
        marked = Marked(passages, marked_texts(passages))
        languages = self._detector.detect(marked)
        rows_by_bundle = defaultdict(list)
        for row, language in enumerate(languages):
            rows_by_bundle[language if language in self._columns else MULTILINGUAL].append(row)
        probabilities = np.full((len(passages), len(LABELS)), np.nan, np.float32)
        for bundle, rows in rows_by_bundle.items():
            if bundle in self._columns:
                answers = np.zeros((len(rows), len(LABELS)), np.float32)
                answers[:, self._columns[bundle]] = self._models.classify(bundle, marked.at(rows))
                probabilities[rows] = answers
        return Scores(languages, probabilities)


def load_scorer(model: str, triton: str | None = None) -> Scorer:
    """`model` is a bundled name or a folder. `triton` is a server's address, or None to score here.

    The server is first contacted by the first passage to be scored.
    """
    bundles = serving_bundles(model)
    if not triton:
        return RoutingScorer(bundles, LocalModels(bundles))
    # gRPC is slow to import, and most runs never use it.
    from brandpulse.inference.triton.client import TritonServer

    return RoutingScorer(bundles, TritonServer(triton, bundles))
