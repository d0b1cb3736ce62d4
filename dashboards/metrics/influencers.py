"""Who speaks for a brand and against it, and how far that carries."""

from collections.abc import Sequence
from datetime import tzinfo
from math import log10
from typing import Any

import numpy as np

from brandpulse.dashboards.metrics.arrays import Column, smallest
from brandpulse.dashboards.metrics.index import ORIGINAL
from brandpulse.dashboards.metrics.posts import known
from brandpulse.dashboards.metrics.scope import OUTCOMES, Mentions, Scope
from brandpulse.dashboards.metrics.shapes import Influencer, Role
from brandpulse.dashboards.metrics.summary import net_sentiment, wilson_lower
from brandpulse.dashboards.metrics.times import day_edges, local
from brandpulse.stream.store.rows import NEGATIVE, NEUTRAL, POSITIVE, UNKNOWN

# What a repost or a copy is worth beside an author's own words.
ECHO_WEIGHT = 0.25
# Posts beyond this many for each active day add no certainty, so one long thread is not a steady voice.
POSTS_PER_DAY = 2

_SIDES: dict[Role, tuple[int, int]] = {"advocate": (POSITIVE, NEGATIVE), "detractor": (NEGATIVE, POSITIVE)}


def influencers(scope: Scope, role: Role | None, limit: int) -> list[Influencer]:
    found = []
    for brand in scope.brands:
        mentions = scope.select(brand)
        if not mentions:
            continue
        authors = mentions["author_number"]
        counts = mentions.counts_by(authors, len(mentions.authors))
        ranked = [
            (side, rank, key, score)
            for side in ([role] if role else _SIDES)
            for rank, (key, score) in enumerate(
                _leaders(mentions, authors, counts, side, limit, scope.zone), 1
            )
        ]
        figures = author_figures(scope, mentions, [key for _, _, key, _ in ranked], scope.start, scope.end)
        found += [
            Influencer(**fields, role=side, rank=rank, score=round(score, 4))
            for (side, rank, _, score), fields in zip(ranked, figures, strict=True)
        ]
    return found


def _leaders(
    mentions: Mentions, authors: Column, counts: Column, role: Role, limit: int, zone: tzinfo
) -> list[tuple[int, float]]:
    """Authors' keys and scores. Whoever took the side only once comes after all who did so again.

    Most authors write once, so the first tier spares tallying most of the mentions.
    """
    side, other_side = _SIDES[role]
    taken = counts[:, side].copy()
    leaders: list[tuple[int, float]] = []
    for in_tier in (taken > 1, taken == 1):
        if len(leaders) == limit:
            break
        tier = np.flatnonzero(in_tier)
        tier = tier[(taken[tier] > counts[tier, other_side]) & (tier != 0)]
        if not len(tier):
            continue
        numbers = np.full(len(taken), -1, np.int32)
        numbers[tier] = np.arange(len(tier))
        renumbered = numbers.take(authors)
        theirs = np.flatnonzero(renumbered >= 0)
        scores = _Tally(mentions.at(theirs), renumbered.take(theirs), len(tier), zone).scores(side)
        keys = mentions.authors.keys[tier]
        best = smallest(limit - len(leaders), -scores, -taken[tier], keys)
        leaders += zip(keys[best].tolist(), scores[best].tolist(), strict=True)
    return leaders


def author_figures(
    scope: Scope, mentions: Mentions, keys: Sequence[int], start: int, end: int
) -> list[dict[str, Any]]:
    """The fields of `AuthorFigures` for distinct authors who each have some of these mentions."""
    if not keys or scope.first is None or scope.last is None:
        return []
    mentions = mentions.where(mentions.by_authors(keys))
    order = np.argsort(wanted := np.array(keys, np.uint64))
    authors = order[np.searchsorted(wanted[order], mentions["author"])]
    tally = _Tally(mentions, authors, len(keys), scope.zone)
    sources = np.zeros(len(keys), np.uint32)
    sources[authors] = mentions["source"]

    first, last = (local(at, scope.zone).date() for at in (max(start, scope.first), min(end - 1, scope.last)))
    days = (last - first).days + 1
    active_days = tally.active_days.tolist()

    figures = []
    for author, name in enumerate(scope.store.author_names(keys)):
        counts = tally.counts[author].tolist()
        scored, measured = sum(counts[:-1]), int(tally.measured[author])
        steadiness = wilson_lower(counts[POSITIVE], scored) * active_days[author] / days if scored else None
        figures.append(
            {
                "brand": mentions.brand.id,
                "author": name or "",
                "source": scope.names[int(sources[author])],
                "posts": sum(counts),
                "originals": sum(counts) - int(tally.echoes[author].sum()),
                "positive": counts[POSITIVE],
                "neutral": counts[NEUTRAL],
                "negative": counts[NEGATIVE],
                "net_sentiment": net_sentiment(counts),
                "reach": known(int(tally.followers[author])),
                "engagement": int(tally.engagement[author]) if measured else None,
                "amplification": float(tally.engagement[author]) / measured if measured else None,
                "active_days": active_days[author],
                "passion": None if steadiness is None else round(steadiness + log10(sum(counts)), 4),
            }
        )
    return figures


class _Tally:
    """Sums by author, where `authors` gives each mention's author a number below `size`."""

    def __init__(self, mentions: Mentions, authors: Column, size: int, zone: tzinfo) -> None:
        authors = authors.astype(np.intp)
        self.counts = mentions.counts_by(authors, size)
        echoed = np.flatnonzero(mentions["kind"] != ORIGINAL)
        self.echoes = mentions.at(echoed).counts_by(authors[echoed], size)
        self.followers = np.full(size, UNKNOWN, np.int32)
        np.maximum.at(self.followers, authors, mentions["followers"])
        engagement = mentions["engagement"]
        self.measured = np.bincount(authors[engagement != UNKNOWN], minlength=size)
        self.engagement = np.bincount(authors, np.maximum(engagement, 0), size)
        self.active_days = np.zeros(size, np.int32)
        first, last = (local(int(time), zone).date() for time in mentions.times[[0, -1]])
        for of_one_day in np.split(
            authors, np.unique(mentions.times.searchsorted(day_edges(first, last, zone)))
        ):
            # An index that repeats is still raised only once.
            self.active_days[of_one_day] += 1

    def scores(self, side: int) -> Column:
        """Every author has to have a scored mention."""
        weighted = self.counts - (1 - ECHO_WEIGHT) * self.echoes
        scored = sum(weighted[:, label] for label in range(OUTCOMES - 1))
        amplification = self.engagement / np.maximum(self.measured, 1)
        influence = 1 + np.log10((1.0 + np.maximum(self.followers, 0)) * (1 + amplification))
        counted = np.minimum(scored, POSTS_PER_DAY * self.active_days)
        scores: Column = wilson_lower(counted * (weighted[:, side] / scored), counted) ** 2 * influence
        return scores
