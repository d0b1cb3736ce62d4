"""False alerts and caught surges in generated streams: `python -m tests.dashboards.alerts.simulation`."""

import numpy as np

from brandpulse.dashboards.alerts.episodes import Episodes
from brandpulse.dashboards.metrics.times import DAY, MINUTE
from brandpulse.dashboards.settings import AlertSettings
from tests.dashboards.seeding import columns, draw, rhythm
from tests.support import MARCH_2026

# The detector's constants were chosen on lower seeds.
FIRST_SEED = 30_000
NEGATIVE_SHARE = 0.3


def episodes(times, labels, authors=None):
    found = Episodes(AlertSettings())
    found.update(columns(times, labels, authors), set(np.unique(times // DAY).tolist()))
    return found.found


def false_alerts(seed, per_minute, unrest=0.0):
    """In a brand's first 30 days. `unrest` is how much each hour strays from the rhythm, as a log."""
    random = np.random.default_rng(seed)
    rates = rhythm(30, per_minute) * np.repeat(random.lognormal(0, unrest, 30 * 24), 60)
    return len(episodes(*draw(random, NEGATIVE_SHARE * rates, (1 - NEGATIVE_SHARE) * rates)))


def minutes_to_alert(seed, swing=0.0, share=NEGATIVE_SHARE, days=14, steady=False):
    """Negative posts run at five times their rate for an hour, from a random minute.

    They come on top of the other posts or, with `steady`, take their place.
    """
    random = np.random.default_rng(seed)
    rates = rhythm(days + 2, 2, swing)
    onset = days * 1440 + int(random.integers(1440))
    negative = share * rates
    negative[onset : onset + 60] *= 5
    began = MARCH_2026 + onset * MINUTE
    found = episodes(*draw(random, negative, rates - negative if steady else (1 - share) * rates))
    return min(
        ((each.first.time - began) / MINUTE for each in found if each.first.time > began), default=np.inf
    )


def main():
    for per_minute, unrest in ((0.05, 0), (0.5, 0), (2, 0), (20, 0), (2, 0.25), (20, 0.25)):
        counts = [false_alerts(FIRST_SEED + run, per_minute, unrest) for run in range(100)]
        print(f"{per_minute} a minute, unrest {unrest}: mean {np.mean(counts):.2f}, most {max(counts)}")
    shares = ({"share": 0.2}, {"share": 0.1}, {"share": 0.15, "steady": True})
    for options in ({}, {"swing": 0.3}, {"swing": 0.7}, {"days": 3}, *shares):
        delays = np.array([minutes_to_alert(FIRST_SEED + run, **options) for run in range(400)])
        caught = ", ".join(f"{np.mean(delays <= limit):.1%} in {limit} minutes" for limit in (10, 30))
        print(f"surge {options}: {caught}, median {np.median(delays):.0f}")


if __name__ == "__main__":
    main()
