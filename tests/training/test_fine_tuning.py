import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from brandpulse.inference.bundle import GRAPH_FILE, Bundle
from brandpulse.inference.catalogue import BUNDLED_FOLDER
from brandpulse.inference.errors import BrandpulseError
from brandpulse.inference.local import LocalClassifier
from brandpulse.inference.sentiment import LABELS, Example, Passage
from brandpulse.training.fine_tuning import trainee_from
from brandpulse.training.loop import predict
from brandpulse.training.selection import Rows
from brandpulse.training.train import TrainingOptions, train_bundle
from tests.training.posts import examples

UNSEEN = [Passage("the large parcel was scheduled"), Passage("the large parcel was wonderful")]


def answers(bundle):
    return [LABELS[code] for code in LocalClassifier(bundle).classify(UNSEEN).argmax(axis=1)]


@pytest.mark.parametrize(("tier", "epochs"), [("fast", None), ("accurate", 2)])
def test_a_model_learns_a_teams_own_way_of_labelling(tier, epochs, tmp_path):
    rows = [Example(row.passage, row.label.replace("neutral", "negative")) for row in examples()]
    assert answers(Bundle(BUNDLED_FOLDER / tier / "en")) == ["neutral", "positive"]
    train_bundle(Rows("en", rows[:75], rows[75:]), "", tmp_path, TrainingOptions(start=tier, epochs=epochs))
    assert answers(Bundle(tmp_path)) == ["negative", "positive"]
    assert trainee_from(Bundle(tmp_path), 75).architecture == tier


def test_a_damaged_graph_is_named(tmp_path):
    folder = shutil.copytree(BUNDLED_FOLDER / "fast" / "en", tmp_path / "mine")
    (folder / GRAPH_FILE).write_bytes((folder / GRAPH_FILE).read_bytes()[:5000])
    with pytest.raises(BrandpulseError, match="damaged: its weights cannot be read"):
        trainee_from(Bundle(folder), 100)


def test_a_bundle_of_the_first_release_scores_as_it_did_and_can_be_fine_tuned(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1-bundle.zip"), tmp_path)
    bundle = Bundle(tmp_path)
    posts = [
        Passage("Acme was not late, but Globex was 😡", [(0, 4)], [(23, 29)]),
        Passage("Giao hàng rất nhanh #tuyệt"),
    ]
    released = [[0.19183, 0.5519, 0.25627], [0.20712, 0.36909, 0.42379]]
    np.testing.assert_allclose(LocalClassifier(bundle).classify(posts), released, atol=1e-4)
    logits = predict(trainee_from(bundle, 100).model, bundle.preparation.encode(posts))
    np.testing.assert_allclose(softmax(logits / 2, axis=1), released, atol=1e-4)  # its temperature
