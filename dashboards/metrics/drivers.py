"""The terms that set some of a brand's posts apart from the rest of its talk."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from math import log

import numpy as np

from brandpulse.dashboards.metrics import words
from brandpulse.dashboards.metrics.arrays import smallest
from brandpulse.dashboards.metrics.posts import kept_sample
from brandpulse.dashboards.metrics.scope import Mentions, Scope
from brandpulse.dashboards.metrics.shapes import Driver, Leaning
from brandpulse.dashboards.metrics.summary import percent
from brandpulse.dashboards.metrics.times import DAY
from brandpulse.dashboards.metrics.words import Term
from brandpulse.stream.brands import Brand
from brandpulse.stream.matcher import Matcher, merged_spans
from brandpulse.stream.post import Post
from brandpulse.stream.store import rows

SAMPLE = 600
USUAL_SPAN = 28 * DAY
MIN_POSTS = 3
# One term in a hundred reaches this by chance.
MIN_SCORE = 5.41

_CANDIDATES = 300
_VIETNAMESE = rows.name_code("vi")


@dataclass(frozen=True)
class _Candidate:
    term: Term
    holders: frozenset[int]
    usual: int
    score: float
    vocabulary: words.Vocabulary

    @property
    def stems(self) -> set[str]:
        return {words.stem(word) for word in self.term if self.vocabulary.is_content(word)}

    @property
    def is_hashtag(self) -> bool:
        return self.term[0].startswith("#")


def drivers(scope: Scope, label: Leaning, limit: int) -> list[Driver]:
    found = []
    for brand in scope.brands:
        talk = scope.select(brand, scope.start - USUAL_SPAN)
        chosen = (talk["label"] == rows.OUTCOMES.index(label)) & (talk.times >= scope.start)
        found += distinguish(scope, talk.where(chosen), talk.where(~chosen), label, limit, SAMPLE)
    return found


def distinguish(
    scope: Scope, chosen: Mentions, usual: Mentions, label: str, limit: int, sample_size: int
) -> list[Driver]:
    sample, posts = kept_sample(scope, chosen, sample_size)
    if len(posts) < MIN_POSTS:
        return []
    _, usual_posts = kept_sample(scope, usual, sample_size)
    texts = _without_brands(posts, tuple(scope.shown.values()))
    candidates = _candidates(texts, (sample["language"] == _VIETNAMESE).tolist(), usual_posts)
    # The example is an original if there is one, then the post that drew most, then the clearest.
    merit = (sample["kind"], -sample["engagement"], -sample["confidence"].astype(np.int16))
    found = []
    for rank, candidate in enumerate(_distinct(candidates, limit), 1):
        holders = sorted(candidate.holders)
        example = posts[holders[smallest(1, *(column[holders] for column in merit))[0]]]
        found.append(
            Driver(
                brand=chosen.brand.id,
                label=label,
                rank=rank,
                term=" ".join(candidate.term),
                type="hashtag" if candidate.is_hashtag else "phrase" if len(candidate.term) > 1 else "word",
                posts=len(holders),
                sample=len(posts),
                share=100 * len(holders) / len(posts),
                usual_share=percent(candidate.usual, len(usual_posts)),
                score=round(candidate.score, 2),
                example=example.text,
                example_author=example.author,
                example_url=example.url,
            )
        )
    return found


def _without_brands(posts: Sequence[Post], brands: tuple[Brand, ...]) -> list[str]:
    """A hashtag that only has a name in it, as #AcmeFail does, is kept."""
    texts = []
    for post, found in zip(posts, _name_finder(brands).match(posts), strict=True):
        text = post.text
        for start, end in reversed(merged_spans(chain.from_iterable(found.values()))):
            inside_a_word = (text[:start][-1:] + text[end : end + 1]).strip(" \n")
            if not any(map(str.isalnum, inside_a_word)):
                text = f"{text[:start]}\0{text[end:]}"
        texts.append(text)
    return texts


@lru_cache(maxsize=4)
def _name_finder(brands: tuple[Brand, ...]) -> Matcher:
    names = {name for brand in brands for name in (brand.name, brand.id) if name[:1].isalnum()}
    return Matcher([*brands, *map(Brand.from_name, names)])


def _candidates(texts: list[str], vietnamese: list[bool], usual_posts: list[Post]) -> list[_Candidate]:
    """The terms that are significantly commoner in the texts than in the usual posts, best first."""
    held = [set(words.terms(words.tokens(text))) for text in texts]
    counts = Counter(chain.from_iterable(held))
    in_vietnamese = Counter(
        chain.from_iterable(terms for terms, vi in zip(held, vietnamese, strict=True) if vi)
    )
    vocabularies = {}
    for term, count in counts.items():
        if count >= MIN_POSTS:
            vocabulary = words.VIETNAMESE if 2 * in_vietnamese[term] > count else words.ENGLISH
            if vocabulary.can_carry_topic(term):
                vocabularies[term] = vocabulary
    frequent = set(vocabularies)
    usual = Counter(
        chain.from_iterable(frequent.intersection(words.terms(words.tokens(p.text))) for p in usual_posts)
    )
    scores = {term: _keyness(counts[term], len(texts), usual[term], len(usual_posts)) for term in frequent}
    # With little to compare against, nothing can be significant, and the commonest terms are the answer.
    bar = MIN_SCORE if len(usual_posts) >= 10 else 0
    best = [term for term in frequent if scores[term] >= bar]
    best.sort(key=lambda term: (-scores[term], -counts[term], -len(term), term))
    holders: dict[Term, list[int]] = {term: [] for term in best[:_CANDIDATES]}
    wanted = set(holders)
    for number, terms in enumerate(held):
        for term in terms & wanted:
            holders[term].append(number)
    return [
        _Candidate(term, frozenset(numbers), usual[term], scores[term], vocabularies[term])
        for term, numbers in holders.items()
    ]


def _keyness(count: int, total: int, usual_count: int, usual_total: int) -> float:
    """Dunning's log-likelihood ratio, G², below zero for a term that is rarer than usual."""

    def likelihood(hits: int, trials: int) -> float:
        return sum(part * log(part / trials) for part in (hits, trials - hits) if part)

    apart = likelihood(count, total) + likelihood(usual_count, usual_total)
    ratio = 2 * abs(apart - likelihood(count + usual_count, total + usual_total))
    return ratio if count * usual_total >= usual_count * total else -ratio


def _distinct(candidates: list[_Candidate], limit: int) -> list[_Candidate]:
    chosen: list[_Candidate] = []
    verdicts: list[_Candidate] = []
    for candidate in candidates:
        fullest = _fullest(candidate, candidates)
        peers = verdicts if fullest.vocabulary.is_verdict(fullest.term) else chosen
        if not any(_repeats(candidate, other) or _repeats(fullest, other) for other in peers):
            peers.append(fullest)
        if len(chosen) == limit:
            break
    return [*chosen, *(v for v in verdicts if not any(_repeats(v, other) for other in chosen))][:limit]


def _fullest(candidate: _Candidate, candidates: list[_Candidate]) -> _Candidate:
    """The longest phrase that the term mostly stands in: "customer service" for "customer"."""
    # A lone syllable is seldom a whole word, so it gives way more readily.
    share = 1 / 2 if candidate.vocabulary is words.VIETNAMESE and len(candidate.term) == 1 else 2 / 3
    phrases = [
        other
        for other in candidates
        if candidate.term[0] in other.term
        and len(other.holders) >= share * len(candidate.holders)
        and words.contains(other.term, candidate.term)
    ]
    return max(phrases, key=lambda phrase: len(phrase.term))


def _repeats(candidate: _Candidate, chosen: _Candidate) -> bool:
    if candidate.is_hashtag or chosen.is_hashtag:
        return candidate.term == chosen.term
    shared = len(candidate.holders & chosen.holders)
    stems, chosen_stems = candidate.stems, chosen.stems
    return (
        stems == chosen_stems
        or (bool(stems & chosen_stems) and shared >= len(candidate.holders) / 2)
        or shared >= 0.8 * len(candidate.holders | chosen.holders)
    )
