from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import softmax

from brandpulse.inference.bundle import Bundle
from brandpulse.inference.graph import Graph
from brandpulse.inference.local import LocalClassifier
from brandpulse.inference.scorer import load_scorer
from brandpulse.inference.sentiment import LABELS, Passage
from brandpulse.inference.triton.repository import write_repository
from brandpulse.training.loop import fit, predict
from brandpulse.training.paper_models import ACL_SA, DNN_MHAT, PAPER_MODELS
from brandpulse.training.reproduction.experiments import EXPERIMENTS
from brandpulse.training.train import labelled
from tests.stack.fixtures import available
from tests.stack.servers import Triton
from tests.training.posts import examples

ODD_TEXTS = ["", "!", "awful 😀", "wonderful không tệ zzz", "the parcel was awful, tuyệt vời. " * 60]


def started(model):
    torch.manual_seed(0)
    rows = examples("en" if model.english else "vi")
    return rows, *model.start([model.words(row.passage) for row in rows], len(LABELS), {})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("papers")


@pytest.fixture(scope="module")
def networks(folder):
    """Each at the paper's size. Its bundle in `folder` is multilingual, so that it is given every text."""
    trained = {}
    for name, model in PAPER_MODELS.items():
        rows, preparation, network = started(model)
        trainee = model.trainee("mul", LABELS, preparation, network, len(rows))
        data = labelled(preparation.encode([row.passage for row in rows]), rows, LABELS)
        schedule = replace(trainee.schedule, epochs=5, batch_size=15, learning_rate=3e-3, bfloat16=False)
        table, others = trainee.groups
        fit(network, data, schedule, groups=[table | {"lr": 0.1}, others], quiet=True)
        Bundle.write(
            folder / name,
            architecture=name,
            language=trainee.language,
            labels=LABELS,
            preparation=preparation,
            graph=trainee.export(network, data.encoded, 1.0),
            card="",
        )
        trained[name] = network.cpu().half().float()  # a bundle keeps 16 bits of each weight
    return trained


def passages(name):
    texts = [row.passage.text for row in examples("vi" if name == "se-transformer" else "en")[:12]]
    return [Passage(text) for text in texts + ODD_TEXTS]


def torch_scores(name, networks, folder):
    return softmax(predict(networks[name], Bundle(folder / name).preparation.encode(passages(name))), axis=1)


@pytest.mark.parametrize("name", PAPER_MODELS)
def test_it_learns_and_onnx_runtime_agrees_with_torch(name, networks, folder):
    bundle, expected = Bundle(folder / name), torch_scores(name, networks, folder)
    assert expected[:12].argmax(axis=1).tolist() == [0, 1, 2] * 4
    np.testing.assert_allclose(LocalClassifier(bundle).classify(passages(name)), expected, atol=1e-4)


@pytest.mark.parametrize("name", PAPER_MODELS)
def test_triton_agrees_with_torch(name, networks, folder, tmp_path):
    write_repository(str(folder / name), tmp_path / "repository")
    with available(Triton, tmp_path, tmp_path / "repository") as server:
        scores = load_scorer(str(folder / name), server.address).score(passages(name))
    np.testing.assert_allclose(scores.probabilities, torch_scores(name, networks, folder), atol=1e-4)


@pytest.mark.parametrize("name", PAPER_MODELS)
def test_a_score_depends_on_neither_batch_nor_padding(name, networks, folder):
    bundle = Bundle(folder / name)
    graph = Graph(bundle.graph_path, bundle.preparation.max_length)
    together = LocalClassifier(bundle).classify(passages(name))
    for passage, expected in zip(passages(name), together, strict=True):
        alone = bundle.preparation.encode([passage])
        for padding in (0, 1, 6):
            tokens = alone.padded(np.arange(1), int(alone.lengths[0]) + padding)
            np.testing.assert_allclose(graph.run(tokens)[0], expected, atol=1e-4)


@pytest.mark.parametrize("name", PAPER_MODELS)
def test_fine_tuning_starts_from_the_bundles_weights(name, networks, folder):
    again = PAPER_MODELS[name].trainee_from(Bundle(folder / name), rows=100).model
    torch.testing.assert_close(again.state_dict(), networks[name].state_dict())


@pytest.mark.parametrize(
    "experiment", [each for each in EXPERIMENTS if each.ablation], ids=lambda each: each.name
)
def test_a_variant_ignores_padding_too(experiment):
    rows, preparation, network = started(experiment.model)
    encoded = preparation.encode([rows[0].passage])
    widths = int(encoded.lengths[0]) + np.array([0, 5])
    tight, padded = (network.eval()(torch.tensor(encoded.padded(np.arange(1), width))) for width in widths)
    torch.testing.assert_close(tight, padded)


def test_word_vectors_set_the_width_and_reach_words_that_training_never_saw():
    vectors = {"awful": np.float32([1, -1, 1]), "dreadful": np.float32([-1, 1, -1])}
    preparation, network = DNN_MHAT.start([["awful"], ["awful"]], 2, vectors)
    (number,) = preparation.encode([Passage("Dreadful")]).tokens[0]
    expected = vectors["dreadful"] * DNN_MHAT.vector_spread
    np.testing.assert_allclose(network.embedding.table.weight[number].detach(), expected)


def test_acl_sa_reads_the_tf_idf_weights():
    rows, preparation, network = started(ACL_SA)
    tokens = torch.tensor(preparation.encode([rows[0].passage]).tokens)[None]
    assert not torch.equal(network.eval()(tokens), network(tokens * torch.tensor([1, 3])))
