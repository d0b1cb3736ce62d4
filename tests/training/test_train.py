from dataclasses import replace

import pytest

from brandpulse.inference.bundle import Bundle
from brandpulse.inference.errors import BrandpulseError
from brandpulse.inference.sentiment import Example, Passage
from brandpulse.training.paper_models import DNN_MHAT
from brandpulse.training.selection import prepare_split
from brandpulse.training.train import TrainingOptions, train_bundle
from tests.training.posts import examples

ROWS = prepare_split(examples(labels=("negative", "positive")), None, seed=0)
BRIEF = TrainingOptions(DNN_MHAT, epochs=1, batch_size=24)


def test_the_seed_decides_the_model(tmp_path):
    for name, seed in (("first", 1), ("again", 1), ("other", 2)):
        train_bundle(ROWS, "", tmp_path / name, replace(BRIEF, seed=seed))
    first, again, other = (Bundle(tmp_path / name).fingerprint for name in ("first", "again", "other"))
    assert first == again != other


def test_fine_tuning_the_bundled_dnn_mhat_teaches_it_the_users_labels(tmp_path):
    swapped = {"negative": "positive", "neutral": "neutral", "positive": "negative"}
    rows = prepare_split([Example(row.passage, swapped[row.label]) for row in examples()], "en", seed=0)
    options = TrainingOptions(start="dnn-mhat", epochs=4, learning_rate=5e-3)
    assert train_bundle(rows, "", tmp_path, options).accuracy == 1
    assert "fine-tuned from `dnn-mhat`" in (tmp_path / "card.md").read_text()


def test_a_model_is_not_fine_tuned_on_a_label_or_a_language_that_it_lacks(tmp_path):
    train_bundle(ROWS, "", tmp_path, BRIEF)
    before, options = Bundle(tmp_path).fingerprint, TrainingOptions(start=str(tmp_path))
    with pytest.raises(BrandpulseError, match="the rows hold neutral too"):
        train_bundle(prepare_split(examples(), None, 0), "", tmp_path, options)
    with pytest.raises(BrandpulseError, match="The rows are in 'vi'"):
        train_bundle(prepare_split(examples("vi"), None, 0), "", tmp_path, options)
    assert Bundle(tmp_path).fingerprint == before


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "card.md").write_text("Mine")
    with pytest.raises(BrandpulseError, match="holds other files"):
        train_bundle(ROWS, "", tmp_path, BRIEF)
    assert (tmp_path / "card.md").read_text() == "Mine"


def test_rows_of_the_other_bundled_language_are_left_out_with_a_warning(caplog):
    stray = Example(Passage("Tôi rất hài lòng với sản phẩm này"), "positive")
    language, training, validation = prepare_split([*examples(), stray], None, 0)
    assert (language, len(training), len(validation)) == ("en", 72, 18)
    assert "Left out 1 rows in 'vi'" in caplog.text
