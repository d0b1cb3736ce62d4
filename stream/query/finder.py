"""Finds every term of every brand in a batch of texts, in one pass."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Generic, TypeVar

import numpy as np
from ahocorasick_rs import AhoCorasick, BytesAhoCorasick
from numpy.typing import NDArray

from brandpulse.stream.query.letters import ENDS, bare, bare_letters, code_points, is_mark, skeleton
from brandpulse.stream.query.terms import SIGNS, Term

Meaning = TypeVar("Meaning")

# No phrase may have this between its words, so none runs from one text into the next.
_BETWEEN_TEXTS = "\0"
# Each starts with a literal, which the engine finds far faster than a choice of them.
_ADDRESSES = (
    re.compile(r"://[^\s\0]+"),
    re.compile(r"@(?<=[A-Za-z0-9]@)[a-z0-9-]+(?:\.[a-z]{2,})+"),
)
_HASHTAG = re.compile(r"#[\w\u0300-\u036f]{2,140}")
# On a hashtag's shape, where m is an accent: Acme, the BMW of BMWFail, or 2026.
_PART = re.compile("(?:Am*)?a[am]*|(?:Am*+(?!a))+|9[9m]*")
_WORD_END = re.compile(b"[%c-\xff]" % ENDS)
_REMEMBERED = 1 << 15


class Finder(Generic[Meaning]):
    """`interpret` says what a term means when written so. It is called once for each spelling met."""

    def __init__(self, terms: Iterable[Term], interpret: Callable[[Term, str], Meaning]) -> None:
        self._interpret = interpret
        patterns: dict[tuple[bytes, bool], list[Term]] = defaultdict(list)
        parts: dict[str, list[Term]] = defaultdict(list)
        for term in terms:
            for letters in _patterns(term):
                patterns[letters, term.is_prefix].append(term)
            if not (term.sign or term.tail):
                parts[term.letters.replace("_", "") or "_"].append(term)
        self._words = BytesAhoCorasick([letters for letters, _ in patterns])
        self._is_prefix = np.array([is_prefix for _, is_prefix in patterns], bool)
        self._word_terms = list(patterns.values())
        self._parts = AhoCorasick(list(parts))
        self._part_terms = list(parts.values())
        self._in_words = lru_cache(_REMEMBERED)(self._read_words)
        self._in_hashtag = lru_cache(_REMEMBERED)(self._read_hashtag)

    def find(self, texts: Sequence[str]) -> Iterator[tuple[int, int, int, Meaning]]:
        """The text's index, the start and end in it and the meaning of each hit, in no set order."""
        joined = _BETWEEN_TEXTS.join(["", *texts, ""])
        lengths = np.fromiter(map(len, texts), np.intp, len(texts)) + 1
        offsets = np.cumsum(lengths) - lengths + 1
        points = code_points(joined).copy()
        for address in _ADDRESSES:
            for found in address.finditer(joined):
                points[found.start() : found.end()] = 0

        patterns, starts, ends = self._candidates(points)
        indexes = offsets.searchsorted(starts, "right") - 1
        columns = (column.tolist() for column in (patterns, starts, ends, indexes, offsets.take(indexes)))
        in_words = self._in_words
        for pattern, start, end, index, offset in zip(*columns, strict=True):
            for tail, meaning in in_words(pattern, joined[start:end]):
                if not tail or joined.startswith(tail, end):
                    yield index, start - offset, end + len(tail) - offset, meaning

        for hashtag in _HASHTAG.finditer(joined):
            if (hits := self._in_hashtag(hashtag[0])) and points[hashtag.start()]:
                index = int(offsets.searchsorted(hashtag.start(), "right")) - 1
                offset = hashtag.start() - int(offsets[index])
                for start, end, meaning in hits:
                    yield index, offset + start, offset + end, meaning

    def _candidates(self, points: NDArray[np.uint32]) -> tuple[NDArray[np.intp], ...]:
        letters, firsts, lasts = skeleton(points)
        hits = self._words.find_matches_as_indexes(letters, overlapping=True)
        patterns, starts, ends = (
            np.fromiter(chain.from_iterable(hits), np.intp, 3 * len(hits)).reshape(-1, 3).T
        )
        for hit in np.flatnonzero(self._is_prefix.take(patterns)).tolist():
            word_end = _WORD_END.search(letters, ends[hit] - 1)
            assert word_end
            ends[hit] = word_end.end()
        starts = firsts.take(starts)
        before = points.take(starts - 1)
        for sign in SIGNS:
            starts -= before == ord(sign)
        return patterns, starts, lasts.take(ends - 1) + 1

    def _read_words(self, pattern: int, written: str) -> list[tuple[str, Meaning]]:
        terms = self._word_terms[pattern]
        return [(term.tail, self._interpret(term, written)) for term in terms if term.accepts(written)]

    def _read_hashtag(self, hashtag: str) -> list[tuple[int, int, Meaning]]:
        """The terms that are a part of a longer hashtag, such as Acme in #AcmeSucks."""
        letters = hashtag[1:].lower() if hashtag.isascii() else bare_letters(hashtag)
        candidates = self._parts.find_matches_as_indexes(letters.replace("_", ""), overlapping=True)
        if not candidates:
            return []
        starts, ends = _part_edges(hashtag)
        hits = []
        for pattern, first, last in candidates:
            for term in self._part_terms[pattern]:
                stop = min(edge for edge in ends if edge >= last) if term.is_prefix else last
                if first in starts and stop in ends:
                    start, end = starts[first], ends[stop]
                    if end - start < len(hashtag) and term.accepts("#" + hashtag[max(start, 1) : end]):
                        hits.append((start, end, self._interpret(term, hashtag[start:end])))
        return hits


def _part_edges(hashtag: str) -> tuple[dict[int, int], dict[int, int]]:
    """Where its parts start and end, from a count of letters to an offset. The first part takes the #."""
    shape = "".join(map(_shape, hashtag))
    starts, ends, count = {}, {}, 0
    for part in _PART.finditer(shape):
        starts[count] = 0 if part.start() == 1 else part.start()
        count += len(part[0]) - part[0].count("m")
        ends[count] = part.end()
    return starts, ends


def _shape(character: str) -> str:
    if bare(character) in ("", "_"):
        return "m" if is_mark(character) else " "
    return "9" if character.isdigit() else "A" if character.isupper() else "a"


def _patterns(term: Term) -> set[bytes]:
    patterns = {skeleton(code_points(layout + " ")).letters for layout in term.layouts()}
    if term.is_prefix:
        patterns |= {letters[:-1] + bytes([letters[-1] & ~ENDS]) for letters in patterns}
    return patterns
