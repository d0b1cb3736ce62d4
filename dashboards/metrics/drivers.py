"""The terms that set some of a brand's posts apart from the rest of its talk."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from math import log
from statistics import NormalDist, mode

import numpy as np

from brandpulse.dashboards.metrics import words
from brandpulse.dashboards.metrics.arrays import smallest
from brandpulse.dashboards.metrics.posts import Sample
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
MIN_AUTHORS = 3
# A driver is this many times as common as usual. The words of the brand's trade, such as "flight", are not.
MIN_RATIO = 2.5

_MIN_USUAL = 10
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
        samples = (Sample(talk.where(kept), SAMPLE) for kept in (chosen, ~chosen))
        found += distinguish(scope, *samples, label=label, limit=limit)
    return found


def distinguish(scope: Scope, chosen: Sample, usual: Sample, *, label: str, limit: int) -> list[Driver]:
    sample, posts = chosen.read(scope.store)
    if len(posts) < MIN_AUTHORS:
        return []
    usual_sample, usual_posts = usual.read(scope.store)
    usual_terms = list(map(words.terms, (post.text for post in usual_posts), _vocabularies(usual_sample)))
    candidates = _candidates(sample, _without_brands(posts, tuple(scope.shown.values())), usual_terms)
    # The example is an original if there is one, then the post that drew most, then the clearest.
    merit = (sample["kind"], -sample["engagement"], -sample["confidence"].astype(np.int16))
    found = []
    for rank, candidate in enumerate(_distinct(_whole(candidates), limit), 1):
        holders = sorted(candidate.holders)
        example = posts[holders[smallest(1, *(column[holders] for column in merit))[0]]]
        found.append(
            Driver(
                brand=sample.brand.id,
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


def _vocabularies(sample: Mentions) -> list[words.Vocabulary]:
    return [
        words.VIETNAMESE if code == _VIETNAMESE else words.ENGLISH for code in sample["language"].tolist()
    ]


def _candidates(sample: Mentions, texts: list[str], usual_terms: list[tuple[Term, ...]]) -> list[_Candidate]:
    """The terms that are significantly commoner in the texts than in the usual posts, best first."""
    vocabularies = _vocabularies(sample)
    holders = defaultdict(list)
    for number, terms in enumerate(map(words.terms, texts, vocabularies)):
        for term in terms:
            holders[term].append(number)
    # A nameless post is its own author.
    authors = np.where(sample["author"], sample["author"], sample["post"]).tolist()
    needed = min(MIN_AUTHORS, len(set(authors)))
    frequent = {
        term: numbers
        for term, numbers in holders.items()
        if len(numbers) >= MIN_AUTHORS and len({authors[number] for number in numbers}) >= needed
    }
    usual = Counter(filter(frequent.__contains__, chain.from_iterable(usual_terms)))
    # With little to compare against, nothing can be significant, and the commonest terms are the answer.
    bar = _significant(len(frequent)) if len(usual_terms) >= _MIN_USUAL else 0
    candidates = [
        _Candidate(term, frozenset(numbers), usual[term], score, mode(vocabularies[n] for n in numbers))
        for term, numbers in frequent.items()
        if len(numbers) * len(usual_terms) >= MIN_RATIO * usual[term] * len(texts)
        if (score := _keyness(len(numbers), len(texts), usual[term], len(usual_terms))) >= bar
    ]
    candidates.sort(key=lambda each: (-each.score, -len(each.holders), -len(each.term), each.term))
    return candidates[:_CANDIDATES]


def _significant(terms: int) -> float:
    """The G² that chance reaches in one of every ten lists of this many terms, and in at most 1% of terms."""
    return NormalDist().inv_cdf(1 / max(10 * terms, 100)) ** 2


def _keyness(count: int, total: int, usual_count: int, usual_total: int) -> float:
    """Dunning's log-likelihood ratio, G²."""

    def likelihood(hits: int, trials: int) -> float:
        return sum(part * log(part / trials) for part in (hits, trials - hits) if part)

    apart = likelihood(count, total) + likelihood(usual_count, usual_total)
    return 2 * abs(apart - likelihood(count + usual_count, total + usual_total))


def _whole(candidates: list[_Candidate]) -> list[_Candidate]:
    """Without the phrases that end or begin halfway through a pair, as "waiting for customer" does."""
    halves = defaultdict(list)
    for pair in candidates:
        if len(pair.term) == 2:
            halves[-1, pair.term[0]].append(pair.holders)
            halves[0, pair.term[1]].append(pair.holders)

    def is_cut(phrase: _Candidate, edge: int, inner: int) -> bool:
        return not phrase.vocabulary.is_content(phrase.term[inner]) and any(
            len(holders & phrase.holders) >= 2 / 3 * len(phrase.holders)
            for holders in halves[edge, phrase.term[edge]]
        )

    return [c for c in candidates if len(c.term) < 3 or not (is_cut(c, 0, 1) or is_cut(c, -1, -2))]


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
