"""The folder in which a comparison keeps its tokenised texts and each finished run, so that it can resume."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from brandpulse.inference.preparation.vocabulary import Words
from brandpulse.inference.sentiment import Example
from brandpulse.training.reproduction.corpora import Corpus


class Text(msgspec.Struct, gc=False):
    example: Example
    words: Words


class Tokenised(msgspec.Struct):
    training: list[Text]
    validation: list[Text]
    folds: list[list[Text]]


class Split(NamedTuple):
    training: list[Text]
    validation: list[Text]
    test: list[Text]


class Result(msgspec.Struct):
    """One run's figures on its test rows, as fractions."""

    accuracy: float
    macro_f1: float
    majority: float  # by the corpus's measure, of always answering the commonest training label
    training_rows: int
    seconds: float  # of CPU time
    blocks: list[float] = []  # by the corpus's measure, on disjoint parts of the test rows


class Workspace(NamedTuple):
    folder: Path

    @property
    def vietnamese_vectors(self) -> Path:
        return self.folder / "texts" / "vietnamese.vec"

    def texts_path(self, corpus: Corpus) -> Path:
        return self.folder / "texts" / f"{_slug(corpus.name)}.msgpack"

    def split(self, corpus: Corpus, run: int) -> Split:
        texts = _read_texts(self.texts_path(corpus))
        tested = run % len(texts.folds)
        others = [text for number, fold in enumerate(texts.folds) if number != tested for text in fold]
        return Split(texts.training + others, texts.validation, texts.folds[tested])

    def result_path(self, name: str, run: int) -> Path:
        return self.folder / "results" / f"{_slug(name)}.{run}.json"

    def results(self, name: str, runs: int) -> dict[int, Result]:
        paths = {run: self.result_path(name, run) for run in range(runs)}
        return {
            run: msgspec.json.decode(path.read_bytes(), type=Result)
            for run, path in paths.items()
            if path.exists()
        }


def baseline_name(corpus: Corpus) -> str:
    return f"tf-idf {corpus.name}"


def write_whole(path: Path, content: bytes) -> None:
    """A run that is cut off leaves no half of a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(content)
    unfinished.replace(path)


def _slug(name: str) -> str:
    return re.sub(r"\W+", "-", name.lower())


@lru_cache(maxsize=1)
def _read_texts(path: Path) -> Tokenised:
    return msgspec.msgpack.decode(path.read_bytes(), type=Tokenised)
