"""Word vectors for Vietnamese, in place of the paper's fastText vectors, which are not public.

They factorise the positive pointwise mutual information of neighbouring words, as skip-gram does implicitly
(Levy and Goldberg 2014). No label is read, nor any text that the comparison tests on.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from brandpulse.inference.preparation.vocabulary import Words, text_counts
from brandpulse.inference.sentiment import Passage
from brandpulse.training.data_folder import read_rows
from brandpulse.training.splitting import text_key
from brandpulse.training.word_vectors import WordVectors

READ = {
    "shopee-30k": "all",
    "hasaki": "all",
    "uit-vsmec": "train",
    "vs-2017": "train",
    "vlsp2016": "train",
    "uit-vsfc": "train",
}
TESTED = {"aivivn2019": "train", "vs-2017": "test", "vlsp2016": "test", "uit-vsfc": "test"}
MIN_TEXTS = 4
WINDOW = 5
CONTEXT_SMOOTHING = 0.75


def untested_passages(folder: Path) -> list[Passage]:
    def texts(sets: dict[str, str]) -> list[str]:
        return [row.text for name, part in sets.items() for row in read_rows(folder, f"vi/{name}", part)]

    tested = set(map(text_key, texts(TESTED)))
    by_key = {text_key(text): text for text in texts(READ)}
    return [Passage(text) for key, text in by_key.items() if key not in tested]


def learn_vectors(texts: Sequence[Words], width: int) -> WordVectors:
    words = [word for word, count in text_counts(texts).most_common() if count >= MIN_TEXTS]
    numbers = {word: number for number, word in enumerate(words)}
    gap = [-1] * WINDOW
    stream = np.array([number for text in texts for number in [numbers.get(word, -1) for word in text] + gap])
    counts = sparse.csr_array((len(words), len(words)))
    for distance in range(1, WINDOW + 1):
        pairs = np.stack([stream[:-distance], stream[distance:]])
        left, right = pairs[:, (pairs >= 0).all(axis=0)]
        counts += sparse.coo_array((np.full(len(left), 1 / distance), (left, right)), counts.shape)
    information = (counts + counts.T).tocoo()
    totals = information.sum(axis=1)
    contexts = totals**CONTEXT_SMOOTHING / (totals**CONTEXT_SMOOTHING).sum()
    information.data = np.log(information.data / totals[information.row] / contexts[information.col]).clip(0)
    directions, strengths, _ = randomized_svd(
        information.tocsr().astype(np.float32), width, n_iter=3, random_state=0
    )
    return dict(
        zip(
            (word.replace(" ", "_") for word in words),
            normalize(directions * np.sqrt(strengths)),
            strict=True,
        )
    )
