"""Bundles small enough to make for each test: a letter is a token, and a graph averages their vectors."""

import numpy as np
import onnx

from brandpulse.inference.bundle import Bundle
from brandpulse.inference.preparation.base import Encoded
from brandpulse.inference.preparation.text import readable_text
from brandpulse.inference.sentiment import LABELS

GRAPH = """
<ir_version: 10, opset_import: ["": 18]>
tiny (int32[batch, length, {channels}] tokens) => (float[batch, {labels}] probabilities) {{
    axes = Constant <value_ints = [1, 2]> ()
    vectors = Gather (table, tokens)
    logits = ReduceSum <keepdims = 0> (vectors, axes)
    probabilities = Softmax (logits)
}}
"""


class Letters:
    max_length = 100
    channels = 1

    def encode(self, passages):
        texts = [f" {readable_text(passage, 90)}"[: self.max_length] for passage in passages]
        tokens = np.array([[ord(letter) % 255 + 1] for text in texts for letter in text], np.int32)
        return Encoded(tokens, np.array(list(map(len, texts)), np.int32))

    def save(self, folder):
        (folder / "letters.txt").write_text("no settings")

    @classmethod
    def load(cls, folder):
        (folder / "letters.txt").read_text()
        return cls()


def graph(labels=3, seed=0, channels=1):
    model = onnx.parser.parse_model(GRAPH.format(labels=labels, channels=channels))
    table = np.random.default_rng(seed).normal(0, 0.3, (256, labels)).astype(np.float32)
    table[0] = 0
    model.graph.initializer.append(onnx.numpy_helper.from_array(table, "table"))
    return model.SerializeToString()


def write_bundle(folder, language="en", labels=LABELS, seed=0):
    return Bundle.write(
        folder,
        architecture="tiny",
        language=language,
        labels=labels,
        preparation=Letters(),
        graph=graph(len(labels), seed),
        card="# Tiny",
    )


def write_model(folder, seed=0):
    write_bundle(folder / "en", "en", seed=seed)
    write_bundle(folder / "vi", "vi", seed=seed + 100)
    return str(folder)
