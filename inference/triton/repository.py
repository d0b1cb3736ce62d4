"""Writes a Triton model repository: one Triton model for each language that a model scores."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import msgspec
from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig

from brandpulse.inference import graph as graph_module
from brandpulse.inference.bundle import GRAPH_FILE, Bundle
from brandpulse.inference.catalogue import serving_bundles
from brandpulse.inference.errors import BrandpulseError
from brandpulse.inference.graph import GRAPH_INPUT, GRAPH_OUTPUT, Graph
from brandpulse.inference.local import LocalClassifier
from brandpulse.inference.sentiment import Passage
from brandpulse.inference.triton.contract import (
    KNOWN_ANSWER_PARAMETER,
    LENGTHS_INPUT,
    MODEL_PREFIX,
    KnownAnswer,
    model_name,
    model_version,
)

Backend = Literal["python", "onnxruntime"]

_PROBE = Passage("Really good, rất tốt!")


def write_repository(model: str, folder: Path, backend: Backend = "python") -> list[str]:
    """Replaces the brandpulse models in `folder`, leaves any others alone, and returns the new names."""
    bundles = serving_bundles(model).values()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Written aside first, so that a failure leaves the repository as it was.
        with TemporaryDirectory(prefix=".", dir=folder) as staging:
            for bundle in bundles:
                _write_model(bundle, Path(staging, model_name(bundle)), backend)
            for config in list(folder.glob(f"{MODEL_PREFIX}*/config.pbtxt")):
                if KNOWN_ANSWER_PARAMETER.encode() in config.read_bytes():
                    shutil.rmtree(config.parent)
            for written in list(Path(staging).iterdir()):
                written.rename(folder / written.name)
    except OSError as error:
        raise BrandpulseError(f"Cannot write a model repository in {folder}: {error.strerror}.") from error
    return [model_name(bundle) for bundle in bundles]


def _write_model(bundle: Bundle, folder: Path, backend: Backend) -> None:
    LocalClassifier(bundle)  # refuses a bundle whose parts disagree
    version = folder / model_version(bundle)
    version.mkdir(parents=True)
    graph = bundle.graph_path.read_bytes()
    if backend == "python":
        settings = _python_settings(bundle)
        shutil.copyfile(Path(__file__).with_name("backend.py"), version / "model.py")
        package = version.joinpath(*graph_module.__name__.split(".")[:-1])
        package.mkdir(parents=True)
        shutil.copy(graph_module.__file__, package)
    else:
        # onnx is slow to import, and only this backend needs it.
        from brandpulse.inference.triton.float_graph import float_graph

        settings = _onnxruntime_settings(bundle)
        graph = float_graph(graph)
    (version / GRAPH_FILE).write_bytes(graph)
    config = ModelConfig(name=folder.name, backend=backend, **settings)
    config.parameters[KNOWN_ANSWER_PARAMETER].string_value = _known_answer(bundle, graph)
    (folder / "config.pbtxt").write_text(
        text_format.MessageToString(config, use_short_repeated_primitives=True)
    )


def _known_answer(bundle: Bundle, graph: bytes) -> str:
    tokens, lengths = bundle.preparation.encode([_PROBE])
    probabilities = Graph(graph, bundle.preparation.max_length).run_unpadded(tokens, lengths)
    return msgspec.json.encode(KnownAnswer(tokens.tolist(), probabilities[0].tolist())).decode()


def _python_settings(bundle: Bundle) -> dict[str, Any]:
    ragged = {"data_type": "TYPE_INT32", "allow_ragged_batch": True}
    return {
        # Counted in requests, each of which holds many passages.
        "max_batch_size": 16,
        "input": [
            {"name": GRAPH_INPUT, "dims": [-1, bundle.preparation.channels], **ragged},
            {"name": LENGTHS_INPUT, "dims": [-1], **ragged},
        ],
        "output": [
            {"name": GRAPH_OUTPUT, "data_type": "TYPE_FP32", "dims": [-1, len(bundle.manifest.labels)]}
        ],
        # A CPU gains nothing by waiting: it joins the requests that queued while it was busy.
        "dynamic_batching": {},
        "instance_group": [{"kind": "KIND_CPU", "count": 1}],
        "parameters": {"max_length": {"string_value": str(bundle.preparation.max_length)}},
    }


def _onnxruntime_settings(bundle: Bundle) -> dict[str, Any]:
    return {
        "max_batch_size": 512,
        "input": [
            {"name": GRAPH_INPUT, "data_type": "TYPE_INT32", "dims": [-1, bundle.preparation.channels]}
        ],
        "output": [{"name": GRAPH_OUTPUT, "data_type": "TYPE_FP32", "dims": [len(bundle.manifest.labels)]}],
        "dynamic_batching": {"max_queue_delay_microseconds": 1000},
        "instance_group": [{"kind": "KIND_GPU", "count": 1}],
    }
