"""Whether a brand's query holds for a post, and which of the words found are the brand's name."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from brandpulse.inference.sentiment import Span
from brandpulse.stream.query.letters import bare, bare_letters, is_mark
from brandpulse.stream.query.terms import Term
from brandpulse.stream.query.tree import (
    And,
    Author,
    Language,
    Leaf,
    Near,
    Not,
    Or,
    Query,
    leaves,
    plain_handle,
)

# The 's of a possessive belongs to the term before it.
_WORD = re.compile(r"^['’]\w+|(\w+(?:['’]\w+)*)")


@dataclass(slots=True)
class Evidence:
    """What a query can ask about one post."""

    text: str
    author: str | None
    language: str | None
    places: dict[Term, list[Span]]


class Rule:
    def __init__(self, brand_id: str, name: str, query: Query) -> None:
        self.brand = brand_id
        self.asks_language = any(isinstance(leaf, Language) for leaf in leaves(query))
        self._query = query
        self._names = [letters for letters in map(bare_letters, (name, brand_id)) if letters]
        self._name_words = [bare_letters(word) for word in Term.read(name).words]
        # One of these is in every post that matches. None if there is no such set, as for lang:vi.
        self.triggers = self._triggers(query)
        self._naming = {leaf for leaf in self._subjects(query) if isinstance(leaf, Term)} | {
            leaf
            for leaf in leaves(query, negated=False)
            if isinstance(leaf, Term) and leaf.letters in self._name_words
        }

    def spans(self, evidence: Evidence) -> list[Span] | None:
        """The places of the brand's name, in no order, or None if the query does not hold."""
        terms = _holds(self._query, evidence)
        if terms is None:
            return None
        spans = []
        for term in self._naming.intersection(terms):
            for start, end in evidence.places[term]:
                before, after = self.margins(term, evidence.text[start:end])
                spans.append((start + before, end - after))
        return spans

    def margins(self, term: Term, written: str) -> tuple[int, int]:
        """How much at each end of a hit is not the name, as "sucks" in #acmesucks or "acme sucks"."""
        is_hashtag = written[0] == "#"
        if not is_hashtag and (len(term.words) == 1 or written[0] in "@$"):
            return 0, 0
        places = [place for place, character in enumerate(written) if bare(character)]
        letters = bare_letters(written)
        for name in (*self._names, term.letters):
            if (first := letters.find(name)) < 0:
                continue
            start, end = places[first] if first else 0, places[first + len(name) - 1] + 1
            while end < len(written) and is_mark(written[end]):
                end += 1
            if is_hashtag or not bare_letters(written[max(start - 1, 0) : start] + written[end : end + 1]):
                return start, len(written) - end
        return 0, 0

    def _resembles_name(self, leaf: Leaf) -> bool:
        if isinstance(leaf, Language):
            return False
        words = leaf.words if isinstance(leaf, Term) else (leaf.handle,)
        letters = bare_letters("".join(words))
        return letters.startswith(tuple(self._names)) or [bare_letters(words[0])] == self._name_words[:1]

    def _subject(self, operands: Sequence[Query]) -> Query:
        """The operand of AND or NEAR that stands for the brand. The others are its context."""

        def rank(operand: Query) -> tuple[bool, bool]:
            found = [leaf for leaf in leaves(operand, negated=False) if not isinstance(leaf, Language)]
            return any(map(self._resembles_name, found)), bool(found)

        return max(operands, key=rank)

    def _subjects(self, query: Query) -> Iterator[Leaf]:
        match query:
            case Or(operands):
                for operand in operands:
                    yield from self._subjects(operand)
            case And(operands) | Near(operands):
                yield from self._subjects(self._subject(operands))
            case Term() | Author():
                yield query

    def _triggers(self, query: Query) -> set[Term | Author] | None:
        match query:
            case Term() | Author():
                return {query}
            case Or(operands):
                each = [self._triggers(operand) or set() for operand in operands]
                return set().union(*each) if all(each) else None
            case And(operands) | Near(operands):
                subject = self._subject(operands)
                in_order = sorted(operands, key=lambda operand: operand is not subject)
                return next(filter(None, map(self._triggers, in_order)), None)
        return None


def _holds(query: Query, evidence: Evidence) -> list[Term] | None:
    """The terms by which the query holds, or None if it does not."""
    match query:
        case Term():
            return [query] if query in evidence.places else None
        case Or(operands):
            held = [terms for operand in operands if (terms := _holds(operand, evidence)) is not None]
            return [term for terms in held for term in terms] if held else None
        case And(operands):
            return _all_hold(operands, evidence)
        case Near((left, right), distance):
            lefts, rights = _holds(left, evidence), _holds(right, evidence)
            return (
                lefts + rights if lefts and rights and _are_near(lefts, rights, distance, evidence) else None
            )
        case Not(operand):
            return [] if _holds(operand, evidence) is None else None
        case Author(handle):
            return [] if handle == plain_handle(evidence.author or "") else None
        case Language(code):
            return [] if code == evidence.language else None


def _all_hold(operands: Sequence[Query], evidence: Evidence) -> list[Term] | None:
    held: list[Term] = []
    for operand in operands:
        if (terms := _holds(operand, evidence)) is None:
            return None
        held += terms
    return held


def _are_near(lefts: list[Term], rights: list[Term], distance: int, evidence: Evidence) -> bool:
    sides = [sorted({span for term in terms for span in evidence.places[term]}) for terms in (lefts, rights)]
    for earlier, later in (sides, sides[::-1]):
        # Only the closest hit on the other side matters, which keeps a long post linear.
        ends = sorted((end for _, end in earlier), reverse=True)
        for start, _ in later:
            closest = None
            while ends and ends[-1] <= start:
                closest = ends.pop()
            if closest is not None and _count_words(evidence.text[closest:start]) <= distance:
                return True
    return False


def _count_words(text: str) -> int:
    return sum(map(bool, _WORD.findall(unicodedata.normalize("NFC", text))))
