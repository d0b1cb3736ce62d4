import gzip

import numpy as np
import pytest

from brandpulse.inference.errors import BrandpulseError
from brandpulse.training import word_vectors
from brandpulse.training.word_vectors import read_vectors, vector_file

GLOVE = b"good 1 2 3\nbad -1 0.5 3\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE),
        ("glove.txt.gz", gzip.compress(GLOVE)),
        ("fasttext.vec", b"2 3\n" + GLOVE.replace(b"\n", b" \n")),
        ("windows.txt", b"\xef\xbb\xbf" + GLOVE.replace(b"\n", b"\r\n") + b"\r\n"),
        ("cased.txt", GLOVE + b"Good 9 9 9\n"),
        ("ours.txt", vector_file({"good": np.float32([1, 2, 3]), "bad": np.float32([-1, 0.5, 3])})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_usual_files_read_alike(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    read = {word: vector.tolist() for word, vector in read_vectors(tmp_path / name).items()}
    assert read == {"good": [1, 2, 3], "bad": [-1, 0.5, 3]}


def test_past_the_common_words_only_wanted_ones_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(word_vectors, "COMMON_WORDS", 1)
    (tmp_path / "glove.txt").write_bytes(GLOVE + b"rare 0 0 1\n")
    assert list(read_vectors(tmp_path / "glove.txt", {"rare"})) == ["good", "rare"]


@pytest.mark.parametrize(
    "content", [b"", b"PK\x03\x04\xff\xfe", GLOVE + b"short 1\n", GLOVE + b"odd 1 nan 2\n"]
)
def test_another_kind_of_file_is_refused(tmp_path, content):
    (tmp_path / "glove.txt").write_bytes(content)
    with pytest.raises(BrandpulseError, match="is not a file of word vectors"):
        read_vectors(tmp_path / "glove.txt")
