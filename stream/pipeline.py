"""A batch of posts to stored counts: the one path that every way of running takes."""

from collections.abc import Callable, Sequence

import msgspec
import numpy as np

from brandpulse.inference.sentiment import Scorer
from brandpulse.stream.brands import Brand
from brandpulse.stream.filing import file_versions
from brandpulse.stream.ledger import Ledger
from brandpulse.stream.matcher import Matcher
from brandpulse.stream.mentions import brand_passages
from brandpulse.stream.patience import Patience
from brandpulse.stream.post import Deletion, Item, Post, Rejection, now_ms
from brandpulse.stream.store import rows
from brandpulse.stream.store.change import Change
from brandpulse.stream.store.store import Store
from brandpulse.stream.store.writer import Receipt
from brandpulse.stream.versions import Arrival, Verdict, reconcile

Announce = Callable[[list[Arrival], list[Rejection]], None]


class Batch(msgspec.Struct):
    """Matched items, kept so that a batch that must be planned again is not scored again."""

    arrivals: list[Arrival]
    rejections: list[Rejection]
    passed_over: Ledger


class Plan(msgspec.Struct):
    batch: Batch
    change: Change
    scored: list[Arrival]
    ledger: Ledger


class Pipeline:
    """Waits for a service that is down, until `patience.stop` makes it raise `StoppedError`."""

    def __init__(self, brands: Sequence[Brand], scorer: Scorer, store: Store) -> None:
        self.store = store
        self.patience = Patience()
        self._matcher = Matcher(brands)
        self._tracked = frozenset(rows.name_code(brand.id) for brand in brands)
        self._scorer = scorer
        store.remember_brands(brands)

    def process(self, items: Sequence[Item], receipt: Receipt, announce: Announce | None = None) -> Ledger:
        """Apply the items all together or not at all. Applying them again changes no count.

        `announce` gets the scored posts and the rejections before they are stored, and so at least once.
        Raises `CursorMovedError`, with nothing stored, if the receipt does not follow on from the last.
        """
        return self.apply(self.plan(items), receipt, announce)

    def plan(self, items: Sequence[Item]) -> Plan:
        """The slow half of `process`. It writes nothing."""
        return self._plan(self._match(items))

    def apply(self, plan: Plan, receipt: Receipt, announce: Announce | None = None) -> Ledger:
        if announce:
            announce(plan.scored, plan.batch.rejections)
        while not self.patience(self.store.writer.commit, plan.change, receipt, plan.ledger):
            plan = self._plan(plan.batch)
            if announce:
                announce(plan.scored, [])
        return plan.ledger

    def _match(self, items: Sequence[Item]) -> Batch:
        matches = iter(self._matcher.match([item for item in items if isinstance(item, Post)]))
        batch = Batch([], [], Ledger())
        for item in items:
            if isinstance(item, Post):
                # An edit that drops the brand's name still has to replace the earlier version.
                if (found := next(matches)) or item.revision:
                    batch.arrivals.append(Arrival(rows.post_key(item.source, item.id), item, found))
                else:
                    batch.passed_over.unmatched += 1
            elif isinstance(item, Deletion):
                key = rows.post_key(item.source, item.id)
                batch.arrivals.append(Arrival(key, None, {}, follows_post=item.follows_post))
            elif isinstance(item, Rejection):
                batch.rejections.append(item)
                batch.passed_over.rejected += 1
            else:
                batch.passed_over.notices += 1
        return batch

    def _plan(self, batch: Batch) -> Plan:
        lookup = self.patience(self.store.writer.look_up, [arrival.key for arrival in batch.arrivals])
        versions, ledger = reconcile(batch.arrivals, lookup.posts, self._tracked)
        unscored = [
            arrival
            for version in versions.values()
            if (arrival := version.arrival) is not None and arrival.found and not arrival.verdicts
        ]
        self.patience(judge, self._scorer, unscored)
        change = file_versions(versions, lookup, now_ms())
        change.rejections = batch.rejections
        return Plan(batch, change, unscored, ledger + batch.passed_over)


def judge(scorer: Scorer, arrivals: Sequence[Arrival]) -> None:
    """Give each arrival a verdict for every brand found in it."""
    passages = [
        passage
        for arrival in arrivals
        if arrival.post is not None
        for passage in brand_passages(arrival.post, arrival.found)
    ]
    if not passages:
        return
    scores = scorer.score(passages)
    brands = [brand for arrival in arrivals for brand in arrival.found]
    labels, probabilities = scores.label_codes().tolist(), scores.probabilities.tolist()
    confidences = np.nan_to_num(100 * scores.probabilities.max(axis=1)).round().astype(int).tolist()
    verdicts = list(map(Verdict, brands, scores.languages, labels, confidences, probabilities))
    start = 0
    for arrival in arrivals:
        arrival.verdicts = verdicts[start : (start := start + len(arrival.found))]
