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
from brandpulse.training.reproduction.experiments import BRIEF, EXPERIMENTS, Experiment
from brandpulse.training.reproduction.runs import block_rows
from brandpulse.training.reproduction.significance import paired_test
from brandpulse.training.reproduction.vietnamese_vectors import learn_vectors
from brandpulse.training.reproduction.workspace import Result, Workspace, baseline_name, write_whole
from tests.training.posts import examples


def scored(macro_f1, blocks):
    return Result(accuracy=0, macro_f1=macro_f1, majority=0.2, training_rows=1000, seconds=1, blocks=blocks)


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

    comparison.run_all([experiment], tmp_path, tmp_path / "glove.txt", workspace, processes=1)
    first = workspace.results(experiment.name, 10)
    assert list(first) == [0]
    experiment = experiment.with_runs(2)
    comparison.run_all([experiment], tmp_path, tmp_path / "glove.txt", workspace, processes=1)

    assert workspace.results(experiment.name, 10)[0] == first[0]
    table = tables.comparison(workspace, [experiment])
    assert "| dnn-mhat | Airline | 48 | 4 | 2 of 10 folds | The same | 93.02 | 100.00 ± 0.00 |" in table
    assert "| 100.00 ± 0.00 | 50.00 | 1.000† |" in table


def test_the_tables_give_the_spread_and_a_wilcoxon_test_by_the_corpus_measure(tmp_path):
    workspace, whole = Workspace(tmp_path), Experiment(DNN_MHAT, VLSP, runs=6)
    variant = replace(whole, ablation="less")
    scores = {whole.name: [71, 72, 73, 74, 75, 76], variant.name: [72, 70, 70], baseline_name(VLSP): [70]}
    for name, percents in scores.items():
        for run, percent in enumerate(percents):
            result = scored(percent / 100, blocks=[percent / 100] * 4)
            write_whole(workspace.result_path(name, run), msgspec.json.encode(result))
    printed = tables.comparison(workspace, [whole, variant])
    assert "| 73.50 ± 1.87 | 70.00 | 20.00 | 0.031 |" in printed
    assert "| less | 3 seeds |  | 70.67 ± 1.15 | 72.00 ± 1.00 | 0.125† |" in printed


@pytest.mark.parametrize(("corpus", "independent_blocks"), [(AIRLINE, 6), (VLSP, 3)])
def test_blocks_add_up_over_folds_but_not_over_seeds(corpus, independent_blocks):
    pair = scored(0.8, blocks=[0.7, 0.8, 0.9]), scored(0.6, blocks=[0.6, 0.6, 0.6])
    assert paired_test(corpus, [pair, pair]) == (pytest.approx(2 / 2**independent_blocks), True)


def test_few_runs_without_blocks_are_not_tested():
    assert paired_test(AIRLINE, []) is None
    assert paired_test(AIRLINE, [(scored(0.8, blocks=[]), scored(0.6, blocks=[0.6]))]) is None


def test_blocks_share_out_the_test_rows_and_their_labels():
    rows = examples()[:60]
    blocks = block_rows(rows)
    assert sorted(row for block in blocks for row in block) == list(range(60))
    assert len({tuple(rows[row].label for row in block) for block in blocks}) == 1


def test_a_row_has_no_more_runs_than_folds():
    airline, vlsp = Experiment(DNN_MHAT, AIRLINE), Experiment(DNN_MHAT, VLSP)
    assert [airline.with_runs(runs).runs for runs in (3, 99, None)] == [3, 10, 10]
    assert vlsp.with_runs(None).runs == 6


@pytest.mark.parametrize(
    "variant", [each for each in EXPERIMENTS if each.ablation not in ("", BRIEF)], ids=lambda each: each.name
)
def test_a_variant_is_trained_as_its_whole_model_is(variant):
    whole = {each.name: each for each in EXPERIMENTS}[variant.whole_name]
    assert variant.model != whole.model
    assert replace(variant.model, config=whole.model.config, english=whole.model.english) == whole.model
    assert variant.runs <= whole.runs


def test_words_in_like_company_get_like_vectors():
    texts = [["áo", "rất", "đẹp"], ["áo", "rất", "xinh xắn"], ["giao", "hàng", "chậm"]] * 5
    vectors = learn_vectors(texts, width=4)
    assert np.dot(vectors["đẹp"], vectors["xinh_xắn"]) > 0.9 > np.dot(vectors["đẹp"], vectors["chậm"])
