"""The `model.py` of Triton's Python backend. It runs in the server, with only numpy and onnxruntime.

A request holds many passages' tokens end to end. Triton spends about a millisecond on each request, so
the grouping by length happens here and not as one request for each length.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import triton_python_backend_utils as triton

from brandpulse.inference.graph import GRAPH_INPUT, GRAPH_OUTPUT, Graph


class TritonPythonModel:
    def initialize(self, args: dict[str, str]) -> None:
        config = json.loads(args["model_config"])
        max_length = int(config["parameters"]["max_length"]["string_value"])
        self._graph = Graph(Path(__file__).with_name("model.onnx"), max_length)

    def execute(self, requests: list[Any]) -> list[Any]:
        tokens, lengths = (
            [triton.get_input_tensor_by_name(request, name).as_numpy()[0] for request in requests]
            for name in (GRAPH_INPUT, "lengths")
        )
        joined = self._graph.run_unpadded(np.concatenate(tokens), np.concatenate(lengths))
        ends = np.cumsum([len(request_lengths) for request_lengths in lengths])
        return [
            triton.InferenceResponse([triton.Tensor(GRAPH_OUTPUT, probabilities[None])])
            for probabilities in np.split(joined, ends[:-1])
        ]
