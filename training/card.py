"""The model card that training leaves in a bundle."""

from collections import Counter
from collections.abc import Iterable, Sequence

from brandpulse.inference.evaluation import Evaluation, percent
from brandpulse.inference.sentiment import Example
from brandpulse.training.loop import History
from brandpulse.training.trainee import Trainee


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, ["---"] * len(headings), *rows))


def model_card(
    trainee: Trainee, origin: str, training: Sequence[Example], history: History, validation: Evaluation
) -> str:
    """`origin` says what the model started from and what it was trained on."""
    schedule = trainee.schedule
    counts = Counter(example.label for example in training)
    classes = markdown_table(
        ["Label", "Training rows", "Validation rows", "Precision", "Recall", "F1"],
        (
            [
                label,
                f"{counts[label]:,}",
                f"{figures.rows:,}",
                *map(percent, (figures.precision, figures.recall, figures.f1)),
            ]
            for label, figures in validation.classes.items()
        ),
    )
    confusion = markdown_table(
        ["Labelled", *(f"As {label}" for label in trainee.labels)],
        (
            [label, *(f"{row[answer]:,}" for answer in trainee.labels)]
            for label, row in validation.confusion.items()
        ),
    )
    return f"""\
# {trainee.architecture} ({trainee.language})

A sentiment model for brandpulse that answers {", ".join(trainee.labels)}.
Use it with `--model` and this folder.

## Training

{origin}

It has {sum(weights.numel() for weights in trainee.model.parameters()):,} weights, those of epoch \
{history.best_epoch} of {len(history.losses)}, from batches of {schedule.batch_size} at a peak \
learning rate of {schedule.learning_rate:g} with seed {schedule.seed}.

## Validation

Accuracy {percent(validation.accuracy)}, macro recall {percent(validation.macro_recall)} and macro F1 \
{percent(validation.macro_f1)}, from the exported graph on {validation.rows:,} rows that were kept \
out of training. They also chose the epoch and calibrated the scores, so expect a little less on new text.

{classes}

{confusion}

## Limits

It knows the subjects, the style and the labelling habits of its training rows. Measure it with \
`brandpulse evaluate` before using it on another kind of text.
It may hold words of those rows, names included.
"""
