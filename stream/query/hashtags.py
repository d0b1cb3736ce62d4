"""Terms that are a part of a longer hashtag, such as Acme in #AcmeSucks or #love_acme."""

import re
from collections.abc import Iterator, Sequence

from ahocorasick_rs import AhoCorasick

from brandpulse.stream.query.letters import bare, bare_letters, is_mark
from brandpulse.stream.query.terms import Term

HASHTAG = re.compile(r"#[\w\u0300-\u036f]{2,280}")
# On a hashtag's shape, where m is an accent: Acme, the BMW of BMWFail, or 2026.
_PART = re.compile("(?:Am*)?a[am]*|(?:Am*+(?!a))+|9[9m]*")


class HashtagReader:
    def __init__(self, terms: Sequence[Term]) -> None:
        plain = [term for term in terms if not (term.sign or term.tail) and term.letters.strip("_")]
        self._terms = [term for term in plain for _ in term.forms]
        self._automaton = AhoCorasick(
            [form.letters.replace("_", "") for term in plain for form in term.forms]
        )

    def read(self, hashtag: str) -> Iterator[tuple[Term, int, int]]:
        letters = hashtag[1:].lower() if hashtag.isascii() else bare_letters(hashtag)
        candidates = self._automaton.find_matches_as_indexes(letters.replace("_", ""), overlapping=True)
        if not candidates:
            return
        starts, ends = _part_edges(hashtag)
        for pattern, first, last in candidates:
            term = self._terms[pattern]
            stop = min(edge for edge in ends if edge >= last) if term.is_prefix else last
            if first in starts and stop in ends:
                start, end = starts[first], ends[stop]
                if end - start < len(hashtag) and term.accepts("#" + hashtag[max(start, 1) : end]):
                    yield term, start, end


def _part_edges(hashtag: str) -> tuple[dict[int, int], dict[int, int]]:
    """Where its parts start and end, from a count of letters to an offset. The first part takes the #."""
    starts, ends, count = {}, {}, 0
    for part in _PART.finditer("".join(map(_shape, hashtag))):
        starts[count] = 0 if part.start() == 1 else part.start()
        count += len(part[0]) - part[0].count("m")
        ends[count] = part.end()
    return starts, ends


def _shape(character: str) -> str:
    if bare(character) in ("", "_"):
        return "m" if is_mark(character) else " "
    return "9" if character.isdigit() else "A" if character.isupper() else "a"
