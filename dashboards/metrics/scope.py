"""From a selection to the mentions that it selects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo

import numpy as np

from brandpulse.dashboards.metrics.arrays import Column, Numbering, Positions
from brandpulse.dashboards.metrics.index import KINDS, Index
from brandpulse.dashboards.metrics.selection import ParameterError, Selection
from brandpulse.stream.brands import Brand
from brandpulse.stream.post import now_ms
from brandpulse.stream.store import rows
from brandpulse.stream.store.store import Store

OUTCOMES = len(rows.OUTCOMES)


@dataclass(frozen=True)
class Mentions:
    """Some of one brand's mentions, in order of time. `mentions["label"]` copies out a column."""

    brand: Brand
    index: Index
    authors: Numbering
    rows: Positions
    times: Column

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> Column:
        return self.index[name].take(self.rows)

    def where(self, kept: Column) -> "Mentions":
        return self.at(np.flatnonzero(kept))

    def at(self, positions: Positions | slice) -> "Mentions":
        return replace(self, rows=self.rows[positions], times=self.times[positions])

    def between(self, start: int, end: int) -> "Mentions":
        return self.at(slice(*np.searchsorted(self.times, (start, end))))

    def by_authors(self, keys: Sequence[int]) -> Column:
        return self.authors.marks(np.array(keys, np.uint64)).take(self["author_number"])

    def with_hashtags(self, hashtags: tuple[str, ...]) -> Column:
        return self.index.wordings_with(hashtags).take(self["wording"])

    def counts(self) -> list[int]:
        """In the order of `rows.OUTCOMES`."""
        labels = self["label"]
        return [int(np.count_nonzero(labels == label)) for label in range(OUTCOMES)]

    def counts_by(self, groups: Column, size: int) -> Column:
        """[group, outcome]"""
        cells = groups.astype(np.intp) * OUTCOMES
        cells += self["label"]
        return np.bincount(cells, minlength=size * OUTCOMES).reshape(size, OUTCOMES)

    def counts_over(self, edges: Sequence[int] | Column) -> Column:
        """[bucket, outcome]"""
        sizes = np.diff(np.searchsorted(self.times, edges))
        buckets = np.repeat(np.arange(len(sizes)), sizes)
        return self.between(edges[0], edges[-1]).counts_by(buckets, len(sizes))


class Scope:
    """A selection, checked and with its gaps filled, over one moment of the store."""

    def __init__(
        self, store: Store, index: Index, shown: Sequence[Brand], zone: tzinfo, selection: Selection
    ) -> None:
        self.store, self.index, self.zone = store, index, zone
        self.names = store.names()
        self.shown = {brand.id: brand for brand in shown}
        check_choices("brand", selection.brands, self.shown)
        self.brands = [self.shown[brand_id] for brand_id in dict.fromkeys(selection.brands or self.shown)]

        stored = [times for brand in shown if len(times := index.timeline(brand.id).times)]
        self.first = min((int(times[0]) for times in stored), default=None)
        self.last = max((int(times[-1]) for times in stored), default=None)
        self.start, self.end = self._range(selection)

        check_choices("kind", selection.kinds, KINDS)
        self._filters = {
            "source": self._codes("source", selection.sources),
            "language": self._codes("language", selection.languages),
            "kind": [KINDS.index(kind) for kind in KINDS if kind in selection.kinds],
        }

    def select(self, brand: Brand, start: int | None = None, end: int | None = None) -> Mentions:
        """In the selection's own range, unless another is given."""
        span = (self.start if start is None else start, self.end if end is None else end)
        return self.filtered(self.history(brand).between(*span))

    def history(self, brand: Brand) -> Mentions:
        """Every counted mention, whatever the selection."""
        timeline = self.index.timeline(brand.id)
        return Mentions(brand, self.index, timeline.authors, timeline.rows, timeline.times)

    def filtered(self, mentions: Mentions) -> Mentions:
        for name, codes in self._filters.items():
            if codes:
                column = mentions[name]
                mentions = mentions.where(np.logical_or.reduce([column == code for code in codes]))
        return mentions

    def author_keys(self, name: str) -> list[int]:
        """What the name could stand for, on any network."""
        return [rows.author_key(source, name) for source in self.names.values()]

    def _range(self, selection: Selection) -> tuple[int, int]:
        start, end = selection.start, selection.end
        if end is None:
            end = now_ms() if self.last is None else self.last + 1
        if start is None:
            start = end if self.first is None else min(self.first, end)
        return start, max(start, end)

    def _codes(self, parameter: str, names: Sequence[str]) -> list[int]:
        for name in names:
            if name not in self.names.values() and not (parameter == "language" and name in ("en", "vi")):
                raise ParameterError(parameter, f"no stored post has the {parameter} {name[:40]!r}")
        return [rows.name_code(name) for name in set(names)]


def check_choices(
    parameter: str, chosen: Sequence[str], choices: Sequence[str] | Mapping[str, object]
) -> None:
    for choice in chosen:
        if choice not in choices:
            known = f"choose from {', '.join(choices)}" if choices else f"there is no {parameter} yet"
            raise ParameterError(parameter, f"{choice[:40]!r} is unknown: {known}")
