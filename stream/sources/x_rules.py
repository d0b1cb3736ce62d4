"""Brand queries as X stream rules. X sends what a rule matches, and the query then decides what counts."""

import logging
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brandpulse.stream.brands import Brand
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.query.terms import Term, word_spellings
from brandpulse.stream.query.tree import And, Author, Language, Near, Not, Or, Query, either_of

MAX_RULE_LENGTH = 1024
_HANDLE = re.compile(r"[a-z0-9_]{1,15}")
_POST_ID = re.compile(r"[0-9]{15,19}")
_ADVICE = "change it, or write the rules yourself with --rule"

log = logging.getLogger(__name__)


class StreamRule(NamedTuple):
    value: str
    label: str


def stream_rules(brands: Sequence[Brand]) -> list[StreamRule]:
    return [StreamRule(value, brand.id) for brand in brands for value in _packed(brand, _clauses(brand))]


def _clauses(brand: Brand) -> list[str]:
    clauses = [f"conversation_id:{claim}" for claim in brand.claims if _POST_ID.fullmatch(claim)]
    query = brand.parsed_query()
    for part in either_of(query) if query else ():
        alternatives = _alternatives(part, stems=False)
        if alternatives is None and (alternatives := _alternatives(part, stems=True)):
            log.warning("X has no wildcards: for %s it sends only the word before the *", brand.name)
        if alternatives is None:
            raise BrandpulseError(
                f'X needs a term or an author in each part of the query of "{brand.id}": {_ADVICE}'
            )
        clauses += alternatives
    return list(dict.fromkeys(clauses))


def _packed(brand: Brand, clauses: list[str]) -> list[str]:
    rules: list[str] = []
    for clause in clauses:
        if len(clause) > MAX_RULE_LENGTH:
            raise BrandpulseError(
                f'a part of the query of "{brand.id}" makes a rule of {len(clause):,} characters, '
                f"and X takes {MAX_RULE_LENGTH:,}: {_ADVICE}"
            )
        if rules and len(longer := f"{rules[-1]} OR {clause}") <= MAX_RULE_LENGTH:
            rules[-1] = longer
        else:
            rules.append(clause)
    return rules


def _alternatives(query: Query, *, stems: bool) -> list[str] | None:
    """Clauses that together take all that the query matches, or None if X cannot narrow it down."""
    match query:
        case Term():
            return None if query.is_prefix and not stems else list(_spellings(query))
        case Author(handle):
            return [f"from:{handle}"] if _HANDLE.fullmatch(handle) else []
        case Or(operands):
            each = [_alternatives(operand, stems=stems) for operand in operands]
            return None if None in each else [clause for clauses in each for clause in clauses or ()]
        case And(operands) | Near(operands):
            return _conjunction(operands, stems=stems)
    return None


def _conjunction(operands: Sequence[Query], *, stems: bool) -> list[str] | None:
    each = [_alternatives(operand, stems=stems) for operand in operands]
    if [] in each:
        return []
    groups = [clauses[0] if len(clauses) == 1 else f"({' OR '.join(clauses)})" for clauses in each if clauses]
    filters = [clause for operand in operands for clause in _filters(operand)]
    return [f"({' '.join(groups + filters)})"] if groups else None


def _filters(query: Query) -> Iterator[str]:
    """What X takes only beside a word. It cannot negate a group, so only plain lists are left out."""
    match query:
        case Language(code):
            yield f"lang:{code}"
        case Not(operand):
            for part in either_of(operand):
                if isinstance(part, Term | Author):
                    yield from (f"-{clause}" for clause in _alternatives(part, stems=False) or ())


def _spellings(term: Term) -> Iterator[str]:
    # An accented rule matches only that very form, so each way to accent the words is sent.
    forms = zip(*map(word_spellings, term.words), strict=True)
    for words in dict.fromkeys(forms):
        apart = "".join(word + gap for word, gap in zip(words, (*term.gaps, term.tail), strict=True))
        apart, together = (unicodedata.normalize("NFC", text) for text in (apart, "".join(words)))
        if not term.sign:
            yield '"' + apart.replace("\\", " ") + '"'
        if term.tail or not re.fullmatch(r"\w+", together):
            continue
        if term.sign in ("", "#", "$"):
            yield (term.sign or "#") + together
        if term.sign in ("", "@") and _HANDLE.fullmatch(together):
            yield "@" + together
