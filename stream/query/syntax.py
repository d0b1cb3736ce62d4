"""From the text of a query to its tree, or to the position and cause of its fault."""

import re
from functools import cache, lru_cache

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from brandpulse.inference.language.codes import language_code
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.query.terms import ADDRESSES, Term
from brandpulse.stream.query.tree import And, Author, Language, Near, Not, Or, Query, either_of, plain_handle

MAX_LENGTH = 20_000
MAX_DEPTH = 32
MAX_TERM_LENGTH = 200
MAX_DISTANCE = 100

_GRAMMAR = r"""
?start: any
?any: all (_OR all)*
?all: factor (_AND? factor)*
?factor: near | _NOT near -> negate
?near: atom (NEAR atom)*
?atom: WORD -> word | PHRASE -> phrase | FIELD -> field | _OPEN any _CLOSE

_OR.2: /OR(?![^\s()"“”])/
_AND.2: /AND(?![^\s()"“”])/
_NOT.2: /NOT(?![^\s()"“”])/
NEAR.2: /(NEAR|(?i:near)\/[^\s()"“”]*)(?![^\s()"“”])/
FIELD.1: /[A-Za-z_]+:(["“”][^"“”]*["“”]|[^\s()"“”]*)/
PHRASE: /["“”][^"“”]*["“”]\*?/
WORD: /[^\s()"“”]+/
_OPEN: "("
_CLOSE: ")"
%ignore /\s+/
"""
_QUOTES = '"“”'
# Habits from other search boxes, which would otherwise be read as words and match the wrong posts.
_MISTAKES = (
    (r"(?i:and|or|not)$", "write AND, OR and NOT in capitals, or put the word in quotes"),
    (r"[-!]", "write NOT to leave a term out"),
    (r"[&|+]+$|.*\|", "write AND or OR between terms"),
    (r"[,;]|.*[,;](?!\d)", "write OR between terms, or put a name with a comma in quotes"),
    (r"['‘’]", "a phrase takes double quotes"),
    (r".*\*.|.*\?", "the only wildcard is a * at the end of a word"),
    (r".*[~^]\d|.*[\[\]{}]", "group with round brackets, and write NEAR/3 for words that are close"),
)


class QueryError(BrandpulseError):
    def __init__(self, cause: str, offset: int) -> None:
        super().__init__(cause, offset)
        self.cause = cause
        self.offset = offset

    def __str__(self) -> str:
        return f"at position {self.offset + 1}: {self.cause}"

    def pointer(self, query: str) -> str:
        """The query around the fault, above a caret."""
        start = max(0, self.offset - 50)
        excerpt = re.sub(r"\s", " ", query[start : self.offset + 25])
        return f"  {excerpt}\n  {'^':>{self.offset - start + 1}}"


def _fault(token: Token, cause: str) -> QueryError:
    return QueryError(cause, token.start_pos or 0)


def _term(token: Token, text: str) -> Term:
    if len(text) > MAX_TERM_LENGTH:
        raise _fault(token, f"a term may have at most {MAX_TERM_LENGTH} characters")
    if any(address.search(text) for address in ADDRESSES):
        raise _fault(token, "links and mail addresses are not searched; use the name or the bare @handle")
    term = Term.read(text)
    if not term.words:
        raise _fault(token, f"{token} has no letter, digit or emoji to look for")
    if any("*" in gap and gap != "*" for gap in term.gaps):
        raise _fault(token, "only the last word of a phrase may end with *")
    if term.is_prefix and len(term.letters) < 2:
        raise _fault(token, "a * needs at least two letters before it")
    return term


@v_args(inline=True)
class _Builder(Transformer[Token, Query]):
    def any(self, *operands: Query) -> Query:
        return Or(operands)

    def all(self, *operands: Query) -> Query:
        return And(operands)

    def negate(self, operand: Query) -> Query:
        return Not(operand)

    def near(self, left: Query, operator: Token, right: Query, *more: Token) -> Query:
        distance = re.fullmatch(r"NEAR/([0-9]{1,3})", operator)
        if not distance or int(distance[1]) > MAX_DISTANCE:
            raise _fault(
                operator, f"write NEAR in capitals with a distance up to {MAX_DISTANCE}, as in NEAR/3"
            )
        if more:
            raise _fault(more[0], "NEAR cannot be chained; write (a NEAR/3 b) AND (b NEAR/3 c)")
        if not all(isinstance(part, Term) for part in either_of(Or((left, right)))):
            raise _fault(operator, "each side of NEAR must be a term, or terms joined by OR in brackets")
        return Near((left, right), int(distance[1]))

    def word(self, token: Token) -> Query:
        for mistake, advice in _MISTAKES:
            if re.match(mistake, token):
                raise _fault(token, advice)
        return _term(token, token)

    def phrase(self, token: Token) -> Query:
        return _term(token, re.sub(f"[{_QUOTES}]", "", token))

    def field(self, token: Token) -> Query:
        name, value = token.lower().split(":", 1)
        value = value.strip(_QUOTES)
        if name == "author":
            if not plain_handle(value) or "*" in value:
                raise _fault(token, "author: needs a whole name right after it, as in author:acme")
            return Author(plain_handle(value))
        if name == "lang":
            if len(code := language_code(value) or "") != 2:
                raise _fault(token, "lang: needs a two-letter code right after it, as in lang:vi")
            return Language(code)
        raise _fault(token, f"{name}: is not a field; use author: or lang:, or put the text in quotes")


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", transformer=_Builder())


def _matches_empty_post(query: Query) -> bool:
    match query:
        case Not(operand):
            return not _matches_empty_post(operand)
        case Or(operands):
            return any(map(_matches_empty_post, operands))
        case And(operands):
            return all(map(_matches_empty_post, operands))
    return False


def _check_brackets(text: str) -> None:
    opened: list[Token] = []
    for token in _parser().lex(text):
        if token.type == "_OPEN":
            opened.append(token)
            if len(opened) > MAX_DEPTH:
                raise _fault(token, f"brackets may nest at most {MAX_DEPTH} deep")
        elif token.type == "_CLOSE":
            if not opened:
                raise _fault(token, "this bracket was never opened")
            opened.pop()
    if opened:
        raise _fault(opened[-1], "this bracket is never closed")


@lru_cache(maxsize=4096)
def parse(text: str) -> Query:
    if not text.strip():
        raise QueryError("the query is empty", 0)
    if len(text) > MAX_LENGTH:
        raise QueryError(f"a query may have at most {MAX_LENGTH:,} characters", MAX_LENGTH)
    if undecoded := re.search("[\ud800-\udfff]", text):
        raise QueryError("this character is not UTF-8; check the terminal's encoding", undecoded.start())
    try:
        _check_brackets(text)
        query = _parser().parse(text)
    except UnexpectedCharacters as error:
        raise QueryError("this quote is never closed", error.pos_in_stream or 0) from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise _fault(error.token, f"a term must follow {text.split()[-1]}") from None
        raise _fault(error.token, f"a term must come before {error.token}") from None
    assert isinstance(query, Query)
    if _matches_empty_post(query):
        raise QueryError(
            "NOT alone would match nearly every post; join it to a term, as in acme NOT cartoon",
            text.find("NOT"),
        )
    return query
