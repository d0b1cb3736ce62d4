"""From labelled examples to a bundle on disk."""

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import torch
import xxhash
from numpy.typing import NDArray
from scipy.special import softmax

from brandpulse.inference.bundle import CARD_FILE, MANIFEST_FILE, Bundle
from brandpulse.inference.catalogue import DEFAULT_MODEL, own_bundles
from brandpulse.inference.errors import BrandpulseError
from brandpulse.inference.evaluation import Evaluation, evaluate
from brandpulse.inference.language.codes import MULTILINGUAL
from brandpulse.inference.local import LocalClassifier
from brandpulse.inference.preparation.base import Encoded
from brandpulse.inference.sentiment import LABELS, Example, Label
from brandpulse.training.calibration import calibrated_loss, fit_temperature
from brandpulse.training.card import model_card
from brandpulse.training.loop import Judge, TrainingSet, best_device, fit, predict
from brandpulse.training.paper_models import PAPER_MODELS, PaperModel
from brandpulse.training.selection import Rows
from brandpulse.training.trainee import Trainee
from brandpulse.training.word_vectors import read_vectors

CHECKPOINT_PREFIX = ".checkpoint-"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainingOptions:
    architecture: PaperModel | None = None  # with none, `start` is fine-tuned
    start: str = DEFAULT_MODEL
    vectors: Path | None = None
    balance: bool = False
    seed: int = 0
    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    adversarial_push: float = 0.0


def train_bundle(split: Rows, source: str, out: Path, options: TrainingOptions) -> Evaluation:
    """Write a bundle to `out`, and return its figures on the validation rows. `source` is for its card."""
    language, training, validation = split
    check_folder(out)
    torch.manual_seed(options.seed)
    trainee, encoded, origin = _begin(training, language, options)
    trainee = _rescheduled(trainee, options)
    passages = [example.passage for example in validation]
    rows = labelled(encoded, training, trainee.labels, options.balance)
    held_out = labelled(trainee.preparation.encode(passages), validation, trainee.labels, options.balance)

    log.info(
        f"Training {trainee.architecture} ({trainee.language}) on {len(training):,} rows and validating on "
        f"{len(validation):,}, with the {'GPU' if best_device().type == 'cuda' else 'CPU'}."
    )
    if not options.architecture:
        answers = softmax(predict(trainee.model, held_out.encoded), axis=1)
        before = evaluate_answers(validation, trainee.labels, answers)
        log.info(
            f"Before fine-tuning: accuracy {before.accuracy:.1%}, macro recall {before.macro_recall:.1%}."
        )
    checkpoint = _checkpoint(out, trainee, rows, held_out)
    history = fit(
        trainee.model,
        rows,
        trainee.schedule,
        judge_on(held_out),
        groups=trainee.groups,
        checkpoint=checkpoint,
    )
    temperature = fit_temperature(predict(trainee.model, held_out.encoded), held_out)
    bundle = Bundle.write(
        out,
        architecture=trainee.architecture,
        language=trainee.language,
        labels=trainee.labels,
        preparation=trainee.preparation,
        graph=trainee.export(trainee.model, held_out.encoded, temperature),
        card="",
    )
    result = evaluate_answers(validation, trainee.labels, LocalClassifier(bundle).classify(passages))
    card = model_card(trainee, f"{origin} {source}", training, history, result)
    (out / CARD_FILE).write_text(card, encoding="utf-8")
    for leftover in out.glob(f"{CHECKPOINT_PREFIX}*"):
        leftover.unlink()
    return result


def labelled(
    encoded: Encoded, examples: Sequence[Example], labels: Sequence[Label], balance: bool = False
) -> TrainingSet:
    """With `balance`, each label's rows weigh the same in sum."""
    if unknown := {example.label for example in examples}.difference(labels):
        raise BrandpulseError(
            f"The model answers only {' and '.join(labels)}, and the rows hold {unknown.pop()} too. "
            "Start from a model with three classes, or train a new one with --arch."
        )
    targets = np.array([labels.index(example.label) for example in examples])
    weights = 1 / np.bincount(targets)[targets]
    return TrainingSet(encoded, targets, weights / weights.mean() if balance else None)


def labels_of(examples: Sequence[Example]) -> tuple[Label, ...]:
    return tuple(sorted({example.label for example in examples}, key=LABELS.index))


def judge_on(rows: TrainingSet) -> Judge:
    """The geometric mean of the calibrated probability that a model gives to the right label."""
    return lambda model: float(np.exp(-calibrated_loss(predict(model, rows.encoded), rows)))


def evaluate_answers(
    examples: Sequence[Example], labels: Sequence[Label], answers: NDArray[np.floating]
) -> Evaluation:
    """`answers` has a column of probabilities for each of `labels`."""
    probabilities = np.zeros((len(examples), len(LABELS)))
    probabilities[:, [LABELS.index(label) for label in labels]] = answers
    return evaluate([example.label for example in examples], probabilities)


def _begin(
    training: Sequence[Example], language: str, options: TrainingOptions
) -> tuple[Trainee, Encoded, str]:
    """The model before training, the training rows as it reads them, and a sentence on its origin."""
    passages = [example.passage for example in training]
    labels = labels_of(training)
    if paper := options.architecture:
        texts = list(map(paper.words, passages))
        vectors = read_vectors(options.vectors, set(chain.from_iterable(texts))) if options.vectors else {}
        preparation, network = paper.start(texts, len(labels), vectors)
        trainee = paper.trainee(language, labels, preparation, network, len(texts))
        first = f"the word vectors of {options.vectors.name}" if options.vectors else "random weights"
        return trainee, preparation.encode_words(texts), f"It started from {first}."
    bundle = _starting_bundle(options.start, language)
    if paper := PAPER_MODELS.get(bundle.manifest.architecture):
        trainee = paper.trainee_from(bundle, len(training))
    else:
        # It brings in transformers, which takes seconds.
        from brandpulse.training.fine_tuning import trainee_from

        trainee = trainee_from(bundle, len(training))
    for label in set(trainee.labels).difference(labels):
        log.warning(f"No row is labelled {label}, so the model will learn not to answer {label}.")
    origin = f"It was fine-tuned from `{Path(options.start).name}`, whose terms apply to it too."
    return trainee, trainee.preparation.encode(passages), origin


def _rescheduled(trainee: Trainee, options: TrainingOptions) -> Trainee:
    usual = trainee.schedule
    schedule = replace(
        usual,
        seed=options.seed,
        adversarial_push=options.adversarial_push,
        epochs=options.epochs or usual.epochs,
        batch_size=options.batch_size or usual.batch_size,
        learning_rate=options.learning_rate or usual.learning_rate,
    )
    # A group with a rate of its own keeps its ratio to the others.
    change = schedule.learning_rate / usual.learning_rate
    groups = [group | {"lr": group.get("lr", usual.learning_rate) * change} for group in trainee.groups or ()]
    return replace(trainee, schedule=schedule, groups=groups or None)


def _starting_bundle(model: str, language: str) -> Bundle:
    bundles = own_bundles(model)
    if bundle := bundles.get(language) or bundles.get(MULTILINGUAL):
        return bundle
    raise BrandpulseError(
        f"The rows are in {language!r}, and {model} has a model only for {', '.join(map(repr, bundles))}. "
        "Train a new one with --arch, or if the language is wrong, name it with --language."
    )


def check_folder(out: Path) -> None:
    """Before training, so that no work is lost to a folder that cannot take the bundle."""
    out.mkdir(parents=True, exist_ok=True)
    names = [path.name for path in out.iterdir()]
    ours = any(name == MANIFEST_FILE or name.startswith(CHECKPOINT_PREFIX) for name in names)
    if not ours and any(not name.startswith(".") for name in names):
        raise BrandpulseError(
            f"{out} holds other files. Give --out a new or empty folder, or a bundle to replace."
        )
    tempfile.TemporaryFile(dir=out).close()


def _checkpoint(out: Path, trainee: Trainee, *sets: TrainingSet) -> Path:
    """Named after all that decides a run, so that only the same run is resumed."""
    digest = xxhash.xxh3_64(repr(trainee.schedule).encode())
    for weights in trainee.model.parameters():
        digest.update(weights.detach().cpu().numpy().tobytes())
    for rows in sets:
        for array in (*rows.encoded, rows.targets, rows.weights):
            digest.update(b"" if array is None else array.tobytes())
    path = out / f"{CHECKPOINT_PREFIX}{digest.hexdigest()}.pt"
    if not path.exists() and any(out.glob(f"{CHECKPOINT_PREFIX}*.pt")):
        log.warning("Starting afresh: the interrupted run in this folder had other rows or options.")
    return path
