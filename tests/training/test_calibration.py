import numpy as np
import pytest
from scipy.special import softmax

from brandpulse.training.calibration import calibrated_loss, fit_temperature
from brandpulse.training.loop import TrainingSet


def test_overconfidence_is_measured_and_does_not_count_as_loss():
    random = np.random.default_rng(0)
    honest = random.normal(size=(5000, 3))
    rows = TrainingSet(None, (honest + random.gumbel(size=honest.shape)).argmax(axis=1))
    assert fit_temperature(honest * 3, rows) == pytest.approx(3, rel=0.1)
    assert calibrated_loss(honest * 3, rows) == pytest.approx(calibrated_loss(honest, rows))


def test_a_few_rows_that_are_all_right_do_not_make_a_model_certain():
    labels = np.arange(20) % 2
    logits = 6 * np.eye(2)[labels]
    assert softmax(logits[0] / fit_temperature(logits, TrainingSet(None, labels)))[0] == pytest.approx(
        21 / 22, 0.01
    )
