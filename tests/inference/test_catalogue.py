import numpy as np
import pytest

from brandpulse.inference import catalogue
from brandpulse.inference.errors import BrandpulseError
from brandpulse.inference.scorer import load_scorer
from brandpulse.inference.sentiment import Passage
from tests.inference.tiny import write_bundle, write_model

ENGLISH = "The parcel came late and the box was broken"
VIETNAMESE = "Giao hàng quá chậm, hộp bị móp"
FRENCH = "Le colis est arrivé en retard et la boîte était cassée"
SPANISH = "El paquete llegó tarde y la caja estaba rota"


@pytest.fixture(autouse=True)
def tiny_default_model(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "BUNDLED_FOLDER", tmp_path / "bundled")
    write_model(tmp_path / "bundled" / "fast")


def score(model, *texts):
    return load_scorer(str(model)).score([Passage(text) for text in texts])


def scored(scores):
    return (~np.isnan(scores.probabilities[:, 0])).tolist()


def test_an_english_bundle_leaves_vietnamese_to_the_default_model(tmp_path):
    write_bundle(tmp_path / "mine", seed=7)
    mine, default = (score(model, ENGLISH, VIETNAMESE).probabilities for model in (tmp_path / "mine", "fast"))
    assert not np.allclose(mine[0], default[0])
    assert np.array_equal(mine[1], default[1])


def test_a_french_bundle_adds_french_and_takes_posts_that_show_no_language(tmp_path):
    write_bundle(tmp_path / "mine", "fr")
    scores = score(tmp_path / "mine", FRENCH, "nul", "😡", ENGLISH, VIETNAMESE, SPANISH)
    assert scores.languages == ["fr", "fr", "fr", "en", "vi", "es"]
    assert scored(scores) == [True] * 5 + [False]


def test_a_multilingual_bundle_scores_everything(tmp_path):
    write_bundle(tmp_path / "mine", "mul")
    assert list(catalogue.serving_bundles(str(tmp_path / "mine"))) == ["mul"]
    scores = score(tmp_path / "mine", ENGLISH, VIETNAMESE, SPANISH, "Ужасный сервис")
    assert scores.languages == ["en", "vi", "es", "ru"]
    assert all(scored(scores))


def test_a_two_class_bundle_gives_neutral_nothing(tmp_path):
    write_bundle(tmp_path / "one", labels=("negative", "positive"))
    write_bundle(tmp_path / "reversed", labels=("positive", "negative"))
    [[negative, neutral, positive]] = score(tmp_path / "one", ENGLISH).probabilities
    assert (neutral, negative + positive) == (0, pytest.approx(1))
    assert score(tmp_path / "reversed", ENGLISH).probabilities.tolist() == [[positive, 0, negative]]


def test_a_language_is_loaded_only_when_a_post_needs_it(tmp_path):
    (tmp_path / "bundled/fast/vi/model.onnx").write_bytes(b"unreadable")
    assert scored(score("fast", ENGLISH)) == [True]
    with pytest.raises(BrandpulseError, match="damaged"):
        score("fast", VIETNAMESE)


def test_what_is_no_model_is_explained(tmp_path):
    with pytest.raises(BrandpulseError, match=r"no such folder. Give a bundled model \(fast\)"):
        load_scorer("fats")
    with pytest.raises(BrandpulseError, match=r"holds no bundle\.json"):
        load_scorer(str(tmp_path))
    write_bundle(tmp_path / "runs/monday")
    write_bundle(tmp_path / "runs/tuesday")
    with pytest.raises(BrandpulseError, match="both models for 'en'"):
        load_scorer(str(tmp_path / "runs"))
