import numpy as np
import onnx
import pytest
from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig, ModelInstanceGroup

from brandpulse.inference.errors import BrandpulseError
from brandpulse.inference.graph import Graph
from brandpulse.inference.triton.float_graph import float_graph
from brandpulse.inference.triton.repository import write_repository
from tests.inference.tiny import write_bundle, write_model


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(("backend", "kind"), [("python", "KIND_CPU"), ("onnxruntime", "KIND_GPU")])
def test_each_language_is_a_model_with_dynamic_batching(tmp_path, backend, kind):
    written = write_repository(write_model(tmp_path / "model"), tmp_path / "repository", backend)
    assert written == names(tmp_path / "repository") == ["brandpulse_en", "brandpulse_vi"]
    config = text_format.Parse(
        (tmp_path / "repository/brandpulse_vi/config.pbtxt").read_text(), ModelConfig()
    )
    assert (config.name, config.backend) == ("brandpulse_vi", backend)
    assert config.HasField("dynamic_batching")
    assert config.max_batch_size > 1
    assert ModelInstanceGroup.Kind.Name(config.instance_group[0].kind) == kind


def test_a_second_export_replaces_the_first_and_nothing_else(tmp_path):
    repository = tmp_path / "repository"
    write_repository(write_model(tmp_path / "first"), repository)
    for theirs in "resnet", "brandpulse_topics":
        (repository / theirs).mkdir()
        (repository / theirs / "config.pbtxt").write_text('backend: "python"')
    write_repository(str(write_bundle(tmp_path / "second", "mul").folder), repository)
    assert names(repository) == ["brandpulse_mul", "brandpulse_topics", "resnet"]


def test_a_failed_export_leaves_the_repository_as_it_was(tmp_path):
    repository = tmp_path / "repository"
    write_repository(write_model(tmp_path / "good"), repository)
    before = sorted(repository.rglob("*"))
    damaged = write_model(tmp_path / "damaged", seed=1)
    (tmp_path / "damaged/vi/model.onnx").write_bytes(b"cut")
    with pytest.raises(BrandpulseError, match="damaged"):
        write_repository(damaged, repository)
    assert sorted(repository.rglob("*")) == before


def test_a_file_in_the_way_is_named(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(BrandpulseError, match=r"Cannot write .*taken"):
        write_repository(write_model(tmp_path / "model"), tmp_path / "taken")


def test_a_gpu_gets_float_products_of_the_same_weights():
    model = onnx.parser.parse_model("""
        <ir_version: 10, opset_import: ["": 18, "brandpulse": 1]>
        linear (int32[batch, 2] tokens) => (float[batch, 2] probabilities)
        <int8[2, 2] weight = {1, 2, 3, -4}, float[2] scale = {0.5, 0.25}> {
            x = Cast <to = 1> (tokens)
            probabilities = brandpulse.Int8MatMul (x, weight, scale)
        }
        <domain: "brandpulse", opset_import: ["": 18]>
        Int8MatMul (x, weight, scale) => (y) { y = Neg (x) }
    """)
    converted = Graph(float_graph(model.SerializeToString()), max_length=2)
    assert converted.run(np.array([[1, 10]], np.int32)).tolist() == [[15.5, -9.5]]
