"""How much is said about each brand, by how many, and how it feels: in total, over time and in parts."""

from typing import Any

import numpy as np

from brandpulse.dashboards.metrics.arrays import Column
from brandpulse.dashboards.metrics.index import COPY, KINDS, ORIGINAL, REPOST
from brandpulse.dashboards.metrics.scope import Mentions, Scope
from brandpulse.dashboards.metrics.selection import ParameterError
from brandpulse.dashboards.metrics.shapes import Dimension, Overview, Point, Share
from brandpulse.dashboards.metrics.summary import net_sentiment, percent, summarise
from brandpulse.dashboards.metrics.times import bucket_edges, previous_start
from brandpulse.stream.brands import Brand
from brandpulse.stream.store.rows import UNKNOWN

MAX_POINTS = 50_000

# A period may reach past the stored posts by this share of its length, or by this many likely mentions.
_BARE_SHARE, _BARE_MENTIONS = 0.05, 5

_CHANGE_IN_PERCENT = ("mentions", "authors", "reach", "engagement")
_CHANGE_IN_POINTS = ("net_sentiment", "polarity", "share_of_voice")


def overview(scope: Scope) -> list[Overview]:
    before = previous_start(scope.start, scope.end, scope.zone)
    current = {brand.id: scope.select(brand) for brand in scope.shown.values()}
    previous = {brand.id: scope.select(brand, before, scope.start) for brand in scope.shown.values()}
    voice, previous_voice = (sum(map(len, period.values())) for period in (current, previous))
    comparable = [brand for brand in scope.shown.values() if _spans_both_periods(scope, brand, before)]
    results = []
    for brand in scope.brands:
        mentions = current[brand.id]
        figures = _figures(mentions, voice)
        if brand in comparable:
            earlier = _figures(previous[brand.id], previous_voice)
            if len(comparable) < len(scope.shown):
                earlier["share_of_voice"] = None
            figures |= _comparison(figures, earlier) | {"previous_start": before}
        kinds = mentions.counts_by(mentions["kind"], len(KINDS)).tolist()
        results.append(
            Overview(
                **figures,
                brand=brand.id,
                name=brand.name,
                start=scope.start,
                end=scope.end,
                originals=sum(kinds[ORIGINAL]),
                reposts=sum(kinds[REPOST]),
                copies=sum(kinds[COPY]),
                original_net_sentiment=net_sentiment(kinds[ORIGINAL]),
            )
        )
    return results


def series(scope: Scope, interval: str) -> list[Point]:
    edges = bucket_edges(scope.start, scope.end, interval, scope.zone)
    if len(edges) * len(scope.brands) > MAX_POINTS:
        raise ParameterError("interval", f"over {MAX_POINTS:,} points: take a longer one or fewer brands")
    selected = {brand.id: scope.select(brand) for brand in scope.shown.values()}
    voice = np.zeros(len(edges) - 1, np.intp)
    for mentions in selected.values():
        voice += np.diff(np.searchsorted(mentions.times, edges))
    counts = [selected[brand.id].counts_over(edges).tolist() for brand in scope.brands]
    return [
        Point(
            **summarise(buckets[number]),
            time=edges[number],
            end=edges[number + 1],
            brand=brand.id,
            name=brand.name,
            share_of_voice=percent(sum(buckets[number]), everyone),
        )
        for number, everyone in enumerate(voice.tolist())
        for brand, buckets in zip(scope.brands, counts, strict=True)
    ]


def breakdown(scope: Scope, by: Dimension) -> list[Share]:
    names: dict[int, str] = dict(enumerate(KINDS)) if by == "kind" else scope.names
    shares = []
    for brand in scope.brands:
        mentions = scope.select(brand)
        column = mentions[by]
        parts = {name: mentions.where(column == code) for code, name in names.items()}
        shares += [
            Share(
                **summarise(part.counts()), brand=brand.id, value=name, share=100 * len(part) / len(mentions)
            )
            for name, part in sorted(parts.items(), key=lambda item: (-len(item[1]), item[0]))
            if part
        ]
    return shares


def audience(mentions: Mentions) -> tuple[int | None, int | None]:
    """The distinct authors, and their followers, each author's once. A nameless post is its own author."""
    if not mentions:
        return 0, 0
    authors, followers = mentions["author_number"], mentions["followers"]
    absent = UNKNOWN - 1
    largest = np.full(len(mentions.authors), absent, followers.dtype)
    np.maximum.at(largest, authors, followers)
    nameless = followers[authors == 0] if largest[0] != absent else followers[:0]
    distinct = int(np.count_nonzero(largest[1:] != absent))
    return distinct or None, known_sum(np.concatenate([largest[1:], nameless]))


def known_sum(figures: Column) -> int | None:
    if len(figures) and figures.max() <= UNKNOWN:
        return None
    return int(np.maximum(figures, 0).sum(dtype=np.int64))


def _spans_both_periods(scope: Scope, brand: Brand, before: int) -> bool:
    """Where the stored posts begin or end part of the way through, every count would seem to soar or fall."""
    if scope.first is None or scope.last is None or scope.first >= scope.start:
        return False
    history = scope.history(brand)
    mentions = len(history.between(before, scope.end))
    first, last = history.times[[0, -1]].tolist() if mentions else (scope.first, scope.last)
    start: int = max(first, before)
    end: int = min(last, scope.end)
    bare = max(start - before, scope.end - end)
    return bare <= _BARE_SHARE * (scope.end - scope.start) or mentions * bare < _BARE_MENTIONS * (end - start)


def _figures(mentions: Mentions, voice: int) -> dict[str, Any]:
    authors, reach = audience(mentions)
    return summarise(mentions.counts()) | {
        "share_of_voice": percent(len(mentions), voice),
        "authors": authors,
        "reach": reach,
        "engagement": known_sum(mentions["engagement"]),
    }


def _comparison(current: dict[str, Any], previous: dict[str, Any]) -> dict[str, Any]:
    fields = {}
    for name in (*_CHANGE_IN_PERCENT, *_CHANGE_IN_POINTS):
        now, before = current[name], previous[name]
        fields[f"previous_{name}"] = before
        if now is not None and before is not None:
            change = now - before
            fields[f"{name}_change"] = percent(change, before) if name in _CHANGE_IN_PERCENT else change
    return fields
