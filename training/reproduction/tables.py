"""The comparison's tables in Markdown, from the runs that have finished."""

import statistics
from collections.abc import Iterable, Sequence

from brandpulse.training.card import markdown_table
from brandpulse.training.reproduction.experiments import Experiment
from brandpulse.training.reproduction.significance import paired_test
from brandpulse.training.reproduction.workspace import Result, Workspace, baseline_name

OVER_BLOCKS = "†"


def comparison(workspace: Workspace, experiments: Sequence[Experiment]) -> str:
    finished = [each for each in experiments if workspace.results(each.name, each.runs)]
    main = markdown_table(
        [
            "Model",
            "Data",
            "Training rows",
            "Epochs",
            "Runs",
            "Paper's data",
            "Paper",
            "Ours",
            "Our macro F1",
            "TF-IDF",
            "Majority",
            "p",
        ],
        (_main_row(workspace, each) for each in finished if not each.ablation),
    )
    ablations = markdown_table(
        ["Model", "Data", "Variant", "Runs", "Paper", "Ours", "Whole model", "p"],
        (_ablation_row(workspace, each) for each in finished if each.ablation),
    )
    return f"{main}\n\n{ablations}"


def _main_row(workspace: Workspace, experiment: Experiment) -> list[str]:
    corpus = experiment.corpus
    ours = workspace.results(experiment.name, experiment.runs)
    by_fold = workspace.results(baseline_name(corpus), corpus.folds)
    baseline = {run: by_fold[run % corpus.folds] for run in ours if run % corpus.folds in by_fold}
    rows = ours[min(ours)].training_rows
    return [
        experiment.model.name,
        corpus.name + (" (macro F1)" if corpus.measure == "macro_f1" else ""),
        f"{rows:,}",
        str(experiment.schedule(rows).epochs),
        _runs(experiment, len(ours)),
        experiment.paper_data,
        _published(experiment),
        _spread(ours.values(), corpus.measure),
        _spread(ours.values(), "macro_f1"),
        _spread((result for fold, result in by_fold.items() if fold in baseline), corpus.measure),
        f"{100 * statistics.fmean(result.majority for result in ours.values()):.2f}",
        _p_value(experiment, ours, baseline),
    ]


def _ablation_row(workspace: Workspace, experiment: Experiment) -> list[str]:
    corpus = experiment.corpus
    ours = workspace.results(experiment.name, experiment.runs)
    results = workspace.results(experiment.whole_name, experiment.runs)
    whole = {run: result for run, result in results.items() if run in ours}
    return [
        experiment.model.name,
        corpus.name,
        experiment.ablation,
        _runs(experiment, len(ours)),
        _published(experiment),
        _spread(ours.values(), corpus.measure),
        _spread(whole.values(), corpus.measure),
        _p_value(experiment, ours, whole),
    ]


def _runs(experiment: Experiment, done: int) -> str:
    folds = experiment.corpus.folds
    if folds == 1:
        return "1 seed" if done == 1 else f"{done} seeds"
    return f"{folds} folds" if done == folds else f"{done} of {folds} folds"


def _published(experiment: Experiment) -> str:
    return f"{experiment.published:.2f}" if experiment.published else ""


def _spread(results: Iterable[Result], figure: str) -> str:
    values = [100 * getattr(result, figure) for result in results]
    if len(values) < 2:
        return "".join(f"{value:.2f}" for value in values)
    return f"{statistics.fmean(values):.2f} ± {statistics.stdev(values):.2f}"


def _p_value(experiment: Experiment, first: dict[int, Result], second: dict[int, Result]) -> str:
    pairs = [(first[run], second[run]) for run in first if run in second]
    test = paired_test(experiment.corpus, pairs)
    return f"{test.p_value:.3f}{OVER_BLOCKS if test.over_blocks else ''}" if test else ""
