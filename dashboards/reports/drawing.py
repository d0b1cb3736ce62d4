"""Places a chart's points, in percent of its width and height, for the HTML report to draw as SVG."""

import math
from collections.abc import Mapping, Sequence
from datetime import tzinfo
from itertools import groupby
from typing import NamedTuple

from brandpulse.dashboards.metrics.shapes import Point
from brandpulse.dashboards.metrics.times import HOUR, INTERVALS, duration, local

_TICKS = 5
_STEPS = {"1m": "minute", "1h": "hour", "1d": "day", "1w": "week", "1mo": "month"}


class Drawing(NamedTuple):
    paths: dict[str, str]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, int]]
    # What one point stands for.
    step: str


def draw(lines: Mapping[str, Sequence[Point]], field: str, zone: tzinfo) -> Drawing:
    """Every line has the same buckets. An unknown value leaves a gap."""
    values = {brand: [getattr(point, field) for point in points] for brand, points in lines.items()}
    levels = _levels([0, *(value for line in values.values() for value in line if value is not None)])
    buckets = next(iter(lines.values()))

    def x(index: int) -> float:
        return round(100 * (index + 0.5) / len(buckets), 2)

    def y(value: float) -> float:
        return round(100 * (levels[-1] - value) / (levels[-1] - levels[0]), 2)

    def path(line: list[float | None]) -> str:
        runs = (run for unknown, run in groupby(enumerate(line), lambda at: at[1] is None) if not unknown)
        # The closing stroke of no length gives a lone point a dot.
        return "".join(
            "M" + " ".join(f"{x(index)},{y(value or 0)}" for index, value in run) + "h0" for run in runs
        )

    length = buckets[0].end - buckets[0].time
    pattern = "%-d %b %H:%M" if length < 20 * HOUR else "%-d %b" if length < 200 * HOUR else "%b %Y"
    marked = range(len(buckets) // (2 * _TICKS), len(buckets), math.ceil(len(buckets) / _TICKS))
    return Drawing(
        {brand: path(line) for brand, line in values.items()},
        [(x(index), format(local(buckets[index].time, zone), pattern)) for index in marked],
        [(y(level), level) for level in levels],
        _step(length),
    )


def _step(length: int) -> str:
    """A day or a month may be an hour or a few days off its usual length."""
    nearest = min(INTERVALS, key=lambda name: abs(INTERVALS[name] - length))
    return _STEPS.get(nearest) or duration(INTERVALS[nearest])


def _levels(values: Sequence[float]) -> range:
    """Round numbers that enclose the values."""
    rough = max((max(values) - min(values)) / _TICKS, 1)
    power = 10 ** int(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    lowest = math.floor(min(values) / step) * step
    return range(lowest, max(math.ceil(max(values) / step) * step, lowest + step) + 1, step)
