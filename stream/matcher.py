"""Which brands each post mentions, and where it names them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from brandpulse.inference.sentiment import Passage, Span
from brandpulse.stream.brands import Brand
from brandpulse.stream.post import Post
from brandpulse.stream.query.finder import Finder
from brandpulse.stream.query.rule import Evidence, Rule
from brandpulse.stream.query.terms import Term
from brandpulse.stream.query.tree import Author, Query, either_of, leaves, plain_handle

if TYPE_CHECKING:
    from brandpulse.inference.language.detector import LanguageDetector

Mentions = dict[str, list[Span]]

# The brands that a term matches by itself, each with the margins of the hit that are not its name, and
# the term if some rule asks about it.
_Meaning = tuple[list[tuple[str, int, int]], Term | None]
_Places = dict[Term, list[Span]]

# Larger arrays come fresh from the system each time, and their page faults add half to the cost.
_POSTS_AT_ONCE = 256


class Matcher:
    """A term that is enough by itself becomes a mention at once. The rest of a query is a rule, tried
    only on the posts that hold one of its triggers, so more brands cost little more."""

    def __init__(self, brands: Sequence[Brand]) -> None:
        self._claims: dict[str | None, list[str]] = defaultdict(list)
        self._enough: dict[Term, list[Rule]] = defaultdict(list)
        self._rules: dict[Term | Author | None, list[Rule]] = defaultdict(list)
        self._asked: set[Term] = set()
        for brand in brands:
            for claim in brand.claims:
                self._claims[claim].append(brand.id)
            if query := brand.parsed_query():
                for part in either_of(query):
                    self._add(brand, part)
        self._watches_authors = any(isinstance(trigger, Author) for trigger in self._rules)
        self._finder = Finder([*self._enough, *self._asked.difference(self._enough)], self._interpret)

    def match(self, posts: Sequence[Post]) -> list[Mentions]:
        """For each post, its brands with the spans of their names in `post.text`: sorted, and apart.

        Two brands' spans may overlap. A brand matched by a claim, `author:` or `lang:` alone has none.
        """
        mentions: list[Mentions] = []
        for first in range(0, len(posts), _POSTS_AT_ONCE):
            some = posts[first : first + _POSTS_AT_ONCE]
            found, places = self._find_terms(some)
            self._apply_rules(some, places, found)
            mentions += found
        if self._claims:
            self._apply_claims(posts, mentions)
        return mentions

    def _add(self, brand: Brand, query: Query) -> None:
        rule = Rule(brand.id, brand.name, query)
        if isinstance(query, Term):
            self._enough[query].append(rule)
            return
        self._asked.update(leaf for leaf in leaves(query) if isinstance(leaf, Term))
        for trigger in rule.triggers or [None]:
            self._rules[trigger].append(rule)

    def _interpret(self, term: Term, written: str) -> _Meaning:
        brands = [(rule.brand, *rule.margins(term, written)) for rule in self._enough.get(term, ())]
        return brands, term if term in self._asked else None

    def _find_terms(self, posts: Sequence[Post]) -> tuple[list[Mentions], dict[int, _Places]]:
        mentions: list[Mentions] = [{} for _ in posts]
        places: dict[int, _Places] = defaultdict(dict)
        untidy: list[list[Span]] = []
        for index, start, end, meaning in self._finder.find([post.text for post in posts]):
            if meaning is None:
                continue
            brands, asked = meaning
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
            spans[:] = merged_spans(spans)
        return mentions, places

    def _apply_rules(
        self, posts: Sequence[Post], places: dict[int, _Places], mentions: list[Mentions]
    ) -> None:
        indexes = range(len(posts)) if self._watches_authors or None in self._rules else places
        trials = {
            index: rules for index in indexes if (rules := self._triggered(posts[index], places[index]))
        }
        unsure = [index for index, rules in trials.items() if any(rule.asks_language for rule in rules)]
        languages = dict(zip(unsure, _languages([posts[index] for index in unsure]), strict=True))
        for index, rules in trials.items():
            post, found = posts[index], mentions[index]
            evidence = Evidence(post.text, post.author, languages.get(index), places[index])
            for rule in rules:
                if (spans := rule.spans(evidence)) is not None:
                    found[rule.brand] = merged_spans(spans + found.get(rule.brand, []))

    def _triggered(self, post: Post, places: _Places) -> dict[Rule, None]:
        triggers: list[Term | Author | None] = [*places, None]
        if self._watches_authors and post.author:
            triggers.append(Author(plain_handle(post.author)))
        return {rule: None for trigger in triggers for rule in self._rules.get(trigger, ())}

    def _apply_claims(self, posts: Sequence[Post], mentions: list[Mentions]) -> None:
        for post, found in zip(posts, mentions, strict=True):
            for claim in (post.thread, post.reply_to, post.id):
                for brand in self._claims.get(claim, ()):
                    found.setdefault(brand, [])


def merged_spans(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _languages(posts: Sequence[Post]) -> list[str]:
    return _detector().detect([Passage(post.text, language=post.language) for post in posts]) if posts else []


@cache
def _detector() -> "LanguageDetector":
    # Most queries have no lang:, and should not wait for this to load.
    from brandpulse.inference.language.detector import LanguageDetector

    return LanguageDetector()
