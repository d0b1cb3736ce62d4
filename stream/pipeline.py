"""A batch of posts to stored counts: the one path that every way of running takes."""

from collections.abc import Callable, Sequence

from brandpulse.inference.sentiment import Scorer
from brandpulse.stream.brands import Brand
from brandpulse.stream.filing import file_versions
from brandpulse.stream.ledger import Ledger
from brandpulse.stream.matcher import Matcher
from brandpulse.stream.patience import Patience
from brandpulse.stream.post import Deletion, Item, Post, Rejection, now_ms
from brandpulse.stream.store import rows
from brandpulse.stream.store.store import Store
from brandpulse.stream.store.writer import Receipt
from brandpulse.stream.verdicts import Verdicts, judge
from brandpulse.stream.versions import Arrival, Withdrawal, reconcile

Announce = Callable[[Verdicts, list[Rejection]], None]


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
        events, rejections, passed_over = self._match(items)
        keys = [event.key for event in events]
        writer = self.store.writer
        earlier: Verdicts | None = None
        while True:
            lookup = self.patience(writer.look_up, keys)
            settled = reconcile(events, lookup.posts, self._tracked)
            # A batch that another writer has overtaken nearly always has the scores that it needs.
            if (verdicts := earlier and earlier.only(settled.written)) is None:
                verdicts = self.patience(judge, self._scorer, settled.written)
                if announce:
                    announce(verdicts, [] if earlier else rejections)
                earlier = verdicts
            change = file_versions(settled.versions, verdicts, lookup, now_ms())
            change.rejections = rejections
            ledger = settled.ledger + passed_over
            if self.patience(writer.commit, change, receipt, ledger):
                return ledger

    def _match(self, items: Sequence[Item]) -> tuple[list[Arrival | Withdrawal], list[Rejection], Ledger]:
        """What may change a stored post, the rejections, and the ledger of all but the former."""
        matches = iter(self._matcher.match([item for item in items if isinstance(item, Post)]))
        events: list[Arrival | Withdrawal] = []
        rejections = []
        passed_over = Ledger()
        for item in items:
            if isinstance(item, Post):
                # An edit that drops the brand's name still has to replace the earlier version.
                if (found := next(matches)) or item.revision:
                    events.append(Arrival(rows.post_key(item.source, item.id), item, found))
                else:
                    passed_over.unmatched += 1
            elif isinstance(item, Deletion):
                events.append(Withdrawal(rows.post_key(item.source, item.id), item.follows_post))
            elif isinstance(item, Rejection):
                rejections.append(item)
                passed_over.rejected += 1
            else:
                passed_over.notices += 1
        return events, rejections, passed_over
