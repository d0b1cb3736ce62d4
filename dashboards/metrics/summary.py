"""Net sentiment and polarity, with their intervals, from counts alone."""

from collections.abc import Sequence
from math import sqrt
from typing import Any, TypeVar

Z95 = 1.959964

# A float, or an array of them.
Number = TypeVar("Number", bound=Any)


def summarise(counts: Sequence[int]) -> dict[str, Any]:
    """The fields of `shapes.Summary`, from counts in the order of `rows.OUTCOMES`."""
    negative, neutral, positive, unscored = map(int, counts)
    net_low, net_high = _net_interval(negative, neutral, positive)
    leaning = positive + negative
    return {
        "mentions": negative + neutral + positive + unscored,
        "positive": positive,
        "neutral": neutral,
        "negative": negative,
        "unscored": unscored,
        "net_sentiment": net_sentiment(counts),
        "net_sentiment_low": net_low,
        "net_sentiment_high": net_high,
        "polarity": percent(positive - negative, leaning),
        "polarity_low": round(200 * wilson_lower(positive, leaning) - 100, 2) if leaning else None,
        "polarity_high": round(100 - 200 * wilson_lower(negative, leaning), 2) if leaning else None,
    }


def net_sentiment(counts: Sequence[int]) -> float | None:
    negative, neutral, positive, _ = counts
    return percent(positive - negative, negative + neutral + positive)


def percent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


def wilson_lower(successes: Number, trials: Number) -> Number:
    spread = Z95 * (successes * (trials - successes) / trials + Z95**2 / 4) ** 0.5
    bound: Number = (successes + Z95**2 / 2 - spread) / (trials + Z95**2)
    return bound


def _net_interval(negative: int, neutral: int, positive: int) -> tuple[float, float] | tuple[None, None]:
    """Bonett and Price's: one more post on each side keeps it honest for small and one-sided counts."""
    if not (scored := negative + neutral + positive):
        return None, None
    total = scored + 2
    centre = (positive - negative) / total
    margin = Z95 * sqrt(((positive + negative + 2) / total - centre**2) / total)
    return round(100 * max(centre - margin, -1), 2), round(100 * min(centre + margin, 1), 2)
