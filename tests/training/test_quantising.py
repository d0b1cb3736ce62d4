import numpy as np
import pytest
import torch

from brandpulse.inference.graph import Graph
from brandpulse.inference.preparation.base import Encoded
from brandpulse.inference.triton.float_graph import float_graph
from brandpulse.training.architectures.accurate import AccurateNetwork, Sizes
from brandpulse.training.architectures.fast import FastNetwork
from brandpulse.training.quantising import export_quantised, recovered_weights

ROWS = np.arange(6)


@pytest.fixture(scope="module", params=["fast", "accurate"])
def exported(request):
    torch.manual_seed(0)
    is_fast = request.param == "fast"
    network = FastNetwork(20_000) if is_fast else AccurateNetwork(Sizes(1000, 32, 384, 2))
    lengths = np.array([1, 2, 5, 8, 11, 12], np.int32)
    tokens = np.random.default_rng(0).integers(1, 1000, (lengths.sum(), 3 if is_fast else 1), np.int32)
    sample = Encoded(tokens, lengths)
    return network.eval(), sample, export_quantised(network, sample)


def test_the_graph_is_a_third_of_the_size_and_answers_as_the_network_does(exported):
    network, sample, graph = exported
    tokens = sample.padded(ROWS, 12)
    expected = network(torch.from_numpy(tokens)).softmax(-1).detach()
    assert len(graph) < sum(weights.nbytes for weights in network.parameters()) * 0.4
    for served in (graph, float_graph(graph)):
        np.testing.assert_allclose(Graph(served, 32).run(tokens), expected, atol=0.01)


@pytest.mark.parametrize("width", [13, 32])
def test_neither_padding_nor_neighbours_change_a_score(exported, width):
    _, sample, graph = exported
    run = Graph(graph, 32).run
    alone = [run(sample.padded(ROWS[row : row + 1], sample.lengths[row]))[0] for row in ROWS]
    np.testing.assert_allclose(run(sample.padded(ROWS, width)), alone, atol=2e-3)


def test_a_sample_of_the_greatest_length_can_be_exported():
    sample = Encoded(np.ones((64, 1), np.int32), np.array([32, 32], np.int32))
    graph = export_quantised(AccurateNetwork(Sizes(10, 32, 32, 1)), sample)
    assert Graph(graph, 32).run(sample.padded(ROWS[:2], 32)).shape == (2, 3)


def test_the_weights_come_back_from_the_graph(exported, tmp_path):
    network, _, graph = exported
    (tmp_path / "model.onnx").write_bytes(graph)
    recovered = type(network).from_weights(recovered_weights(tmp_path / "model.onnx")).state_dict()
    for name, weights in network.state_dict().items():
        assert (recovered[name] - weights).abs().max() <= weights.abs().max() / 250
