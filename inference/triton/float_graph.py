"""A bundle's graph for a GPU, which runs float products faster than the int8 operators made for CPUs."""

import onnx

_FLOAT_PRODUCT = """
<domain: "brandpulse", opset_import: ["": {opset}]>
Int8MatMul (x, weight, scale) => (y) {{
    whole = Cast <to = 1> (weight)
    scaled = Mul (whole, scale)
    y = MatMul (x, scaled)
}}
"""


def float_graph(graph: bytes) -> bytes:
    """Gives the graph's `Int8MatMul` function, if it has one, a float body. The weights stay as they are."""
    model = onnx.load_from_string(graph)
    opset = next(entry.version for entry in model.opset_import if not entry.domain)
    product = onnx.parser.parse_function(_FLOAT_PRODUCT.format(opset=opset))
    for function in model.functions:
        if (function.domain, function.name) == (product.domain, product.name):
            function.CopyFrom(product)
    converted: bytes = model.SerializeToString()
    return converted
