"""Each brand's mentions in order of time, kept current at the cost of what changed."""

import secrets
from typing import get_args

import numpy as np

from brandpulse.dashboards.metrics.arrays import Column, Numbering, Positions
from brandpulse.dashboards.metrics.shapes import Kind
from brandpulse.dashboards.metrics.times import DAY
from brandpulse.stream.store import rows
from brandpulse.stream.store.store import Store

KINDS: tuple[Kind, ...] = get_args(Kind)
ORIGINAL, REPOST, COPY = range(len(KINDS))


class Timeline:
    """One brand's counted rows. Mentions of the same millisecond are in no particular order."""

    def __init__(self) -> None:
        self.rows: Positions = np.zeros(0, np.intp)
        self.times: Column = np.zeros(0, np.int64)
        self.authors = Numbering()
        self._changed_days: set[int] = set()

    def add(self, numbers: Positions, times: Column) -> None:
        order = np.argsort(times, kind="stable")
        places = np.searchsorted(self.times, times[order], "right")
        self.rows = np.insert(self.rows, places, numbers[order])
        self.times = np.insert(self.times, places, times[order])
        self._note(times[order])

    def drop(self, by_row: Column) -> None:
        dropped = by_row[self.rows]
        if dropped.any():
            self._note(self.times[dropped])
            self.rows, self.times = self.rows[~dropped], self.times[~dropped]

    def take_changed_days(self) -> set[int]:
        """The UTC days, counted from 1970, with a mention added, changed or dropped since the last call."""
        days, self._changed_days = self._changed_days, set()
        return days

    def _note(self, ascending: Column) -> None:
        days = ascending // DAY
        self._changed_days.update(days[np.diff(days, prepend=days[0] - 1) > 0].tolist())


class Index:
    """`index[name]` is a column by row: a field of `rows.Mention`, `kind`, `wording` or `author_number`.

    Not safe for threads. An author's number holds only within one brand's timeline.
    """

    def __init__(self, store: Store) -> None:
        self._mirror = store.mirror()
        self._timelines: dict[int, Timeline] = {}
        self._wordings = Numbering()
        self._derived: dict[str, Column] = {
            "kind": np.zeros(0, np.uint8),
            "wording": np.zeros(0, np.int32),
            "author_number": np.zeros(0, np.int32),
        }
        self._length = 0
        self._absorb(np.arange(len(self._mirror.mentions)))

    def __getitem__(self, name: str) -> Column:
        return self._derived[name][: self._length] if name in self._derived else self._mirror.mentions[name]

    def refresh(self) -> None:
        if len(changed := self._mirror.refresh()):
            self._absorb(changed)

    def timeline(self, brand_id: str) -> Timeline:
        return self._timeline(rows.name_code(brand_id))

    def wordings_with(self, hashtags: tuple[str, ...]) -> Column:
        """By wording number, whether the text has one of the hashtags."""
        tags = self._mirror.tags
        wanted = np.array([rows.tag_key(hashtag) for hashtag in hashtags], np.uint64)
        return self._wordings.marks(np.sort(tags["fingerprint"][np.isin(tags["tag"], wanted)]))

    def _timeline(self, brand: int) -> Timeline:
        if brand not in self._timelines:
            self._timelines[brand] = Timeline()
        return self._timelines[brand]

    def _absorb(self, changed: Positions) -> None:
        self.version = secrets.token_hex(6)
        revised = changed[changed < self._length]
        former_wordings = self["wording"][revised]
        if len(revised):
            by_row = np.zeros(self._length, bool)
            by_row[revised] = True
            for timeline in self._timelines.values():
                timeline.drop(by_row)
        self._resize(len(self._mirror.mentions))
        changed = changed[changed < self._length]
        self["wording"][changed] = wordings = self._wordings.assign(self["fingerprint"][changed])
        self["kind"][changed] = np.where(self["flags"][changed] & rows.REPOST, REPOST, ORIGINAL)
        self._mark_copies(np.concatenate([former_wordings, wordings]))

        present = changed[self["flags"][changed] & rows.PRESENT > 0]
        brands = self["brand"][present]
        for brand in np.unique(brands).tolist():
            timeline, numbers = self._timeline(brand), present[brands == brand]
            self["author_number"][numbers] = timeline.authors.assign(self["author"][numbers])
            if len(counted := numbers[self["flags"][numbers] & rows.SPAM == 0]):
                timeline.add(counted, self["time"][counted])

    def _resize(self, length: int) -> None:
        for name, column in self._derived.items():
            if len(column) < length:
                self._derived[name] = np.pad(column, (0, length * 3 // 2 - len(column)))
        self._length = length

    def _mark_copies(self, wordings: Column) -> None:
        """Of the posts with one wording, the earliest is the original, whenever it arrived."""
        touched = np.zeros(len(self._wordings), bool)
        touched[wordings] = True
        members = np.flatnonzero(touched.take(self["wording"]))
        asked = rows.PRESENT | rows.SPAM | rows.REPOST | rows.SHORT
        members = members[self["flags"][members] & asked == rows.PRESENT]
        self["kind"][members] = COPY
        for name in ("time", "post"):
            groups, values = self["wording"][members], self[name][members]
            least = np.empty(len(touched), values.dtype)
            least[groups] = values
            np.minimum.at(least, groups, values)
            members = members[values == least[groups]]
        self["kind"][members] = ORIGINAL
