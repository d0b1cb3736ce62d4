"""The comparison's tables in Markdown, from the runs that have finished."""

import statistics
from collections.abc import Sequence

from scipy.stats import wilcoxon

from brandpulse.training.card import markdown_table
from brandpulse.training.reproduction.experiments import Experiment
from brandpulse.training.reproduction.workspace import Result, Workspace, baseline_name

Percents = dict[int, float]  # by run


def comparison(workspace: Workspace, experiments: Sequence[Experiment]) -> str:
    finished = [each for each in experiments if workspace.results(each.name, each.runs)]
    main = markdown_table(
        [
            "Model",
            "Data",
            "Training rows",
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
    results = workspace.results(experiment.name, experiment.runs)
    ours = _percents(results, corpus.measure)
    baseline = _percents(workspace.results(baseline_name(corpus), corpus.folds), corpus.measure)
    paired = {run: baseline[run % corpus.folds] for run in ours if run % corpus.folds in baseline}
    return [
        experiment.model.name,
        corpus.name + (" (macro F1)" if corpus.measure == "macro_f1" else ""),
        f"{results[min(results)].training_rows:,}",
        _runs(experiment, ours),
        experiment.paper_data,
        _published(experiment),
        _spread(ours),
        _spread(_percents(results, "macro_f1")),
        _spread({run: percent for run, percent in baseline.items() if run in paired}),
        f"{statistics.fmean(_percents(results, 'majority').values()):.2f}",
        _p_value(ours, paired),
    ]


def _ablation_row(workspace: Workspace, experiment: Experiment) -> list[str]:
    corpus = experiment.corpus
    ours = _percents(workspace.results(experiment.name, experiment.runs), corpus.measure)
    results = workspace.results(Experiment(experiment.model, corpus).name, experiment.runs)
    whole = _percents({run: result for run, result in results.items() if run in ours}, corpus.measure)
    names = [experiment.model.name, corpus.name, experiment.ablation, _runs(experiment, ours)]
    return [*names, _published(experiment), _spread(ours), _spread(whole), _p_value(ours, whole)]


def _percents(results: dict[int, Result], figure: str) -> Percents:
    return {run: 100 * getattr(result, figure) for run, result in results.items()}


def _runs(experiment: Experiment, done: Percents) -> str:
    folds = experiment.corpus.folds
    if folds == 1:
        return f"{len(done)} of {experiment.runs} seeds"
    return f"{folds} folds" if len(done) == folds else f"{len(done)} of {folds} folds"


def _published(experiment: Experiment) -> str:
    return f"{experiment.published:.2f}" if experiment.published else ""


def _spread(percents: Percents) -> str:
    values = list(percents.values())
    if len(values) < 2:
        return "".join(f"{value:.2f}" for value in values)
    return f"{statistics.fmean(values):.2f} ± {statistics.stdev(values):.2f}"


def _p_value(first: Percents, second: Percents) -> str:
    """Of a two-sided Wilcoxon signed-rank test over the runs that both have."""
    differences = [round(first[run] - second[run], 9) for run in first.keys() & second.keys()]
    return f"{wilcoxon(differences).pvalue:.3f}" if len(differences) > 1 and any(differences) else ""
