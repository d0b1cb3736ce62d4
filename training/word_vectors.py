"""Pretrained word vectors, in the text format of GloVe and fastText."""

import gzip
from collections.abc import Container
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from brandpulse.inference.errors import BrandpulseError

WordVectors = dict[str, NDArray[np.float32]]
"""In the file's order, which is from the commonest word to the rarest."""

# So many of a file's first words are kept although training never saw them, since later posts will hold them.
COMMON_WORDS = 30_000


def read_vectors(path: Path, wanted: Container[str] | None = None) -> WordVectors:
    """The vectors of the file's commonest words and of the `wanted` ones, or else all of them."""
    vectors: WordVectors = {}
    width = number = 0
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if not width and line.strip().count(" ") > 1:  # fastText's first line holds two sizes
                    width = line.strip().count(" ")
                kept = wanted is None or number <= COMMON_WORDS or line.partition(" ")[0] in wanted
                if width and kept and line.strip():
                    word, *values = line.rstrip().rsplit(" ", width)
                    vectors.setdefault(word.lower(), _vector(values, width))
    except (OSError, EOFError) as error:
        raise BrandpulseError(f"Cannot read the word vectors in {path}: {error}") from error
    except ValueError as error:
        raise _not_vectors(path, f"near line {max(number, 1)}, {error}") from error
    if not vectors:
        raise _not_vectors(path, "it holds none")
    return vectors


def vector_file(vectors: WordVectors) -> bytes:
    """The content of a file that `read_vectors` reads."""
    lines = (" ".join([word, *map("{:.3f}".format, vector.tolist())]) for word, vector in vectors.items())
    return "\n".join(lines).encode()


def _vector(values: list[str], width: int) -> NDArray[np.float32]:
    vector = np.array(values, np.float32)
    if len(vector) != width or not np.isfinite(vector).all():
        raise ValueError(f"{width} finite numbers were expected")
    return vector


def _not_vectors(path: Path, cause: str) -> BrandpulseError:
    return BrandpulseError(
        f"{path} is not a file of word vectors: {cause}. Give a text file, plain or .gz, with a word and its "
        "numbers on each line, such as glove.6B.100d.txt from GloVe's zip."
    )
