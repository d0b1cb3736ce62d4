"""Runs a bundle in this process, with ONNX Runtime."""

from collections.abc import Mapping, Sequence
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from brandpulse.inference.bundle import GRAPH_FILE, Bundle
from brandpulse.inference.graph import GRAPH_INPUT, GRAPH_OUTPUT, Graph
from brandpulse.inference.sentiment import Passage


class LocalClassifier:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        max_length = bundle.preparation.max_length
        try:
            self._graph = Graph(bundle.graph_path, max_length)
        except Exception as error:  # ONNX Runtime's exceptions share no narrower base
            raise bundle.damaged(f"{GRAPH_FILE} cannot be loaded ({error})") from error
        self._check_agreement()

    def classify(self, passages: Sequence[Passage]) -> NDArray[np.float32]:
        """Probabilities as [passages, the bundle's labels], whatever language the passages are in."""
        if not passages:
            return np.empty((0, len(self._bundle.manifest.labels)), np.float32)
        return self._graph.run_unpadded(*self._bundle.preparation.encode(passages))

    def _check_agreement(self) -> None:
        bundle = self._bundle
        inputs = {port.name: port.shape for port in self._graph.session.get_inputs()}
        outputs = {port.name: port.shape for port in self._graph.session.get_outputs()}
        if list(inputs) != [GRAPH_INPUT] or GRAPH_OUTPUT not in outputs:
            raise bundle.damaged(f"its graph must take {GRAPH_INPUT!r} and give {GRAPH_OUTPUT!r}")
        for noun, size, part, expected in (
            ("channels", inputs[GRAPH_INPUT][-1], "text preparation", bundle.preparation.channels),
            ("labels", outputs[GRAPH_OUTPUT][-1], "manifest", len(bundle.manifest.labels)),
        ):
            if isinstance(size, int) and size != expected:
                raise bundle.damaged(f"its graph has {size} {noun} and its {part} has {expected}")


class LocalModels:
    """A language's bundle is loaded by the first passage that needs it."""

    def __init__(self, bundles: Mapping[str, Bundle]) -> None:
        self._bundles = bundles
        self._loaded: dict[str, LocalClassifier] = {}
        self._loading = Lock()

    def classify(self, language: str, passages: Sequence[Passage]) -> NDArray[np.float32]:
        with self._loading:
            if language not in self._loaded:
                self._loaded[language] = LocalClassifier(self._bundles[language])
        return self._loaded[language].classify(passages)
