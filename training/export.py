"""A torch model to the ONNX graph that is served, and the graph's weights back into a model."""

import copy
import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from numpy.typing import NDArray
from onnx import numpy_helper
from torch import Tensor, nn

from brandpulse.inference.bundle import GRAPH_INPUT, GRAPH_OUTPUT
from brandpulse.inference.preparation.base import Encoded

OPSET = 18
TOLERANCE = 1e-4
CHECKED_ROWS = 16
HALF_SUFFIX = ".half"


class _Served(nn.Module):
    def __init__(self, model: nn.Module, temperature: float) -> None:
        super().__init__()
        self.model = model
        self.temperature = temperature

    def forward(self, tokens: Tensor) -> Tensor:
        return torch.softmax(self.model(tokens) / self.temperature, dim=-1)


def export_graph(
    model: nn.Module, sample: Encoded, temperature: float = 1.0, *, half_weights: bool = False
) -> bytes:
    """The graph from `tokens` to `probabilities`, with a free batch size and length.

    `sample` is a few real passages, on which the graph is checked against the model. `half_weights` rounds
    the weights to 16 bits, which halves the file. The arithmetic stays in 32 bits.
    """
    served = _Served(copy.deepcopy(model), temperature).cpu().eval()
    if half_weights:
        served.half().float()
    graph = _trace(served, sample.padded(np.arange(1), int(sample.lengths[0]) + 1))
    if half_weights:
        _store_as_half(graph.graph)
    serialised: bytes = graph.SerializeToString()
    _check(serialised, served, sample)
    return serialised


def load_weights(model: nn.Module, path: Path) -> None:
    """Fill a model with the weights of a graph that `export_graph` wrote from the same architecture."""
    stored = read_weights(path)
    model.load_state_dict({name: torch.tensor(stored[name]) for name in model.state_dict()})


def read_weights(path: Path) -> dict[str, NDArray[np.generic]]:
    graph = onnx.load(path).graph
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    # The exporter keeps one copy of equal tensors, and `_store_as_half` casts.
    for node in graph.node:
        if node.op_type in ("Cast", "Identity") and node.input[0] in stored:
            stored[node.output[0]] = stored[node.input[0]]
    return {name.removeprefix("model."): weights for name, weights in stored.items()}


def _trace(served: _Served, tokens: NDArray[np.int32]) -> onnx.ModelProto:
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # `_check` tests what the tracer warns of
        torch.onnx.export(
            served,
            (torch.from_numpy(tokens),),
            file,  # type: ignore[arg-type]
            input_names=[GRAPH_INPUT],
            output_names=[GRAPH_OUTPUT],
            dynamic_axes={GRAPH_INPUT: {0: "batch", 1: "length"}, GRAPH_OUTPUT: {0: "batch"}},
            opset_version=OPSET,
            # The newer exporter takes seconds for the smallest graph, and writes source paths into it.
            dynamo=False,
            # Weights keep their names for `load_weights`. ONNX Runtime folds constants as it loads.
            do_constant_folding=False,
        )
    return onnx.load_from_string(file.getvalue())


def _store_as_half(graph: onnx.GraphProto) -> None:
    for tensor in graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT:
            name = tensor.name
            half = numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(numpy_helper.from_array(half, name + HALF_SUFFIX))
            graph.node.insert(
                0, onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            )


@torch.no_grad()
def _check(graph: bytes, served: _Served, sample: Encoded) -> None:
    """Tracing turns a shape that Python reads into a constant, so try the graph on another shape."""
    rows = np.arange(min(CHECKED_ROWS, len(sample.lengths)))
    tokens = sample.padded(rows, int(sample.lengths[rows].max()) + 2)
    session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
    (probabilities,) = session.run(None, {GRAPH_INPUT: tokens})
    np.testing.assert_allclose(probabilities, served(torch.from_numpy(tokens)).numpy(), atol=TOLERANCE)
