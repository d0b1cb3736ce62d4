"""The destination when there is Kafka: the input topics, many posts to a record."""

import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from xxhash import xxh32_intdigest

from brandpulse.stream.brands import Brand
from brandpulse.stream.formats.networks import facebook, reddit, tiktok, youtube
from brandpulse.stream.formats.records import encode_items
from brandpulse.stream.kafka.cluster import Cluster, Record, open_cluster
from brandpulse.stream.kafka.envelope import Envelope, pack_brands, record_values
from brandpulse.stream.kafka.setting import parse_setting
from brandpulse.stream.ledger import Ledger
from brandpulse.stream.patience import Patience
from brandpulse.stream.post import Deletion, Item, Post
from brandpulse.stream.store.store import Store

_COMMENT_SOURCES = frozenset(network.SOURCE for network in (facebook, reddit, tiktok, youtube))


class KafkaDestination:
    """A post's repeats, edits and deletion share a partition, so they are applied in the order sent."""

    def __init__(self, cluster: Cluster, store: Store, brands: Sequence[Brand]) -> None:
        self.run = secrets.token_hex(8)
        self._cluster = cluster
        self._store = store
        self._headers = Envelope(self.run, pack_brands(brands)).headers()
        self._partitions = cluster.create_topics()
        self._patience = Patience()

    def send(self, items: Sequence[Item]) -> None:
        records = [
            Record(topic, value, partition, self._headers)
            for (topic, partition), share in self._by_partition(items).items()
            for value in record_values(encode_items(share))
        ]
        self._cluster.publish(records, self._patience)

    def flush(self) -> None:
        """`send` has already waited for the brokers."""

    def ledger(self) -> Ledger:
        return self._patience(self._store.ledger, self.run)

    def _by_partition(self, items: Sequence[Item]) -> dict[tuple[str, int], list[Item]]:
        tweets, comments = self._cluster.setting.inputs
        shares: dict[tuple[str, int], list[Item]] = defaultdict(list)
        for item in items:
            if isinstance(item, (Post, Deletion)):
                topic = comments if item.source in _COMMENT_SOURCES else tweets
                shares[topic, xxh32_intdigest(item.id.encode()) % self._partitions[topic]].append(item)
            else:
                shares[tweets, 0].append(item)
        return shares


@contextmanager
def kafka_destination(url: str, store: Store, brands: Sequence[Brand] = ()) -> Iterator[KafkaDestination]:
    """`brands` travel with the posts, and workers track them in those posts besides their own."""
    with open_cluster(parse_setting(url)) as cluster:
        yield KafkaDestination(cluster, store, brands)
