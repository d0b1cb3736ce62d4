"""How often the lift's interval holds the truth: `python -m tests.dashboards.metrics.simulation`."""

import numpy as np

from brandpulse.dashboards.metrics.lift import Comparison, Group
from brandpulse.dashboards.metrics.times import DAY
from tests.dashboards.seeding import columns

# The interval was designed on lower seeds.
FIRST_SEED = 10_000
VOLUME_LIFT, SENTIMENT_LIFT = 40, 15
WORLDS = {
    "chance alone": {"news": 0, "regulars": 0},
    "daily news": {"regulars": 0},
    "news and regular authors": {},
    "news that lasts": {"carry_over": 0.5},
    "one week": {"days": 7},
    "a small brand": {"per_day": 5},
    "no rival": {"rival": False},
}


def lifts(seed, days=14, per_day=60, news=0.2, carry_over=0.0, regulars=0.5, rival=True):
    """`news` is the spread of a day's log volume. `regulars` is the share of posts by 40 biased authors."""
    random = np.random.default_rng(seed)
    edges, during = np.arange(2 * days + 1) * DAY, np.arange(2 * days) >= days

    def daily(spread):
        shocks = random.normal(0, spread, 2 * days)
        for day in range(1, 2 * days):
            shocks[day] = carry_over * shocks[day - 1] + np.sqrt(1 - carry_over**2) * shocks[day]
        return shocks

    # The whole market grows and sours, which only a control can take out.
    market, mood = (daily(news) + 0.3 * during, daily(news / 4) - 0.1 * during) if rival else (0, 0)

    def talk(rate, lift):
        day = np.repeat(np.arange(2 * days), random.poisson(rate * np.exp(market + daily(news))))
        authors = np.where(random.random(len(day)) < regulars, random.integers(1, 41, len(day)), 0)
        temper = np.append(0, random.uniform(-0.35, 0.35, 40))
        net = (mood + daily(news / 4) + lift)[day] + temper[authors]
        leaning = np.where(random.random(len(day)) < (0.7 + net) / 1.4, 2, 0)
        labels = np.where(random.random(len(day)) < 0.7, leaning, 1)
        return Group([columns(day * DAY + random.integers(0, DAY, len(day)), labels, authors)], edges)

    brand = talk(per_day * (1 + VOLUME_LIFT / 100 * during), SENTIMENT_LIFT / 100 * during)
    comparison = Comparison(brand, talk(100, 0) if rival else None, edges, days)
    return comparison.volume(), comparison.sentiment()


def coverage(runs, **world):
    """The share of runs whose interval holds the true lift: in volume, and in net sentiment."""
    truths = VOLUME_LIFT, SENTIMENT_LIFT
    held = [
        [lift.low <= truth <= lift.high for lift, truth in zip(lifts(seed, **world), truths, strict=True)]
        for seed in range(FIRST_SEED, FIRST_SEED + runs)
    ]
    return np.mean(held, 0)


if __name__ == "__main__":
    for name, world in WORLDS.items():
        print("{:28} volume {:.1%}, net sentiment {:.1%}".format(name, *coverage(1000, **world)))
