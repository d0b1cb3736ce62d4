"""Temperature scaling: one divisor for the logits that makes a model's confidence honest."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from brandpulse.training.loop import TrainingSet

TEMPERATURES = (0.25, 10.0)


def fit_temperature(logits: NDArray[np.floating], rows: TrainingSet) -> float:
    """From a model's logits for held-out rows, whose targets are class numbers."""
    return float(minimize_scalar(_loss, bounds=TEMPERATURES, args=(logits, rows)).x)


def calibrated_loss(logits: NDArray[np.floating], rows: TrainingSet) -> float:
    """Cross-entropy at the best temperature.

    It is steadier than accuracy on few rows, and unlike plain loss it does not rise with mere overconfidence.
    """
    return _loss(fit_temperature(logits, rows), logits, rows)


def _loss(temperature: float, logits: NDArray[np.floating], rows: TrainingSet) -> float:
    chances = log_softmax(logits.astype(np.float64) / temperature, axis=1)
    # Platt's prior: a few rows that are all judged right do not show that the model is never wrong.
    doubt = 2 / (len(logits) + 2)
    fits = (1 - doubt) * chances[np.arange(len(logits)), rows.targets] + doubt * chances.mean(axis=1)
    return -float(np.average(fits, weights=rows.weights))
