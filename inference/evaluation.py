"""How well predicted probabilities agree with known labels."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray
from rich.console import Group
from rich.table import Table

from brandpulse.inference.sentiment import LABELS, UNSCORED, Label

NEGATIVE, NEUTRAL, POSITIVE = range(len(LABELS))
ANSWERS = (*LABELS, "unscored")
CALIBRATION_BINS = 10


class ClassFigures(msgspec.Struct):
    rows: int
    precision: float | None
    recall: float
    f1: float


class NetSentiment(msgspec.Struct):
    """In points from -100 to 100. The prediction is of the rows that were scored."""

    labelled: float
    predicted: float | None
    error: float | None


class Evaluation(msgspec.Struct):
    """Fractions, averaged over the labels that the data holds. An unscored row counts as wrong."""

    rows: int
    accuracy: float
    macro_recall: float
    macro_f1: float
    unscored: int
    # The data holds only positive and negative rows, so the likelier of those two is the prediction.
    two_class: bool
    classes: dict[Label, ClassFigures]
    # Rows by their label, then by what was predicted.
    confusion: dict[Label, dict[str, int]]
    net_sentiment: NetSentiment
    # The mean gap between confidence and accuracy, over ten equal bands of confidence.
    calibration_error: float | None


def evaluate(labels: Sequence[Label], probabilities: NDArray[np.floating]) -> Evaluation:
    """`probabilities` has a row for each of at least one label, in the order of `LABELS`, NaN if unscored."""
    truth = np.array([LABELS.index(label) for label in labels])
    present = np.unique(truth).tolist()
    two_class = present == [NEGATIVE, POSITIVE]
    if two_class:
        probabilities = _without_neutral(probabilities)
    scored = ~np.isnan(probabilities[:, 0])
    predicted = np.where(scored, probabilities.argmax(axis=1), UNSCORED)
    confusion = np.zeros((len(LABELS), len(ANSWERS)), np.int64)
    np.add.at(confusion, (truth, predicted), 1)
    classes = {LABELS[code]: _class_figures(confusion, code) for code in present}
    right = predicted == truth
    return Evaluation(
        rows=len(truth),
        accuracy=float(right.mean()),
        macro_recall=float(np.mean([figures.recall for figures in classes.values()])),
        macro_f1=float(np.mean([figures.f1 for figures in classes.values()])),
        unscored=int((~scored).sum()),
        two_class=two_class,
        classes=classes,
        confusion={
            LABELS[code]: dict(zip(ANSWERS, confusion[code].tolist(), strict=True)) for code in present
        },
        net_sentiment=_net_sentiment(truth, predicted[scored]),
        calibration_error=_calibration_error(probabilities[scored].max(axis=1), right[scored]),
    )


def _without_neutral(probabilities: NDArray[np.floating]) -> NDArray[np.floating]:
    polar = probabilities.astype(np.float64) + np.finfo(np.float64).tiny
    polar[:, NEUTRAL] = 0
    shares: NDArray[np.floating] = polar / polar.sum(axis=1, keepdims=True)
    return shares


def _class_figures(confusion: NDArray[np.int64], code: int) -> ClassFigures:
    hits, rows, claimed = (
        int(confusion[code, code]),
        int(confusion[code].sum()),
        int(confusion[:, code].sum()),
    )
    return ClassFigures(rows, hits / claimed if claimed else None, hits / rows, 2 * hits / (rows + claimed))


def _net_sentiment(truth: NDArray[np.integer], predicted: NDArray[np.integer]) -> NetSentiment:
    def net(codes: NDArray[np.integer]) -> float:
        return 100 * float(np.mean(codes == POSITIVE) - np.mean(codes == NEGATIVE))

    if not len(predicted):
        return NetSentiment(net(truth), None, None)
    return NetSentiment(net(truth), net(predicted), abs(net(predicted) - net(truth)))


def _calibration_error(confidence: NDArray[np.floating], right: NDArray[np.bool_]) -> float | None:
    if not len(confidence):
        return None
    bands = np.minimum((confidence * CALIBRATION_BINS).astype(np.intp), CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bands, confidence - right)).sum() / len(confidence))


def render(evaluation: Evaluation) -> Group:
    """The figures as tables, for `rich.console.Console.print`."""
    return Group(_summary(evaluation), "", _class_table(evaluation), "", _confusion_table(evaluation))


def percent(fraction: float | None) -> str:
    return "n/a" if fraction is None else f"{fraction:.1%}"


def _summary(evaluation: Evaluation) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_row("Rows", f"{evaluation.rows:,}")
    if evaluation.two_class:
        table.add_row("Judged", "positive against negative, since no row is labelled neutral")
    if evaluation.unscored:
        table.add_row("Unscored", f"{evaluation.unscored:,} in languages with no model, counted as wrong")
    table.add_row("Accuracy", percent(evaluation.accuracy))
    table.add_row("Macro recall", percent(evaluation.macro_recall))
    table.add_row("Macro F1", percent(evaluation.macro_f1))
    net = evaluation.net_sentiment
    if net.predicted is not None:
        gap = f"{net.labelled:+.1f} labelled, {net.predicted:+.1f} predicted, an error of {net.error:.1f}"
        table.add_row("Net sentiment", gap)
    table.add_row("Calibration error", percent(evaluation.calibration_error))
    return table


def _table(first: str, figures: Sequence[str]) -> Table:
    table = Table(first, box=None, pad_edge=False)
    for heading in figures:
        table.add_column(heading, justify="right")
    return table


def _class_table(evaluation: Evaluation) -> Table:
    table = _table("Label", ["Rows", "Precision", "Recall", "F1"])
    for label, figures in evaluation.classes.items():
        fractions = figures.precision, figures.recall, figures.f1
        table.add_row(label, f"{figures.rows:,}", *map(percent, fractions))
    return table


def _confusion_table(evaluation: Evaluation) -> Table:
    rows = evaluation.confusion
    answers = [answer for answer in ANSWERS if answer in rows or any(row[answer] for row in rows.values())]
    table = _table("Confusion matrix", [f"as {answer}" for answer in answers])
    for label, row in rows.items():
        table.add_row(f"labelled {label}", *(f"{row[answer]:,}" for answer in answers))
    return table
