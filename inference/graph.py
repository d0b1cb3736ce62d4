"""Runs an ONNX graph on passages grouped by length, so that little of a batch is padding.

A copy of this file runs inside Triton's Python backend, so it may import only numpy and onnxruntime.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# int32 [batch, length, channels], where 0 in the first channel is padding
GRAPH_INPUT = "tokens"
# float32 [batch, labels]
GRAPH_OUTPUT = "probabilities"

# Few and fixed, because Triton's dynamic batching merges only requests of equal length.
WIDTHS = (8, 12, 16, 20, 24, 28, 32, 40, 48, 64, 96, 128, 192, 256, 384, 512)
# A batch of this size keeps its activations in the processor's cache.
BATCH_TOKENS = 2048

Tokens = NDArray[np.int32]


def pad(tokens: Tokens, starts: NDArray[np.integer], lengths: NDArray[np.int32], width: int) -> Tokens:
    """Runs of `tokens` [all tokens, channels] as one batch [runs, width, channels]."""
    columns = np.arange(width)
    batch = tokens.take(starts[:, None] + columns, axis=0, mode="clip")
    batch[columns >= lengths[:, None]] = 0
    return batch


def batches(
    tokens: Tokens, lengths: NDArray[np.int32], max_length: int, most_tokens: int
) -> Iterator[tuple[NDArray[np.intp], Tokens]]:
    """Which passages each batch holds, and their padded tokens: at most `most_tokens`, or one passage."""
    widths = [width for width in WIDTHS if width < max_length] + [max_length]
    buckets = np.searchsorted(widths, lengths)
    starts = np.cumsum(lengths) - lengths
    for bucket in np.flatnonzero(np.bincount(buckets)):
        width = widths[bucket]
        rows = np.flatnonzero(buckets == bucket)
        # All at once, because each run of the graph pushes numpy's code out of the processor's cache.
        padded = pad(tokens, starts[rows], lengths[rows], width)
        step = max(most_tokens // width, 1)
        for first in range(0, len(rows), step):
            yield rows[first : first + step], padded[first : first + step]


class Graph:
    def __init__(self, source: Path | bytes, max_length: int) -> None:
        # Imported here, so that a client of Triton never pays for it.
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # One thread starts no pool, so nothing spins. More cores are better spent on more workers.
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self.session = onnxruntime.InferenceSession(source, options, ["CPUExecutionProvider"])
        self._max_length = max_length

    def run(self, batch: Tokens) -> NDArray[np.float32]:
        probabilities: NDArray[np.float32] = self.session.run([GRAPH_OUTPUT], {GRAPH_INPUT: batch})[0]
        return probabilities

    def run_unpadded(self, tokens: Tokens, lengths: NDArray[np.int32]) -> NDArray[np.float32]:
        """Probabilities for one or more passages whose tokens lie end to end."""
        done = [
            (rows, self.run(batch))
            for rows, batch in batches(tokens, lengths, self._max_length, BATCH_TOKENS)
        ]
        return in_order(done)


def in_order(done: list[tuple[NDArray[np.intp], NDArray[np.float32]]]) -> NDArray[np.float32]:
    """The answers to all of `batches`, back in the passages' order."""
    by_batch = np.concatenate([answer for _, answer in done])
    ordered = np.empty_like(by_batch)
    ordered[np.concatenate([rows for rows, _ in done])] = by_batch
    return ordered
