"""Rebuilds the bundled DNN-MHAT: `python -m brandpulse.training.bundled_dnn_mhat DATA_FOLDER OUT`.

It is `brandpulse train` twice: first on everything, to learn the words, then on the three-class sets alone.
"""

import logging
import tempfile
from dataclasses import replace
from pathlib import Path

import typer

from brandpulse.inference.preparation.english import EnglishOptions
from brandpulse.inference.sentiment import Example
from brandpulse.training.data_folder import read_rows, whole_text_examples
from brandpulse.training.paper_models import DNN_MHAT
from brandpulse.training.selection import Rows
from brandpulse.training.splitting import distinct, without_texts
from brandpulse.training.train import TrainingOptions, train_bundle

THREE_CLASS = {"semeval_a": "train", "vader_tweets": "all", "goemotions": "train"}
TWO_CLASS = {"sentiment140": "train", "sts_gold": "all", "google_play_reviews": "all"}
MEASURED = [("semeval_a", "dev"), ("semeval_a", "test"), ("airline", "all")]
# This keeps the bundle under 4 MB.
SMALL_DNN_MHAT = replace(DNN_MHAT, english=EnglishOptions(most_terms=13_500))

SOURCE = """\
`python -m brandpulse.training.bundled_dnn_mhat` trains it from random weights on all the sets below, then on \
the first three. Each label weighs the same, and SemEval's development set is the validation set.

| Set | Labelled by | Terms |
| --- | --- | --- |
| SemEval-2017 task 4A, training tweets | Crowd workers; Rosenthal, Farra and Nakov 2017 | The data may not be passed on |
| VADER's tweets | 20 raters; Hutto and Gilbert 2014 | MIT |
| GoEmotions, training set | Raters; Demszky et al. 2020 | Apache-2.0 |
| Part of Sentiment140 | Emoticons; Go, Bhayani and Huang 2009 | No licence stated |
| STS-Gold | Saif et al. 2013 | No licence stated |
| Google Play reviews | Stars; collected by GitHub user amitt001 | No licence stated |

It judges a text as a whole, so two brands in one short post get much the same label."""


def main(data_folder: Path, out: Path) -> None:
    measured = [row.text for name, part in MEASURED for row in read_rows(data_folder, f"en/{name}", part)]

    def read(sets: dict[str, str]) -> list[Example]:
        rows = [row for name, part in sets.items() for row in read_rows(data_folder, f"en/{name}", part)]
        return without_texts(distinct(whole_text_examples(rows)), measured)

    validation = whole_text_examples(read_rows(data_folder, "en/semeval_a", "dev"))
    with tempfile.TemporaryDirectory() as scratch:
        first = Path(scratch, "first-pass")
        options = TrainingOptions(SMALL_DNN_MHAT, balance=True, epochs=1, batch_size=256, learning_rate=4e-3)
        train_bundle(Rows("en", read(THREE_CLASS | TWO_CLASS), validation), SOURCE, first, options)
        options = TrainingOptions(start=str(first), balance=True, epochs=2, batch_size=128)
        print(train_bundle(Rows("en", read(THREE_CLASS), validation), SOURCE, out, options))


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s", level=logging.INFO)
    typer.run(main)
