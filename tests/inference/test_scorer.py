"""The contract that every scorer keeps, in this process and through Triton."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brandpulse.inference.catalogue import own_bundles
from brandpulse.inference.graph import Graph
from brandpulse.inference.scorer import load_scorer
from brandpulse.inference.sentiment import UNSCORED, Passage
from brandpulse.inference.triton.repository import write_repository
from tests.inference.tiny import write_model
from tests.stack.fixtures import available
from tests.stack.servers import Triton

ENGLISH = Passage("The parcel came late and the box was broken")
VIETNAMESE = Passage("Giao hàng quá chậm, hộp bị móp")
SPANISH = Passage("El paquete llegó tarde y la caja estaba rota")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("model"))


def move_to_python_backend(repository):
    for config in repository.glob("*/config.pbtxt"):
        config.write_text(config.read_text().replace("onnxruntime", "python").replace("KIND_GPU", "KIND_CPU"))
    for graph in repository.glob("*/*/model.onnx"):
        shutil.copy(Path(__file__).with_name("padded_backend.py"), graph.with_name("model.py"))


@pytest.fixture(scope="module", params=["local", "python", "onnxruntime"])
def scorer(request, model, tmp_path_factory):
    if request.param == "local":
        yield load_scorer(model)
        return
    repository = tmp_path_factory.mktemp("repository")
    write_repository(model, repository, request.param)
    if request.param == "onnxruntime":
        move_to_python_backend(repository)
    with available(Triton, tmp_path_factory.mktemp("triton"), repository) as server:
        yield load_scorer(model, server.address)


def test_each_post_gets_its_own_language_s_answer(scorer, model):
    scores = scorer.score([VIETNAMESE, SPANISH, ENGLISH])
    assert scores.languages == ["vi", "es", "en"]
    assert scores.label_codes()[1] == UNSCORED
    for row, language, passage in (0, "vi", VIETNAMESE), (2, "en", ENGLISH):
        bundle = own_bundles(model)[language]
        expected = Graph(bundle.graph_path, 100).run(bundle.preparation.encode([passage]).tokens[None])
        np.testing.assert_allclose(scores.probabilities[[row]], expected, atol=1e-5)


def test_no_posts_give_no_rows(scorer):
    scores = scorer.score([])
    assert (scores.languages, scores.probabilities.shape) == ([], (0, 3))


@settings(max_examples=15)
@given(st.lists(st.text(max_size=120) | st.sampled_from([ENGLISH.text, VIETNAMESE.text]), max_size=8))
def test_a_score_does_not_depend_on_its_batch(scorer, texts):
    together = scorer.score([Passage(text) for text in texts])
    for text, language, probabilities in zip(texts, together.languages, together.probabilities, strict=True):
        alone = scorer.score([Passage(text)])
        assert alone.languages == [language]
        np.testing.assert_allclose(alone.probabilities[0], probabilities, atol=1e-4)


def test_a_batch_too_large_for_one_request_keeps_its_order(scorer):
    distinct = [Passage(ENGLISH.text * 2), Passage("ok"), VIETNAMESE, Passage(ENGLISH.text * 50)]
    expected = np.tile(scorer.score(distinct).probabilities, (1000, 1))
    np.testing.assert_allclose(scorer.score(distinct * 1000).probabilities, expected, atol=1e-4)


def test_callers_at_once_get_their_own_answers(scorer):
    batches = [[Passage(f"order {number} was late" + "!" * number)] * (number + 1) for number in range(24)]
    with ThreadPoolExecutor(8) as pool:
        at_once = list(pool.map(scorer.score, batches))
    for batch, scores in zip(batches, at_once, strict=True):
        np.testing.assert_allclose(scores.probabilities, scorer.score(batch).probabilities, atol=1e-4)


def test_renaming_a_brand_changes_nothing(scorer):
    names = ["Acme", "Hòa Phát Việt Nam", "el banco de la nación", "Сбербанк России"]
    scores = scorer.score([Passage(f"{name} is late", [(0, len(name))]) for name in names])
    assert scores.languages == ["en"] * len(names)
    np.testing.assert_allclose(scores.probabilities, scores.probabilities[[0] * len(names)], atol=1e-6)
