"""Runs a bundle's graph in this process, with ONNX Runtime."""

from collections.abc import Sequence

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from brandpulse.inference.batching import batches
from brandpulse.inference.bundle import GRAPH_FILE, GRAPH_INPUT, GRAPH_OUTPUT, Bundle
from brandpulse.inference.sentiment import Passage

# A batch of this size keeps its activations in the processor's cache.
BATCH_TOKENS = 2048


class LocalClassifier:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        options = onnxruntime.SessionOptions()
        # One thread starts no pool, so nothing spins. More cores are better spent on more workers.
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(bundle.graph_path, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's exceptions share no narrower base
            raise bundle.damaged(f"{GRAPH_FILE} cannot be loaded ({error})") from error
        self._check_agreement()

    def classify(self, passages: Sequence[Passage]) -> NDArray[np.float32]:
        preparation = self._bundle.preparation
        answers = np.empty((len(passages), len(self._bundle.manifest.labels)), np.float32)
        for rows, tokens in batches(preparation.encode(passages), preparation.max_length, BATCH_TOKENS):
            answers[rows] = self.run(tokens)
        return answers

    def run(self, tokens: NDArray[np.int32]) -> NDArray[np.float32]:
        probabilities: NDArray[np.float32] = self._session.run([GRAPH_OUTPUT], {GRAPH_INPUT: tokens})[0]
        return probabilities

    def _check_agreement(self) -> None:
        bundle = self._bundle
        inputs = {port.name: port.shape for port in self._session.get_inputs()}
        outputs = {port.name: port.shape for port in self._session.get_outputs()}
        if list(inputs) != [GRAPH_INPUT] or GRAPH_OUTPUT not in outputs:
            raise bundle.damaged(f"its graph must take {GRAPH_INPUT!r} and give {GRAPH_OUTPUT!r}")
        for noun, size, part, expected in (
            ("channels", inputs[GRAPH_INPUT][-1], "text preparation", bundle.preparation.channels),
            ("labels", outputs[GRAPH_OUTPUT][-1], "manifest", len(bundle.manifest.labels)),
        ):
            if isinstance(size, int) and size != expected:
                raise bundle.damaged(f"its graph has {size} {noun} and its {part} has {expected}")
