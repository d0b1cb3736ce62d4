"""The structure of Vietnamese declarative clauses: affirmative or negated, and the kind of predicate.

A clause is a subject and a predicate, which is "là" with a noun, an adjective or a verb. A negator stands
before the predicate, and reaches to the end of the clause.
"""

from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple


class Predicate(IntEnum):
    NONE = 0
    NOUN = 1
    ADJECTIVE = 2
    VERB = 3


class Scope(IntEnum):
    OUTSIDE = 0
    NEGATOR = 1
    INSIDE = 2


class Structure(NamedTuple):
    """Of one word: the kind of its clause, and its place towards the clause's negation."""

    negated: bool
    predicate: Predicate
    scope: Scope


_CLAUSE_OPENERS = {"nhưng", "nhung", "nhưng mà", "mà", "tuy nhiên", "tuy", "và", "nên", "vì", "cho nên"}
_CLAUSE_CLOSERS = {".", ",", ";", ":", "!", "?", "..", "..."}
# With the spellings of chat and of typing without accents
_NEGATORS = {"không", "chẳng", "chưa", "chả", "đếch", "đéo", "khong", "ko", "k", "kh", "kg", "hok", "hông"}
# Nouns ("space", "air", "wireless") and "not only", which begin like a negation
_NOT_NEGATIONS = {"gian", "khí", "dây", "hạn", "chỉ", "những"}
_DEGREES = {"rất", "hơi", "khá", "quá", "cực", "cực kỳ", "cực kì", "siêu", "rat"}
_PREDICATES = {"A": Predicate.ADJECTIVE, "V": Predicate.VERB}


def structures(words: Sequence[str], part_of_speech: Callable[[str], str]) -> Iterator[Structure]:
    """One for each word. `part_of_speech` gives "A" for an adjective and "V" for a verb."""
    for clause in _clauses(words):
        negator = next((index for index in range(len(clause)) if _negates(clause[index:])), len(clause))
        negated = negator < len(clause)
        predicate = _predicate(clause[negator + 1 :] if negated else clause, part_of_speech)
        for index in range(len(clause)):
            scope = Scope.OUTSIDE if index < negator else Scope.NEGATOR if index == negator else Scope.INSIDE
            yield Structure(negated, predicate, scope)


def _clauses(words: Sequence[str]) -> Iterator[Sequence[str]]:
    start = 0
    for index, word in enumerate(words):
        if word in _CLAUSE_OPENERS or word in _CLAUSE_CLOSERS:
            yield words[start:index]
            yield [word]
            start = index + 1
    yield words[start:]


def _negates(rest: Sequence[str]) -> bool:
    """Whether the rest of a clause begins with a negator. As the last word, one makes a question instead."""
    first, *following = " ".join(rest[:2]).split()
    return first in _NEGATORS and bool(following) and following[0] not in _NOT_NEGATIONS


def _predicate(words: Sequence[str], part_of_speech: Callable[[str], str]) -> Predicate:
    for word in words:
        if word == "phải" and "là" in words:  # "không phải là"
            continue
        if word in ("là", "phải là"):
            return Predicate.NOUN
        if kind := _PREDICATES.get(part_of_speech(word)):
            return kind
    # The tagger does not know slang or loan words, but a word of degree goes with an adjective.
    return Predicate.NONE if _DEGREES.isdisjoint(words) else Predicate.ADJECTIVE
