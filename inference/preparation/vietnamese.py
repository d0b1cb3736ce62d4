"""Vietnamese as the self-attention paper prepares it: underthesea's words, and their clauses' structure."""

import logging
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Self

import msgspec

from brandpulse.inference.preparation import vocabulary
from brandpulse.inference.preparation.base import Encoded
from brandpulse.inference.preparation.text import readable_text
from brandpulse.inference.preparation.vietnamese_grammar import Structure, structures
from brandpulse.inference.preparation.vocabulary import UNKNOWN, Words
from brandpulse.inference.sentiment import Passage

FILE = "vietnamese.json"
MAX_CHARACTERS = 1200
MAX_WORDS = 128
MOST_TERMS = 50_000
PIECES = 5  # channels that hold term numbers. Those of a `Structure` follow.

# underthesea would take emoticons apart and join emoji together, so it is not shown them.
_SYMBOL = re.compile(r"([:=;]-?[()]+|[:=][dpv3]\b|<3|\^\^|[\u2600-\u27bf\u2b50\U0001f300-\U0001faff])\ufe0f?")
_STRETCH = re.compile(r"([^\W\d]|[()!?])\1{2,}|([^\W\d]|[()!?])\2+(?!\w)")
_GLUED_PUNCTUATION = re.compile(r"(?<!\d)[.,]+|[.,]+(?!\d)")
_ACCENT = re.compile(r"[\u0300-\u036f]")


@cache
def _underthesea() -> Any:
    # Its optional translator would bring in torch and transformers, where they are installed.
    sys.modules.setdefault("underthesea.pipeline.translate", None)  # type: ignore[arg-type]
    # Importing it adds a handler that would print every library's log lines.
    handlers = list(logging.root.handlers)
    import underthesea

    logging.root.handlers[:] = handlers
    return underthesea


def vietnamese_words(passage: Passage) -> Words:
    """Lower-case words with their tone marks in one place. A word's syllables are joined by spaces."""
    words: Words = []
    for text, placeholder in vocabulary.around_placeholders(readable_text(passage, MAX_CHARACTERS)):
        plain = _STRETCH.sub(lambda run: run[1] or run[2], text.lower())
        for index, part in enumerate(_SYMBOL.split(plain)):
            words += [part] if index % 2 else _segment(part)
        words += placeholder
    return words


def _segment(text: str) -> Words:
    if not text.strip():
        return []
    spaced = _GLUED_PUNCTUATION.sub(r" \g<0> ", text).replace("_", " ")
    # Its tokeniser normalises each syllable, as `text_normalize` does.
    return [word for word in _underthesea().word_tokenize(spaced, use_token_normalize=True) if word.strip()]


@lru_cache(maxsize=1 << 16)
def _part_of_speech(word: str) -> str:
    """Of the word by itself: tagging whole sentences takes five times as long as segmenting them."""
    return str(_underthesea().pos_tag(word)[0][1])


@lru_cache(maxsize=1 << 16)
def _unaccented(word: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFD", word)).replace("đ", "d")


def _pieces(words: Words) -> Iterator[tuple[str, str, str, str, str]]:
    """The terms whose vectors add up to each word's, so that a rare word borrows from others.

    They are the word, its first and last syllables, the word without accents, and its join to the one before.
    """
    before = ""
    for word in words:
        first, last = word.partition(" ")[0], word.rpartition(" ")[2]
        yield word, f"-{first}", f"-{last}", f"~{_unaccented(word)}", f"{before}+{_unaccented(first)}"
        before = _unaccented(last)


class VietnamesePreparation:
    max_length = MAX_WORDS
    channels = PIECES + len(Structure._fields)

    def __init__(self, terms: list[str]) -> None:
        self.terms = terms
        self._numbers = vocabulary.term_numbers(terms)

    @classmethod
    def fit(cls, texts: Sequence[Words], with_vectors: Iterable[str] = ()) -> Self:
        """From the words of the training rows alone, and the words that have a pretrained vector."""
        counts = vocabulary.text_counts(
            (piece for word in _pieces(words) for piece in word) for words in texts
        )
        return cls(
            vocabulary.choose_terms(counts, (word.replace("_", " ") for word in with_vectors), MOST_TERMS)
        )

    def number_of(self, word: str) -> int | None:
        """The term that stands for a word of a vector file, where syllables are joined by underscores."""
        return self._numbers.get(word.replace("_", " "))

    def encode(self, passages: Sequence[Passage]) -> Encoded:
        return self.encode_words(map(vietnamese_words, passages))

    def encode_words(self, texts: Iterable[Words]) -> Encoded:
        return vocabulary.pack(map(self._tokens, texts), self.channels)

    def save(self, folder: Path) -> None:
        (folder / FILE).write_bytes(msgspec.json.encode(self.terms))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(msgspec.json.decode((folder / FILE).read_bytes(), type=list[str]))

    def _tokens(self, words: Words) -> list[list[int]]:
        number = self._numbers.get
        tokens = [
            [*[number(piece, UNKNOWN) for piece in pieces], *structure]
            for pieces, structure in zip(_pieces(words), structures(words, _part_of_speech), strict=True)
        ]
        return [tokens[position] for position in vocabulary.kept_positions(words, MAX_WORDS)]
