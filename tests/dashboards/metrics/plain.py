"""The formulas of docs/metrics.md, worked out from a list of posts with no numpy and no store."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from math import log10, sqrt

Z = 1.959964


@dataclass
class Mention:
    id: str
    brand: str
    time: int
    label: str
    source: str
    language: str
    author: str | None
    followers: int | None
    engagement: int | None
    tagged: bool
    kind: str


def grouped(mentions, key):
    groups = defaultdict(list)
    for mention in mentions:
        groups[key(mention)].append(mention)
    return groups


def by_author(mentions):
    return grouped((m for m in mentions if m.author), lambda m: (m.source, m.author))


def ratio(part, whole):
    return 100 * part / whole if whole else None


def wilson(hits, trials):
    share = hits / trials
    margin = Z * sqrt(share * (1 - share) / trials + Z**2 / (4 * trials**2))
    return (share + Z**2 / (2 * trials) - margin) / (1 + Z**2 / trials)


def known(figures, combine):
    figures = [figure for figure in figures if figure is not None]
    return combine(figures) if figures else None


def summary(mentions):
    counts = {
        label: sum(m.label == label for m in mentions)
        for label in ("positive", "neutral", "negative", "unscored")
    }
    positive, neutral, negative, _ = counts.values()
    figures = counts | {
        "mentions": len(mentions),
        "net_sentiment": ratio(positive - negative, positive + neutral + negative),
        "polarity": ratio(positive - negative, positive + negative),
    }
    figures |= dict.fromkeys(("net_sentiment_low", "net_sentiment_high", "polarity_low", "polarity_high"))
    if scored := positive + neutral + negative:
        up, down = (positive + 1) / (scored + 2), (negative + 1) / (scored + 2)
        margin = Z * sqrt((up + down - (up - down) ** 2) / (scored + 2))
        figures["net_sentiment_low"] = 100 * max(up - down - margin, -1)
        figures["net_sentiment_high"] = 100 * min(up - down + margin, 1)
    if leaning := positive + negative:
        figures["polarity_low"] = 200 * wilson(positive, leaning) - 100
        figures["polarity_high"] = 100 - 200 * wilson(negative, leaning)
    return figures


def audience(mentions):
    if not mentions:
        return {"authors": 0, "reach": 0, "engagement": 0}
    authors = by_author(mentions)
    followings = [known((m.followers for m in own), max) for own in authors.values()]
    return {
        "authors": len(authors) or None,
        "reach": known(followings + [m.followers for m in mentions if not m.author], sum),
        "engagement": known((m.engagement for m in mentions), sum),
    }


def day(time, zone):
    return datetime.fromtimestamp(time // 1000, zone).date()


def author(own, days, zone):
    counts = summary(own)
    scored = len(own) - counts["unscored"]
    active = len({day(m.time, zone) for m in own})
    return {name: counts[name] for name in ("positive", "neutral", "negative", "net_sentiment")} | {
        "posts": len(own),
        "originals": sum(m.kind == "original" for m in own),
        "reach": known((m.followers for m in own), max),
        "engagement": known((m.engagement for m in own), sum),
        "amplification": known((m.engagement for m in own), lambda drawn: sum(drawn) / len(drawn)),
        "active_days": active,
        "passion": wilson(counts["positive"], scored) * active / days + log10(len(own)) if scored else None,
    }


def score(own, side, zone):
    def weight(*labels):
        return sum(1 if m.kind == "original" else 0.25 for m in own if m.label in labels)

    followers = known((m.followers for m in own), max) or 0
    amplification = known((m.engagement for m in own), lambda drawn: sum(drawn) / len(drawn)) or 0
    scored = weight("negative", "neutral", "positive")
    counted = min(scored, 2 * len({day(m.time, zone) for m in own}))
    conviction = wilson(counted * weight(side) / scored, counted)
    return conviction**2 * (1 + log10((1 + followers) * (1 + amplification)))
