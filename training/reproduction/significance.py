"""Two-sided Wilcoxon signed-rank tests of one model against another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import wilcoxon

from brandpulse.training.reproduction.corpora import MIN_RUNS, Corpus
from brandpulse.training.reproduction.workspace import Result


class PairedTest(NamedTuple):
    p_value: float
    over_blocks: bool  # then it covers the choice of test rows, but not the luck of training


def paired_test(corpus: Corpus, pairs: Sequence[tuple[Result, Result]]) -> PairedTest | None:
    """Over the runs when they are enough to show a difference, and otherwise over blocks of test rows."""
    over_blocks = len(pairs) < MIN_RUNS
    if not over_blocks:
        differences = np.array([getattr(a, corpus.measure) - getattr(b, corpus.measure) for a, b in pairs])
    elif pairs and all(a.blocks and b.blocks for a, b in pairs):
        by_run = [np.subtract(a.blocks, b.blocks) for a, b in pairs]
        # Seeds share their test rows, which must count only once.
        differences = np.mean(by_run, axis=0) if corpus.folds == 1 else np.concatenate(by_run)
    else:
        return None
    differences = differences.round(9)  # so that ties are seen as ties
    return PairedTest(float(wilcoxon(differences).pvalue) if differences.any() else 1.0, over_blocks)
