"""Rebuilds the bundled DNN-MHAT: `python -m brandpulse.training.bundled_dnn_mhat DATA_FOLDER OUT`.

It is `brandpulse train` twice: first on everything, to learn the words, then on the tweets alone.
"""

import logging
import tempfile
from dataclasses import replace
from operator import itemgetter
from pathlib import Path

import typer
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from brandpulse.inference.preparation.english import EnglishOptions
from brandpulse.inference.sentiment import Example
from brandpulse.training.data_folder import read_rows, whole_text_examples
from brandpulse.training.paper_models import DNN_MHAT
from brandpulse.training.selection import Rows
from brandpulse.training.splitting import distinct, without_texts
from brandpulse.training.train import TrainingOptions, train_bundle
from brandpulse.training.word_vectors import WordVectors, vector_file

TWEETS = {"semeval_a": "train"}
EVERYTHING = TWEETS | {"vader_tweets": "all", "goemotions": "train", "newsmtsc": "train"}
MEASURED = [("semeval_a", "dev"), ("semeval_a", "test"), ("airline", "all")]
VECTORS_FROM = "FacebookAI/roberta-base"
WORD_START = "Ġ"
# These keep the bundle under 4 MB.
VECTOR_WIDTH = 64
ENGLISH = EnglishOptions(stems=True, most_terms=22_000)

FIRST_PASS = TrainingOptions(
    replace(DNN_MHAT, english=ENGLISH, vector_spread=0.4),
    balance=True,
    epochs=4,
    batch_size=256,
    learning_rate=3e-3,
    adversarial_push=0.03,
)
SECOND_PASS = replace(FIRST_PASS, architecture=None, epochs=2)

SOURCE = """\
`python -m brandpulse.training.bundled_dnn_mhat` makes that model from all the sets below, then this one \
from SemEval's alone. The word vectors start as the leading components of RoBERTa-base's (Liu et al. 2019, \
MIT). Each label weighs the same, and SemEval's development set is the validation set.

| Set | Labelled by | Terms |
| --- | --- | --- |
| SemEval-2017 4A, training set | Crowd workers; Rosenthal, Farra and Nakov 2017 | Not to be passed on |
| VADER's tweets | 20 raters; Hutto and Gilbert 2014 | MIT |
| GoEmotions, training set | Raters; Demszky et al. 2020 | Apache-2.0 |
| NewsMTSC, training set | Crowd workers; Hamborg and Donnay 2021 | MIT |

It judges a text as a whole, so two brands in one short post get much the same label."""


def pretrained_vectors() -> WordVectors:
    """Of the words that are one token, from the commonest to the rarest."""
    from transformers import AutoModel, AutoTokenizer  # slow to import

    tokens = AutoTokenizer.from_pretrained(VECTORS_FROM).get_vocab()
    table = AutoModel.from_pretrained(VECTORS_FROM).get_input_embeddings().weight.detach().numpy()
    words = {
        token[1:]: number
        for token, number in sorted(tokens.items(), key=itemgetter(1))
        if token[0] == WORD_START and token[1:].isascii() and token[1:].isalpha()
    }
    components = PCA(VECTOR_WIDTH, random_state=0).fit_transform(normalize(table[list(words.values())]))
    return dict(zip(words, components, strict=True))


def rows_of(data_folder: Path, sets: dict[str, str]) -> Rows:
    def read(name: str, part: str) -> list[Example]:
        return whole_text_examples(read_rows(data_folder, f"en/{name}", part))

    measured = (example.passage.text for name, part in MEASURED for example in read(name, part))
    examples = distinct(example for name, part in sets.items() for example in read(name, part))
    return Rows("en", without_texts(examples, measured), read("semeval_a", "dev"))


def main(data_folder: Path, out: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        vectors, first = Path(scratch, "vectors.txt"), Path(scratch, "first-pass")
        vectors.write_bytes(vector_file(pretrained_vectors()))
        train_bundle(rows_of(data_folder, EVERYTHING), SOURCE, first, replace(FIRST_PASS, vectors=vectors))
        train_bundle(rows_of(data_folder, TWEETS), SOURCE, out, replace(SECOND_PASS, start=str(first)))


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s", level=logging.INFO)
    typer.run(main)
