"""Runs the experiments in parallel processes, skipping whatever an earlier call finished."""

import logging
import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, as_completed
from functools import partial
from pathlib import Path

import msgspec

from brandpulse.inference.preparation.english import english_words
from brandpulse.inference.preparation.vietnamese import vietnamese_words
from brandpulse.inference.sentiment import Example
from brandpulse.training.paper_models import SE_TRANSFORMER
from brandpulse.training.reproduction.corpora import Corpus
from brandpulse.training.reproduction.experiments import Experiment
from brandpulse.training.reproduction.runs import run_baseline, run_network
from brandpulse.training.reproduction.vietnamese_vectors import learn_vectors, untested_passages
from brandpulse.training.reproduction.workspace import Text, Tokenised, Workspace, baseline_name, write_whole
from brandpulse.training.word_vectors import vector_file

Job = Callable[[], None]

log = logging.getLogger(__name__)


def run_all(
    experiments: Sequence[Experiment],
    data: Path,
    glove: Path,
    workspace: Workspace,
    processes: int,
) -> None:
    # CUDA does not survive a fork.
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
        _finish(pool, dict(_preparations(experiments, data, workspace)))
        _finish(pool, dict(_runs(experiments, glove, workspace)))


def _preparations(
    experiments: Sequence[Experiment], data: Path, workspace: Workspace
) -> Iterator[tuple[str, Job]]:
    corpora = dict.fromkeys(experiment.corpus for experiment in experiments)
    if any(corpus.language == "vi" for corpus in corpora) and not workspace.vietnamese_vectors.exists():
        yield "Vietnamese word vectors", partial(_write_vectors, data, workspace)
    for corpus in corpora:
        if not workspace.texts_path(corpus).exists():
            yield f"words of {corpus.name}", partial(_write_texts, data, workspace, corpus)


def _runs(experiments: Sequence[Experiment], glove: Path, workspace: Workspace) -> Iterator[tuple[str, Job]]:
    """First runs first, so that a comparison that is cut short has a figure in every row."""
    vectors = {"en": glove, "vi": workspace.vietnamese_vectors, "ar": None}
    for run in range(max(experiment.runs for experiment in experiments)):
        for experiment in experiments:
            corpus = experiment.corpus
            if run < experiment.runs and not workspace.result_path(experiment.name, run).exists():
                job = partial(run_network, workspace, experiment, run, vectors[corpus.language])
                yield f"{experiment.name}, run {run + 1}", job
            baseline = baseline_name(corpus)
            if run < min(corpus.folds, experiment.runs) and not workspace.result_path(baseline, run).exists():
                yield f"{baseline}, run {run + 1}", partial(run_baseline, workspace, corpus, run)


def _finish(pool: Executor, jobs: dict[str, Job]) -> None:
    names = {pool.submit(job): name for name, job in jobs.items()}
    try:
        for done, future in enumerate(as_completed(names), 1):
            future.result()
            log.info(f"{done}/{len(names)} {names[future]}")
    finally:
        for future in names:
            future.cancel()


def _write_texts(data: Path, workspace: Workspace, corpus: Corpus) -> None:
    words = vietnamese_words if corpus.language == "vi" else english_words

    def tokenise(examples: list[Example]) -> list[Text]:
        return [Text(example, words(example.passage)) for example in examples]

    parts = corpus.parts(data)
    texts = Tokenised(tokenise(parts.training), tokenise(parts.validation), list(map(tokenise, parts.folds)))
    write_whole(workspace.texts_path(corpus), msgspec.msgpack.encode(texts))


def _write_vectors(data: Path, workspace: Workspace) -> None:
    texts = list(map(vietnamese_words, untested_passages(data)))
    vectors = learn_vectors(texts, SE_TRANSFORMER.config.embedding_width)
    write_whole(workspace.vietnamese_vectors, vector_file(vectors))
