"""Posts with labels of our own choosing, through the real pipeline or straight into columns."""

import numpy as np

from brandpulse.dashboards.metrics.arrays import Numbering
from brandpulse.dashboards.metrics.scope import Mentions
from brandpulse.dashboards.metrics.times import DAY, HOUR, MINUTE
from brandpulse.inference.sentiment import Scores
from brandpulse.stream.pipeline import Pipeline
from brandpulse.stream.store.rows import OUTCOMES
from tests.support import ACME, GLOBEX, MARCH_2026, post, process

# A text ends with its label's sign, which no driver can be made of.
SIGNS = dict(zip(OUTCOMES, "-=+?", strict=True))
_PROBABILITIES = dict(zip(SIGNS.values(), [*np.eye(3), np.full(3, np.nan)], strict=True))


def said(id, label, at=MARCH_2026, text="Acme", **fields):
    """A post that `Feed` gives this label."""
    return post(id, f"{text} {SIGNS[label]}", created_at=int(at), **fields)


class Feed:
    """The real pipeline and store, with a scorer that reads each post's label from its sign."""

    def __init__(self, store, brands=(ACME, GLOBEX)):
        self._pipeline = Pipeline(brands, self, store)

    def score(self, passages):
        probabilities = np.array([_PROBABILITIES[passage.text[-1]] for passage in passages], np.float32)
        return Scores([passage.language or "en" for passage in passages], probabilities)

    def send(self, *items):
        for start in range(0, len(items), 2000):
            process(self._pipeline, *items[start : start + 2000])


def chatter(start, end, per_hour, text="Acme", labels=("negative", "neutral", "positive", "neutral")):
    """Evenly spaced posts, each by an author of its own."""
    times = np.arange(start, end, HOUR // per_hour).tolist()
    return [
        said(f"{text}{at}", labels[number % len(labels)], at, text, author=f"user{at}")
        for number, at in enumerate(times)
    ]


def columns(times, labels, authors=None):
    """Mentions that were never stored, for simulations that need millions."""
    order = np.argsort(times, kind="stable")
    numbering = Numbering()
    numbers = np.zeros(len(times), int) if authors is None else numbering.assign(authors.astype(np.uint64))
    table = {"label": np.asarray(labels, np.uint8), "author_number": numbers}
    return Mentions(ACME, table, numbering, order, np.asarray(times, np.int64)[order])


def rhythm(days, per_minute, swing=0.7):
    """Mentions a minute, for each minute: at the mean at noon and midnight, and busiest at 18:00."""
    return per_minute * (1 - swing * np.sin(2 * np.pi * np.arange(days * DAY // MINUTE) / (DAY // MINUTE)))


def draw(random, negative_rates, other_rates):
    """Times and labels of Poisson arrivals at these rates a minute, from 1 March 2026."""
    minutes = [np.repeat(np.arange(len(r)), random.poisson(r)) for r in (negative_rates, other_rates)]
    labels = np.concatenate([np.zeros(len(minutes[0]), int), random.integers(1, 3, len(minutes[1]))])
    return MARCH_2026 + np.concatenate(minutes) * MINUTE + random.integers(0, MINUTE, len(labels)), labels
