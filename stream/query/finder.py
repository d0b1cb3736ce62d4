"""Finds every term of every brand in a batch of texts, in one pass."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Generic, TypeVar

import numpy as np
from ahocorasick_rs import BytesAhoCorasick
from numpy.typing import NDArray

from brandpulse.stream.query.hashtags import HASHTAG, HashtagReader
from brandpulse.stream.query.letters import ENDS, code_points, skeleton
from brandpulse.stream.query.terms import ADDRESSES, SIGNS, Term

Meaning = TypeVar("Meaning")

# No phrase may have this between its words, so none runs from one text into the next.
_BETWEEN_TEXTS = "\0"
_WORD_END = re.compile(b"[%c-\xff]" % ENDS)
_SPELLINGS_REMEMBERED = 1 << 15


class Finder(Generic[Meaning]):
    """`interpret` says what a term means when written so. Its answer is remembered for each spelling."""

    def __init__(self, terms: Sequence[Term], interpret: Callable[[Term, str], Meaning]) -> None:
        self._interpret = interpret
        patterns = [(letters, term) for term in terms for letters in _patterns(term)]
        self._automaton = BytesAhoCorasick([letters for letters, _ in patterns])
        self._terms = [term for _, term in patterns]
        self._is_prefix = np.array([term.is_prefix for term in self._terms], bool)
        self._tail_lengths = np.array([len(term.tail) for term in self._terms], np.intp)
        self._hashtags = HashtagReader(terms)
        self._meaning = lru_cache(_SPELLINGS_REMEMBERED)(self._read_words)
        self._meanings_in_hashtag = lru_cache(_SPELLINGS_REMEMBERED)(self._read_hashtag)

    def find(self, texts: Sequence[str]) -> Iterator[tuple[int, int, int, Meaning | None]]:
        """Each hit's text, start, end and meaning, in no set order. A false alarm has no meaning."""
        joined = _BETWEEN_TEXTS.join(["", *texts, ""])
        lengths = np.fromiter(map(len, texts), np.intp, len(texts)) + 1
        offsets = np.cumsum(lengths) - lengths + 1
        points = code_points(joined).copy()
        for address in ADDRESSES:
            for found in address.finditer(joined):
                points[found.start() : found.end()] = 0

        patterns, starts, ends = self._candidates(points)
        written = [joined[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        meanings = list(map(self._meaning, patterns.tolist(), written))
        if parts := list(self._hashtag_parts(joined, points)):
            part_starts, part_ends, part_meanings = zip(*parts, strict=True)
            starts, ends = np.append(starts, part_starts), np.append(ends, part_ends)
            meanings += part_meanings

        indexes = offsets.searchsorted(starts, "right") - 1
        origins = offsets.take(indexes)
        return zip(
            indexes.tolist(), (starts - origins).tolist(), (ends - origins).tolist(), meanings, strict=True
        )

    def _candidates(self, points: NDArray[np.uint32]) -> tuple[NDArray[np.intp], ...]:
        letters, firsts, lasts = skeleton(points)
        hits = self._automaton.find_matches_as_indexes(letters, overlapping=True)
        patterns, starts, ends = np.fromiter(chain.from_iterable(hits), np.intp).reshape(-1, 3).T
        for hit in np.flatnonzero(self._is_prefix.take(patterns)).tolist():
            word_end = _WORD_END.search(letters, ends[hit] - 1)
            assert word_end
            ends[hit] = word_end.end()
        starts = firsts.take(starts)
        before = points.take(starts - 1)
        for sign in SIGNS:
            starts -= before == ord(sign)
        return patterns, starts, lasts.take(ends - 1) + 1 + self._tail_lengths.take(patterns)

    def _hashtag_parts(self, joined: str, points: NDArray[np.uint32]) -> Iterator[tuple[int, int, Meaning]]:
        for hashtag in HASHTAG.finditer(joined):
            for start, end, meaning in self._meanings_in_hashtag(hashtag[0]):
                if points[hashtag.start()]:
                    yield hashtag.start() + start, hashtag.start() + end, meaning

    def _read_words(self, pattern: int, written: str) -> Meaning | None:
        term = self._terms[pattern]
        return self._interpret(term, written) if term.accepts(written) else None

    def _read_hashtag(self, hashtag: str) -> list[tuple[int, int, Meaning]]:
        parts = self._hashtags.read(hashtag)
        return [(start, end, self._interpret(term, hashtag[start:end])) for term, start, end in parts]


def _patterns(term: Term) -> set[bytes]:
    patterns = {
        skeleton(code_points(layout + " ")).letters for form in term.forms for layout in form.layouts()
    }
    if term.is_prefix:
        patterns |= {letters[:-1] + bytes([letters[-1] & ~ENDS]) for letters in patterns}
    return patterns
