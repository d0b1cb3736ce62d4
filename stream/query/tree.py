"""A parsed query."""

from collections.abc import Iterator
from dataclasses import dataclass

from brandpulse.stream.query.terms import Term


@dataclass(frozen=True)
class Author:
    handle: str


@dataclass(frozen=True)
class Language:
    code: str


@dataclass(frozen=True)
class Not:
    operand: "Query"


@dataclass(frozen=True)
class Or:
    operands: tuple["Query", ...]


@dataclass(frozen=True)
class And:
    operands: tuple["Query", ...]


@dataclass(frozen=True)
class Near:
    """Two operands, each a term or an `Or` of terms, with at most `distance` words between them."""

    operands: tuple["Query", "Query"]
    distance: int


Leaf = Term | Author | Language
Query = Leaf | Not | Or | And | Near


def leaves(query: Query, *, negated: bool = True) -> Iterator[Leaf]:
    """The leaves from left to right; those under NOT only if `negated`."""
    if isinstance(query, Leaf):
        yield query
    elif not isinstance(query, Not):
        for operand in query.operands:
            yield from leaves(operand, negated=negated)
    elif negated:
        yield from leaves(query.operand)


def either_of(query: Query) -> Iterator[Query]:
    """The parts of which any one is enough, however its ORs are bracketed."""
    if isinstance(query, Or):
        for operand in query.operands:
            yield from either_of(operand)
    else:
        yield query


def plain_handle(author: str) -> str:
    return author.strip().removeprefix("@").casefold()
