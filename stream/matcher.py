"""Which brands each post mentions, and where it names them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from brandpulse.inference.sentiment import Span
from brandpulse.stream.brands import Brand
from brandpulse.stream.post import Post
from brandpulse.stream.query.finder import Finder
from brandpulse.stream.query.rule import Evidence, Rule
from brandpulse.stream.query.terms import Term
from brandpulse.stream.query.tree import Author, Or, Query, leaves, plain_handle

Mentions = dict[str, list[Span]]


class _Meaning(NamedTuple):
    # The brands that the term matches by itself, each with the margins of the hit that are not its name.
    brands: list[tuple[str, int, int]]
    # The term, if some rule asks about it.
    asked: Term | None


class Matcher:
    """Terms that are enough by themselves become mentions at once. The rest of a query is a rule, tried
    only on the posts that hold one of its triggers, so more brands cost little more."""

    def __init__(self, brands: Sequence[Brand]) -> None:
        self._claims: dict[str | None, list[str]] = defaultdict(list)
        self._enough: dict[Term, list[tuple[str, Rule]]] = defaultdict(list)
        self._rules: dict[Term | Author | None, list[tuple[str, Rule]]] = defaultdict(list)
        self._asked: set[Term] = set()
        for brand in brands:
            for claim in brand.claims:
                self._claims[claim].append(brand.id)
            if query := brand.parsed_query():
                self._add(brand, query)
        self._watches_authors = any(isinstance(trigger, Author) for trigger in self._rules)
        self._finder = Finder(dict.fromkeys([*self._enough, *self._asked]), self._interpret)

    def match(self, posts: Sequence[Post]) -> list[Mentions]:
        """For each post, its brands with the spans of their names in `post.text`: sorted, and apart.

        Two brands' spans may overlap. A brand matched by a claim, `author:` or `lang:` alone has none.
        """
        mentions: list[Mentions] = [{} for _ in posts]
        places: dict[int, dict[Term, list[Span]]] = defaultdict(dict)
        untidy: list[list[Span]] = []
        for index, start, end, (brands, asked) in self._finder.find([post.text for post in posts]):
            found = mentions[index]
            for brand, before, after in brands:
                if brand not in found:
                    found[brand] = [(start + before, end - after)]
                    continue
                found[brand].append((start + before, end - after))
                if len(found[brand]) == 2:
                    untidy.append(found[brand])
            if asked:
                places[index].setdefault(asked, []).append((start, end))
        for spans in untidy:
            spans[:] = _merged(spans)

        for index in range(len(posts)) if self._watches_authors or None in self._rules else places:
            self._apply_rules(posts[index], places[index], mentions[index])
        if self._claims:
            self._apply_claims(posts, mentions)
        return mentions

    def _add(self, brand: Brand, query: Query) -> None:
        if isinstance(query, Or):
            for operand in query.operands:
                self._add(brand, operand)
            return
        rule = Rule(query, brand.name, brand.id)
        if isinstance(query, Term):
            self._enough[query].append((brand.id, rule))
            return
        self._asked.update(leaf for leaf in leaves(query) if isinstance(leaf, Term))
        for trigger in rule.triggers or [None]:
            self._rules[trigger].append((brand.id, rule))

    def _interpret(self, term: Term, written: str) -> _Meaning:
        brands = [(brand, *rule.margins(term, written)) for brand, rule in self._enough.get(term, ())]
        return _Meaning(brands, term if term in self._asked else None)

    def _apply_rules(self, post: Post, places: dict[Term, list[Span]], found: Mentions) -> None:
        author = plain_handle(post.author) if post.author else None
        triggers = [*places, None, Author(author)] if self._watches_authors and author else [*places, None]
        rules = {rule: brand for trigger in triggers for brand, rule in self._rules.get(trigger, ())}
        if not rules:
            return
        evidence = Evidence(post.text, author, partial(_language, post), places)
        for rule, brand in rules.items():
            if (spans := rule.spans(evidence)) is not None:
                found[brand] = _merged(spans + found.get(brand, []))

    def _apply_claims(self, posts: Sequence[Post], mentions: list[Mentions]) -> None:
        for post, found in zip(posts, mentions, strict=True):
            for claim in (post.thread, post.reply_to, post.id):
                for brand in self._claims.get(claim, ()):
                    found.setdefault(brand, [])


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _language(post: Post) -> str:
    return (post.language or "").lower()[:2]
