"""The dev sets, by which epochs are chosen and scores are calibrated."""

import sys
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from torch import nn

from brandpulse.inference.preparation.base import Preparation
from brandpulse.inference.sentiment import LABELS
from brandpulse.training.calibration import calibrated_loss, fit_temperature
from brandpulse.training.loop import TrainingSet, predict
from brandpulse.training.recipe.marked import Labelled, passages


class DevSets:
    def __init__(self, sets: Mapping[str, Sequence[Labelled]], preparation: Preparation) -> None:
        posts = [post for posts in sets.values() for post in posts]
        self.encoded = preparation.encode(passages(post.text for post in posts))
        self._labels = np.array([LABELS.index(post.label) for post in posts])
        self._names = np.repeat(list(sets), [len(posts) for posts in sets.values()])
        # The models are meant for any mix of labels, so each label counts alike.
        self._rows = TrainingSet(self.encoded, self._labels, 1 / np.bincount(self._labels)[self._labels])

    def judge(self, model: nn.Module) -> float:
        """Also prints each set's accuracy and macro recall."""
        logits = predict(model, self.encoded, bfloat16=True)
        right = logits.argmax(axis=1) == self._labels
        print(*(self._figures(name, right) for name in dict.fromkeys(self._names)), sep=", ", file=sys.stderr)
        return -calibrated_loss(logits, self._rows)

    def temperature(self, model: nn.Module) -> float:
        return fit_temperature(predict(model, self.encoded), self._rows)

    def _figures(self, name: str, right: NDArray[np.bool_]) -> str:
        right, labels = right[self._names == name], self._labels[self._names == name]
        recall = np.mean([right[labels == label].mean() for label in np.unique(labels)])
        return f"{name} {right.mean():.1%} / {recall:.1%}"
