"""What the papers' preparations share: placeholders, and terms numbered by how common they are."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

import numpy as np

from brandpulse.inference.preparation.base import Encoded
from brandpulse.inference.preparation.text import OTHER, TARGET, windows

Words = list[str]

UNKNOWN = 1  # 0 is padding
RESERVED = ("<padding>", "<unknown>")
HANDLE = "<user>"
BRANDS = {TARGET: "<target>", OTHER: "<brand>"}

_MIN_TEXTS = 2
_PLACEHOLDER = re.compile(
    rf"(?P<target>[@#]?{TARGET})|(?P<brand>[@#]?{OTHER})|(?P<url>(?:https?://|www\.)[^\s{TARGET}{OTHER}]+)"
    r"|(?P<email>(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]+)|(?P<user>(?<!\w)@\w+)"
    r"|(?P<phone>(?<![\w.,])(?:\+\d|0)(?:[ .-]?\d){8,12}(?!\d))"
)


def around_placeholders(text: str) -> Iterable[tuple[str, Words]]:
    """Each stretch of ordinary text, with the placeholder for the brand, link or address that ends it."""
    position = 0
    for match in _PLACEHOLDER.finditer(text):
        yield text[position : match.start()], [f"<{match.lastgroup}>"]
        position = match.end()
    yield text[position:], []


def kept_positions(words: Words, limit: int) -> Sequence[int]:
    """At most `limit` positions, around the target or else the other brands."""
    if len(words) <= limit:
        return range(len(words))
    mark = BRANDS[TARGET] if BRANDS[TARGET] in words else BRANDS[OTHER]
    marks = [position for position, word in enumerate(words) if word == mark]
    return [
        position for kept in windows(len(words), marks, limit) for position in range(kept.start, kept.stop)
    ]


def text_counts(texts: Iterable[Iterable[str]]) -> Counter[str]:
    """The number of texts that hold each term."""
    return Counter(chain.from_iterable(map(dict.fromkeys, texts)))


def choose_terms(counts: Counter[str], with_vectors: Iterable[str], most: int) -> list[str]:
    """The terms that recur and those with a word vector, by turns, so that the commonest of each are kept."""
    recurring = (term for term, count in counts.most_common() if count >= _MIN_TEXTS)
    by_turns = chain.from_iterable(zip_longest(recurring, with_vectors, fillvalue=RESERVED[UNKNOWN]))
    return list(dict.fromkeys(chain(RESERVED, by_turns)))[:most]


def term_numbers(terms: Sequence[str]) -> dict[str, int]:
    numbers = {term: number for number, term in enumerate(terms)}
    # A model trained with no brands marked reads them as it reads any other name.
    return (
        dict.fromkeys(BRANDS.values(), numbers.get(HANDLE, UNKNOWN))
        | numbers
        | dict.fromkeys(RESERVED, UNKNOWN)
    )


def pack(passages: Iterable[Sequence[Sequence[int]]], channels: int) -> Encoded:
    """From each passage's tokens. One with none gets a single unknown word."""
    blank = [[UNKNOWN] + [0] * (channels - 1)]
    values: list[int] = []
    lengths = []
    for tokens in passages:
        values += chain.from_iterable(tokens or blank)
        lengths.append(len(tokens or blank))
    return Encoded(np.array(values, np.int32).reshape(-1, channels), np.array(lengths, np.int32))
