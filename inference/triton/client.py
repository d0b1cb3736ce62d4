"""Prepares text here and runs the graphs on a Triton server."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import grpc
import msgspec
import numpy as np
from numpy.typing import NDArray
from tritonclient.grpc import service_pb2

from brandpulse.inference.bundle import Bundle
from brandpulse.inference.errors import BrandpulseError, UnavailableError
from brandpulse.inference.graph import GRAPH_INPUT, batches, in_order
from brandpulse.inference.preparation.base import Encoded
from brandpulse.inference.sentiment import Passage
from brandpulse.inference.triton.connection import Connection, connect
from brandpulse.inference.triton.contract import (
    KNOWN_ANSWER_PARAMETER,
    LENGTHS_INPUT,
    KnownAnswer,
    model_name,
    model_version,
)

# A GPU's matrix products round more coarsely than a CPU's.
_TOLERANCE = 0.01
# A request's tokens times its graph's bytes: a few seconds of one core, well inside the deadline.
_REQUEST_WORK = 10**12
_MOST_REQUEST_TOKENS = 2**17
_EXPORT_AGAIN = "Run `brandpulse models export DIR` with the same model as here, and restart Triton on DIR."


class TritonServer:
    """Checks every model before the first passage, and again after any failure."""

    def __init__(self, setting: str, bundles: Mapping[str, Bundle]) -> None:
        self._connection = connect(setting)
        self._models = {
            language: _ServedModel(self._connection, bundle) for language, bundle in bundles.items()
        }
        self._verified = False

    def classify(self, language: str, passages: Sequence[Passage]) -> NDArray[np.float32]:
        model = self._models[language]
        encoded = model.bundle.preparation.encode(passages)
        with self._failures_explained():
            if not self._verified:
                self._verify()
            return model.infer(encoded)

    def _verify(self) -> None:
        for model in self._models.values():
            model.verify()
        self._verified = True

    @contextmanager
    def _failures_explained(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            self._verified = False
            connection = self._connection
            if error.code() == grpc.StatusCode.DEADLINE_EXCEEDED:
                raise UnavailableError(
                    f"Triton at {connection.address} did not answer within {connection.timeout:g} seconds."
                ) from error
            self._raise_if_models_differ()
            raise UnavailableError(
                f"Triton at {connection.address} is unavailable: {error.details()}. "
                "Check that it is running, and that this is its gRPC port."
            ) from error

    def _raise_if_models_differ(self) -> None:
        """Triton's status codes do not tell a missing model from one still loading, but its index does."""
        address, stub, timeout = self._connection
        try:
            index = stub.RepositoryIndex(service_pb2.RepositoryIndexRequest(), timeout=timeout).models
        except grpc.RpcError:
            return
        for model in self._models.values():
            states = {entry.version: entry.state for entry in index if entry.name == model.name}
            if not states:
                raise BrandpulseError(f"Triton at {address} has no model {model.name}. {_EXPORT_AGAIN}")
            if model.version not in states and "READY" in states.values():
                raise BrandpulseError(
                    f"Triton at {address} serves a different model as {model.name} than the one in "
                    f"{model.bundle.folder}, so it would misread the text prepared here. {_EXPORT_AGAIN}"
                )


class _ServedModel:
    def __init__(self, connection: Connection, bundle: Bundle) -> None:
        self.bundle = bundle
        self.name = model_name(bundle)
        self.version = model_version(bundle)
        self._connection = connection
        self._request_tokens = min(
            _REQUEST_WORK // (bundle.graph_path.stat().st_size + 1), _MOST_REQUEST_TOKENS
        )
        self._config: Any = None

    def verify(self) -> None:
        request = service_pb2.ModelConfigRequest(name=self.name, version=self.version)
        self._config = self._connection.stub.ModelConfig(request, timeout=self._connection.timeout).config
        try:
            known = msgspec.json.decode(
                self._config.parameters[KNOWN_ANSWER_PARAMETER].string_value, type=KnownAnswer
            )
        except msgspec.DecodeError as error:
            raise BrandpulseError(
                f"The config.pbtxt of {self.name} has lost its {KNOWN_ANSWER_PARAMETER}. {_EXPORT_AGAIN}"
            ) from error
        answer = self.infer(
            Encoded(np.array(known.tokens, np.int32), np.array([len(known.tokens)], np.int32))
        )
        if not np.allclose(answer, known.probabilities, atol=_TOLERANCE):
            raise self._wrong_answers()

    def infer(self, encoded: Encoded) -> NDArray[np.float32]:
        takes_unpadded = any(port.name == LENGTHS_INPUT for port in self._config.input)
        return self._infer_unpadded(encoded) if takes_unpadded else self._infer_padded(encoded)

    def _infer_unpadded(self, encoded: Encoded) -> NDArray[np.float32]:
        tokens, lengths = encoded
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        cuts = np.flatnonzero(np.diff(offsets[:-1] // self._request_tokens)) + 1
        answers = []
        for first, last in pairwise([0, *cuts, len(lengths)]):
            request = self._request(
                {
                    GRAPH_INPUT: tokens[None, offsets[first] : offsets[last]],
                    LENGTHS_INPUT: lengths[None, first:last],
                }
            )
            response = self._connection.stub.ModelInfer(request, timeout=self._connection.timeout)
            answers.append(self._probabilities(response, last - first))
        return np.concatenate(answers)

    def _infer_padded(self, encoded: Encoded) -> NDArray[np.float32]:
        """All the requests are in flight together, which keeps a GPU busy."""
        send, timeout = self._connection.stub.ModelInfer.future, self._connection.timeout
        step = self._config.max_batch_size
        calls = [
            (
                rows[first : first + step],
                send(self._request({GRAPH_INPUT: batch[first : first + step]}), timeout),
            )
            for rows, batch in batches(*encoded, self.bundle.preparation.max_length, _MOST_REQUEST_TOKENS)
            for first in range(0, len(rows), step)
        ]
        return in_order([(rows, self._probabilities(call.result(), len(rows))) for rows, call in calls])

    def _request(self, inputs: Mapping[str, NDArray[np.int32]]) -> Any:
        request = service_pb2.ModelInferRequest(model_name=self.name, model_version=self.version)
        for name, array in inputs.items():
            request.inputs.add(name=name, datatype="INT32", shape=array.shape)
            request.raw_input_contents.append(array.astype("<i4", copy=False).tobytes())
        return request

    def _probabilities(self, response: Any, rows: int) -> NDArray[np.float32]:
        content = b"".join(response.raw_output_contents)
        if len(content) != 4 * rows * len(self.bundle.manifest.labels):
            raise self._wrong_answers()
        probabilities = np.frombuffer(content, "<f4").reshape(rows, -1)
        if not abs(probabilities.mean() * probabilities.shape[1] - 1) < _TOLERANCE:
            raise self._wrong_answers()
        return probabilities

    def _wrong_answers(self) -> BrandpulseError:
        return BrandpulseError(
            f"Triton at {self._connection.address} gives wrong answers for {self.name}. Its Python backend "
            f"may do that under numpy 2, so the server needs numpy<2. {_EXPORT_AGAIN}"
        )
