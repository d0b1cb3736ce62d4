"""New topics and an empty Redis, with the means to feed them and to start workers on them."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from brandpulse.stream.kafka.cluster import Record, open_cluster
from brandpulse.stream.kafka.envelope import OUTSIDE_RUN
from brandpulse.stream.kafka.setting import parse_setting
from brandpulse.stream.ledger import Ledger
from brandpulse.stream.patience import Patience
from brandpulse.stream.store.connection import Connection
from brandpulse.stream.store.store import Store
from tests.stack.servers import Redis
from tests.stack.workers import Worker, eventually

_RECORDS_AT_ONCE = 1000


class Rig(ExitStack):
    def __init__(self, folder: Path, kafka: str) -> None:
        super().__init__()
        self.folder = folder
        with ExitStack() as starting:
            self.redis = starting.enter_context(Redis(folder / "redis"))
            self.store = Store(starting.enter_context(closing(Connection(self.redis.url))))
            self.cluster = starting.enter_context(open_cluster(parse_setting(kafka)))
            self.topic = self.cluster.setting.topic("tweets")
            self.partitions = self.cluster.create_topics()[self.topic]
            self.push(starting.pop_all())
        self.settings = {"kafka": kafka, "redis": self.redis.url}

    def start_worker(self, *arguments: str, **settings: str) -> Worker:
        return self.enter_context(Worker(self.folder, self.settings | settings, *arguments))

    def publish(self, values: Sequence[bytes | None]) -> None:
        """As an outside producer does, to each partition in turn."""
        records = [Record(self.topic, value, n % self.partitions, key=b"") for n, value in enumerate(values)]
        for start in range(0, len(records), _RECORDS_AT_ONCE):
            self.cluster.publish(records[start : start + _RECORDS_AT_ONCE], Patience())

    def ledger(self) -> Ledger:
        return self.store.ledger(OUTSIDE_RUN)

    def wait_for(self, items: int) -> Ledger:
        eventually(lambda: self.ledger().read >= items, f"{items:,} items to be read")
        return self.ledger()
