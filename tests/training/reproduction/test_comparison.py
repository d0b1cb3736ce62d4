import gzip
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from brandpulse.inference.sentiment import Example, Passage
from brandpulse.training.paper_models import DNN_MHAT
from brandpulse.training.reproduction import comparison, tables
from brandpulse.training.reproduction.corpora import AIRLINE, VLSP, Corpus, Source
from brandpulse.training.reproduction.experiments import Experiment
from brandpulse.training.reproduction.vietnamese_vectors import learn_vectors
from brandpulse.training.reproduction.workspace import Result, Workspace, baseline_name, write_whole
from tests.training.posts import examples


@pytest.mark.parametrize("folds", [1, 3])
def test_no_text_plays_two_parts(folds, tmp_path):
    rows = examples()
    shouted = [Example(Passage(row.passage.text.upper()), row.label) for row in rows]
    parts = Corpus("Made up", lambda _: Source(rows[:45] * 2, shouted), folds=folds).parts(tmp_path)
    played = [
        row.passage.text.lower() for part in (parts.training, parts.validation, *parts.folds) for row in part
    ]
    assert sorted(played) == sorted(row.passage.text for row in rows)
    assert parts.validation
    assert all(row in rows[:45] for fold in parts.folds for row in fold)


def test_a_comparison_runs_from_a_data_folder_and_skips_what_it_has_finished(tmp_path, monkeypatch):
    # A process would spend longer on importing torch than on these runs.
    monkeypatch.setattr(comparison, "ProcessPoolExecutor", lambda *_: ThreadPoolExecutor(1))
    rows = [{"text": row.passage.text, "label": row.label} for row in examples()]
    write_whole(
        tmp_path / "en/airline/all.jsonl.gz", gzip.compress(msgspec.json.Encoder().encode_lines(rows))
    )
    (tmp_path / "glove.txt").write_text("awful -1 0 0\nwonderful 1 0 0\n")
    brief = replace(DNN_MHAT, schedule=replace(DNN_MHAT.schedule, epochs=4, learning_rate=5e-3))
    experiment, workspace = Experiment(brief, AIRLINE, 93.02, "The same"), Workspace(tmp_path / "out")

    comparison.run_all([experiment], tmp_path, tmp_path / "glove.txt", workspace, runs=1, processes=1)
    first = workspace.results(experiment.name, 10)
    comparison.run_all([experiment], tmp_path, tmp_path / "glove.txt", workspace, runs=2, processes=1)

    assert workspace.results(experiment.name, 10)[0] == first[0]
    table = tables.comparison(workspace, [experiment])
    assert "| dnn-mhat | Airline | 48 | 2 of 10 folds | The same | 93.02 | 100.00 ± 0.00 |" in table
    assert "| 100.00 ± 0.00 | 50.00 |" in table


def test_the_tables_give_the_spread_and_a_wilcoxon_test_by_the_corpus_measure(tmp_path):
    workspace, whole = Workspace(tmp_path), Experiment(DNN_MHAT, VLSP)
    variant = replace(whole, ablation="less")
    scores = {whole.name: [71, 72, 73, 74, 75, 76], variant.name: [72, 70, 70], baseline_name(VLSP): [70]}
    for name, percents in scores.items():
        for run, percent in enumerate(percents):
            result = Result(accuracy=0, macro_f1=percent / 100, majority=0.2, training_rows=1000, seconds=1)
            write_whole(workspace.result_path(name, run), msgspec.json.encode(result))
    printed = tables.comparison(workspace, [whole, variant])
    assert "| 73.50 ± 1.87 | 70.00 | 20.00 | 0.031 |" in printed
    assert "| less | 3 of 6 seeds |  | 70.67 ± 1.15 | 72.00 ± 1.00 | 0.500 |" in printed


def test_words_in_like_company_get_like_vectors():
    texts = [["áo", "rất", "đẹp"], ["áo", "rất", "xinh xắn"], ["giao", "hàng", "chậm"]] * 5
    vectors = learn_vectors(texts, width=4)
    assert np.dot(vectors["đẹp"], vectors["xinh_xắn"]) > 0.9 > np.dot(vectors["đẹp"], vectors["chậm"])
