"""The data sets of the comparison, and the part that each of their texts plays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from brandpulse.inference.sentiment import Example
from brandpulse.training.data_folder import Row, read_rows, whole_text_examples
from brandpulse.training.splitting import deal, distinct, split, without_texts

SEED = 0
VALIDATION_PARTS = 10
# The fewest with which a two-sided Wilcoxon test can come under 0.05
MIN_RUNS = 6
# Of the 1,048,576 rows of Sentiment140 that the ACL-SA paper used
SKEWED_POSITIVES_PER_NEGATIVE = 248_576 / 800_000


class Parts(NamedTuple):
    """No text is in two parts. A run tests on one fold, and trains on the others too."""

    training: list[Example]  # in every run
    validation: list[Example]  # never trained or tested on, so that any choice may be made on it
    folds: list[list[Example]]


class Source(NamedTuple):
    held_out: list[Example]  # what may be tested on
    training: Sequence[Example] = ()  # what may not


@dataclass(frozen=True)
class Corpus:
    name: str
    read: Callable[[Path], Source]
    language: Literal["en", "ar", "vi"] = "en"
    measure: Literal["accuracy", "macro_f1"] = "accuracy"
    folds: int = MIN_RUNS  # 1 for a set with a test split of its own, whose runs differ by their seeds

    def parts(self, folder: Path) -> Parts:
        source = self.read(folder)
        held_out = distinct(source.held_out)
        training = without_texts(distinct(source.training), (example.passage.text for example in held_out))
        if self.folds == 1:
            training, validation = split(training, VALIDATION_PARTS, SEED)
        else:
            held_out, validation = split(held_out, VALIDATION_PARTS, SEED)
        return Parts(training, validation, deal(held_out, self.folds, SEED))


def _polar(rows: list[Row]) -> list[Example]:
    return [example for example in whole_text_examples(rows) if example.label != "neutral"]


def _thinned(examples: list[Example], label: str, per_other: float) -> list[Example]:
    """With a random choice of one label's rows, `per_other` of them for each row of the other label."""
    others = [example for example in examples if example.label != label]
    many = [example for example in examples if example.label == label]
    kept = np.random.default_rng(SEED).permutation(len(many))[: round(len(others) * per_other)]
    return others + [many[index] for index in kept]


def _airline(folder: Path) -> Source:
    return Source(_polar(read_rows(folder, "en/airline", "all")))


def _sentiment140(folder: Path, positives_per_negative: float) -> Source:
    """Most rows are slices by time or by alphabet. Only the random ones stand for the whole set."""
    rows = read_rows(folder, "en/sentiment140", "train")
    sampled = _polar([row for row in rows if row.sampling == "random"])
    sliced = _polar([row for row in rows if row.sampling != "random"])
    thin = partial(_thinned, label="positive", per_other=positives_per_negative)
    return Source(thin(sampled), thin(sliced))


def _sentiment140_skewed(folder: Path) -> Source:
    """Only the random rows, to save time."""
    return Source(_sentiment140(folder, SKEWED_POSITIVES_PER_NEGATIVE).held_out)


def _amazon(folder: Path, name: str) -> Source:
    return Source(_polar(read_rows(folder, f"en/amazon_{name}", "train", "test")))


def _astd(folder: Path) -> Source:
    return Source(_thinned(_polar(read_rows(folder, "ar/astd", "train", "dev", "test")), "negative", 1))


def _aivivn(folder: Path) -> Source:
    return Source(_polar([row for row in read_rows(folder, "vi/aivivn2019", "train") if not row.in_vlsp2016]))


def _official(
    folder: Path,
    name: str,
    splits: Sequence[str] = ("train",),
    choose: Callable[[list[Row]], list[Example]] = whole_text_examples,
) -> Source:
    return Source(choose(read_rows(folder, name, "test")), choose(read_rows(folder, name, *splits)))


AIRLINE = Corpus("Airline", _airline, folds=10)
SENTIMENT140 = Corpus("Sentiment140, balanced", partial(_sentiment140, positives_per_negative=1))
SENTIMENT140_SKEWED = Corpus("Sentiment140, 76% negative", _sentiment140_skewed)
KINDLE = Corpus("Kindle", partial(_amazon, name="kindle"))
APPS = Corpus("Apps", partial(_amazon, name="apps"))
CDS = Corpus("CDs", partial(_amazon, name="cds"))
ELECTRONICS = Corpus("Electronics", partial(_amazon, name="electronics"))
ASTD = Corpus("ASTD", _astd, "ar")
AIVIVN = Corpus("AIVIVN", _aivivn, "vi")
VS2017_POLAR = Corpus(
    "vs-2017, two classes", partial(_official, name="vi/vs-2017", choose=_polar), "vi", folds=1
)
VLSP = Corpus("VLSP 2016", partial(_official, name="vi/vlsp2016"), "vi", "macro_f1", folds=1)
VSFC = Corpus("UIT-VSFC", partial(_official, name="vi/uit-vsfc", splits=("train", "dev")), "vi", folds=1)
