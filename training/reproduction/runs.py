"""One run of a network or of the baseline: trained, chosen on validation rows, then tested once."""

import time
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_union

from brandpulse.inference.sentiment import Example
from brandpulse.training.loop import TrainingSet, fit, predict
from brandpulse.training.reproduction.corpora import Corpus
from brandpulse.training.reproduction.experiments import Experiment
from brandpulse.training.reproduction.workspace import (
    Result,
    Split,
    Text,
    Workspace,
    baseline_name,
    write_whole,
)
from brandpulse.training.train import evaluate_answers, judge_on, labelled, labels_of
from brandpulse.training.word_vectors import WordVectors, read_vectors

BLOCKS = 10
BASELINE_STRENGTHS = (1, 4, 16)
# Character n-grams of more rows than this take longer than all else together.
CHARACTER_GRAM_ROWS = 100_000


def run_network(workspace: Workspace, experiment: Experiment, run: int, vector_file: Path | None) -> None:
    started = time.process_time()
    split = workspace.split(experiment.corpus, run)
    labels = labels_of(_examples(split.training))
    torch.manual_seed(run)
    torch.set_flush_denormal(True)  # gradients that tiny slow a CPU down
    vectors = _vectors_in_use(vector_file, split) if vector_file else {}
    model = experiment.model
    preparation, network = model.start([text.words for text in split.training], len(labels), vectors)

    def rows(texts: list[Text]) -> TrainingSet:
        return labelled(preparation.encode_words(text.words for text in texts), _examples(texts), labels)

    trainee = model.trainee(experiment.corpus.language, labels, preparation, network, len(split.training))
    schedule = replace(experiment.schedule(len(split.training)), seed=run)
    judge = judge_on(rows(split.validation))
    fit(network, rows(split.training), schedule, judge, groups=trainee.groups, quiet=True)
    answers = softmax(predict(network, rows(split.test).encoded), axis=1)
    _record(workspace.result_path(experiment.name, run), experiment.corpus, split, answers, started)


def run_baseline(workspace: Workspace, corpus: Corpus, run: int) -> None:
    """Logistic regression on TF-IDF weights of word and character n-grams."""
    started = time.process_time()
    split = workspace.split(corpus, run)
    grams = [TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[^\w\s]", min_df=2, sublinear_tf=True)]
    if len(split.training) <= CHARACTER_GRAM_ROWS:
        grams.append(TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True))
    vectoriser = make_union(*grams)
    training, validation, test = ([text.example.passage.text for text in part] for part in split)
    features, labels = vectoriser.fit_transform(training), [text.example.label for text in split.training]
    candidates = [
        OneVsRestClassifier(
            LogisticRegression(C=strength, solver="liblinear", dual=True, random_state=0)
        ).fit(features, labels)
        for strength in BASELINE_STRENGTHS
    ]
    held_out = vectoriser.transform(validation), [text.example.label for text in split.validation]
    best = max(candidates, key=lambda candidate: candidate.score(*held_out))
    answers = best.predict_proba(vectoriser.transform(test))
    _record(workspace.result_path(baseline_name(corpus), run), corpus, split, answers, started)


def block_rows(test: list[Example]) -> list[list[int]]:
    """Disjoint parts with a like mix of labels, the same for every model."""
    by_label = sorted(range(len(test)), key=lambda row: test[row].label)
    return [by_label[first::BLOCKS] for first in range(min(BLOCKS, len(test)))]


def _record(path: Path, corpus: Corpus, split: Split, answers: NDArray[np.floating], started: float) -> None:
    training, test = _examples(split.training), _examples(split.test)
    labels = labels_of(training)
    figures = evaluate_answers(test, labels, answers)
    blocks = [
        getattr(evaluate_answers([test[row] for row in rows], labels, answers[rows]), corpus.measure)
        for rows in block_rows(test)
    ]
    commonest = Counter(example.label for example in training).most_common(1)[0][0]
    majority = getattr(evaluate_answers(test, [commonest], np.ones((len(test), 1))), corpus.measure)
    seconds = time.process_time() - started
    result = Result(figures.accuracy, figures.macro_f1, majority, len(training), seconds, blocks)
    write_whole(path, msgspec.json.encode(result))


def _examples(texts: list[Text]) -> list[Example]:
    return [text.example for text in texts]


def _vectors_in_use(path: Path, split: Split) -> WordVectors:
    """The vectors of other words would never be read, and would slow every step."""
    words = {word.replace(" ", "_") for text in chain(*split) for word in text.words}
    return {word: vector for word, vector in _vectors(path).items() if word in words}


@cache
def _vectors(path: Path) -> WordVectors:
    return read_vectors(path)
