"""Eight-bit weights for an exported graph, and the way back from them to a model's weights.

ONNX Runtime's own dynamic quantiser scales activations by the whole batch, so that a post's score moves with
its neighbours. Here each token has its own scale.
"""

from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper, numpy_helper, parser
from torch import Tensor, nn

from brandpulse.inference.preparation.base import Encoded
from brandpulse.training.export import OPSET, export_graph, read_weights

# A layer smaller than this is quicker in floating point than with the steps that quantise its input.
LEAST_WEIGHTS = 1 << 17

_SAMPLE_LENGTH = 24
_INT8, _SCALE = ".int8", ".scale"
_DOMAINS = {"brandpulse": 1, "com.microsoft": 1}
# The export for GPUs finds this function by name, and gives it a floating-point body.
_INT8_MATMUL = f"""
<domain: "brandpulse", opset_import: ["": {OPSET}, "com.microsoft": 1]>
Int8MatMul (x, weight, scale) => (y) {{
    last = Constant <value = int64[1] {{-1}}> ()
    tiny = Constant <value = float {{1e-12}}> ()
    step = Constant <value = float {{{1 / 127}}}> ()
    zero = Constant <value = uint8 {{128}}> ()
    size = Abs(x)
    largest = ReduceMax(size, last)
    range = Max(largest, tiny)
    inverse = Reciprocal(range)
    unit = Mul(x, inverse)
    rounded = QuantizeLinear(unit, step, zero)
    product = com.microsoft.MatMulIntegerToFloat(rounded, weight, step, scale, zero)
    y = Mul(product, range)
}}
"""


def export_quantised(
    network: nn.Module, sample: Encoded, temperature: float = 1.0, *, dither: bool = False
) -> bytes:
    """The graph of `export_graph`, with its large tables and large linear layers in eight bits.

    `dither` is for weights that came from such a graph. Fine-tuning moves most of them by less than half a
    step, so plain rounding would put them back. Rounding at random keeps each move on average.
    """
    # The export pads its sample, which must not run past the network's last position.
    short = Encoded(sample.tokens, np.minimum(sample.lengths, _SAMPLE_LENGTH))
    model = onnx.load_from_string(export_graph(network, short, temperature))
    large = {
        tensor.name: numpy_helper.to_array(tensor)
        for tensor in model.graph.initializer
        if len(tensor.dims) == 2 and np.prod(tensor.dims) >= LEAST_WEIGHTS
    }
    transposed: dict[str, str] = {}
    matrices: dict[str, NDArray[np.float32]] = {}
    ranges: dict[str, NDArray[np.float32]] = {}
    nodes = []
    for node in model.graph.node:
        if node.op_type == "Gather" and node.input[0] in large:
            name = node.input[0]
            # One scale for the whole table: multiplying by one for each column costs more than the look-up.
            matrices[name], ranges[name] = large[name], np.abs(large[name]).max()
            nodes += _look_up(name, node.input[1], node.output[0])
        elif node.op_type == "Transpose" and node.input[0] in large:
            transposed[node.output[0]] = node.input[0]
        elif node.op_type == "MatMul" and node.input[1] in transposed:
            name = transposed[node.input[1]]
            matrices[name], ranges[name] = large[name].T, np.abs(large[name]).max(axis=1)
            inputs = [node.input[0], name + _INT8, name + _SCALE]
            nodes.append(helper.make_node("Int8MatMul", inputs, node.output, domain="brandpulse"))
        else:
            nodes.append(node)
    tensors = [tensor for tensor in model.graph.initializer if tensor.name not in matrices]
    random = np.random.default_rng(0)
    for name, matrix in matrices.items():
        scale = np.asarray(np.maximum(ranges[name], 1e-12) / 127, np.float32)
        steps = matrix / scale + (random.uniform(-0.5, 0.5, matrix.shape) if dither else 0)
        rounded = np.rint(steps).clip(-127, 127).astype(np.int8)
        tensors.append(numpy_helper.from_array(rounded, name + _INT8))
        tensors.append(numpy_helper.from_array(scale, name + _SCALE))
    model.graph.CopyFrom(
        helper.make_graph(nodes, model.graph.name, model.graph.input, model.graph.output, tensors)
    )
    if transposed:
        model.functions.append(parser.parse_function(_INT8_MATMUL))
        model.opset_import.extend(helper.make_opsetid(*domain) for domain in _DOMAINS.items())
    return bytes(model.SerializeToString())


def recovered_weights(path: Path) -> dict[str, Tensor]:
    """The state of the model that a graph was made from, as far as rounding left it."""
    stored = read_weights(path)
    products = {node.input[1] for node in onnx.load(path).graph.node if node.op_type == "Int8MatMul"}
    weights = {}
    for name, tensor in stored.items():
        if name.endswith(_INT8):
            matrix = np.multiply(tensor, stored[name.replace(_INT8, _SCALE)])
            weights[name.removesuffix(_INT8)] = matrix.T if f"model.{name}" in products else matrix
        elif not name.endswith(_SCALE):
            weights[name] = tensor
    return {name: torch.tensor(weight) for name, weight in weights.items()}


def _look_up(table: str, rows: str, result: str) -> list[onnx.NodeProto]:
    """GatherND copies its rows in a tighter loop than Gather does, so their cache misses overlap."""
    wide, last, indices, rounded = (f"{result}.{step}" for step in ("wide", "last", "indices", "rounded"))
    return [
        helper.make_node("Cast", [rows], [wide], to=onnx.TensorProto.INT64),
        helper.make_node("Constant", [], [last], value_ints=[-1]),
        helper.make_node("Unsqueeze", [wide, last], [indices]),
        helper.make_node("GatherND", [table + _INT8, indices], [rounded]),
        helper.make_node("DequantizeLinear", [rounded, table + _SCALE], [result]),
    ]
