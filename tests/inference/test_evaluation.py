import numpy as np
import pytest
from rich.console import Console

from brandpulse.inference.evaluation import evaluate, render

NEGATIVE, NEUTRAL, POSITIVE, UNSCORED = [0.8, 0.1, 0.1], [0.3, 0.6, 0.1], [0.1, 0.1, 0.8], [np.nan] * 3


def printed(evaluation):
    console = Console(width=100)
    with console.capture() as capture:
        console.print(render(evaluation))
    return capture.get()


def test_figures_worked_by_hand():
    labels = ["negative", "negative", "negative", "neutral", "positive", "positive"]
    result = evaluate(labels, np.array([NEGATIVE, NEGATIVE, NEUTRAL, NEUTRAL, NEGATIVE, UNSCORED]))
    assert (result.rows, result.unscored, result.two_class) == (6, 1, False)
    assert result.accuracy == pytest.approx(3 / 6)
    assert result.macro_recall == pytest.approx((2 / 3 + 1 + 0) / 3)
    assert result.macro_f1 == pytest.approx((2 / 3 + 2 / 3 + 0) / 3)
    assert result.classes["positive"].precision is None
    assert result.confusion["positive"] == {"negative": 1, "neutral": 0, "positive": 0, "unscored": 1}
    assert result.net_sentiment.error == pytest.approx(60 - 100 / 6)
    assert result.calibration_error == pytest.approx((abs(2.4 - 2) + abs(1.2 - 1)) / 5)
    assert "1 in languages with no model" in printed(result)


def test_two_class_data_is_judged_positive_against_negative():
    result = evaluate(["negative", "positive", "positive"], np.array([NEUTRAL, POSITIVE, [0, 1, 0]]))
    assert result.two_class
    assert result.classes["negative"].recall == 1
    assert result.macro_recall == pytest.approx(0.75)
    assert "positive against negative" in printed(result)


def test_nothing_scored_leaves_the_ratios_unknown():
    result = evaluate(["neutral"], np.array([UNSCORED]))
    assert (result.accuracy, result.calibration_error, result.net_sentiment.predicted) == (0, None, None)
    assert "n/a" in printed(result)
