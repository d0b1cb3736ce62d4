"""A blocking connection to Kafka, for everything but consuming: topics, publishing and the group's state."""

import asyncio
import logging
import math
import ssl
import threading
from collections.abc import Coroutine, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.conn import create_conn

from brandpulse.stream.errors import BrandpulseError, UnavailableError
from brandpulse.stream.kafka.setting import KafkaSetting
from brandpulse.stream.patience import Patience

T = TypeVar("T")

CONNECT_SECONDS = 5
REQUEST_SECONDS = 30
QUIET_WAIT_SECONDS = 3
CLOSE_SECONDS = 1
MOST_REPLICAS = 3

# The broker has forgotten this producer, as after a topic is made anew, and has not stored the batch.
_FORGOTTEN = (errors.OutOfOrderSequenceNumber, errors.UnknownProducerId, errors.ProducerFenced)
_REFUSED = (
    errors.SaslAuthenticationFailed,
    errors.UnsupportedSaslMechanismError,
    errors.IllegalSaslStateError,
)

# While a broker is down, aiokafka logs an error ten times a second. Callers report it once.
logging.getLogger("aiokafka").setLevel(logging.CRITICAL)


class Record(NamedTuple):
    topic: str
    value: bytes | None
    partition: int | None = None
    headers: list[tuple[str, bytes]] | None = None
    key: bytes | None = None


class GroupState(NamedTuple):
    workers: int
    # Records in the input topics that the workers have not confirmed.
    lag: int
    has_read: bool


class Cluster:
    """One thread at a time may publish."""

    def __init__(self, setting: KafkaSetting, loop: asyncio.AbstractEventLoop) -> None:
        self.setting = setting
        self._loop = loop
        self._admin: Any = None
        self._producer: Any = None

    def connect(self) -> None:
        self._call(self._connect())

    def close(self) -> None:
        with suppress(TimeoutError):
            self._submit(self._close()).result(2 * CLOSE_SECONDS)

    def create_topics(self) -> dict[str, int]:
        """Makes those that are missing, and gives each topic's number of partitions."""
        self._call(self._create_missing())
        return self._call(self._partition_counts())

    def missing_topics(self) -> list[str]:
        return self._call(self._missing())

    def group_state(self) -> GroupState:
        return self._call(self._group_state())

    def publish(self, records: Sequence[Record], patience: Patience) -> None:
        """Returns once the brokers hold each record, exactly once, however long they are away."""
        if records:
            patience(self._await_delivery, self._submit(self._deliver(records)))

    def _await_delivery(self, delivery: Future[None]) -> None:
        try:
            delivery.result(QUIET_WAIT_SECONDS)
        except TimeoutError:
            # Records for a topic that was deleted wait until it is back.
            with suppress(BrandpulseError):
                self._call(self._create_missing(), QUIET_WAIT_SECONDS)
            raise UnavailableError(f"Kafka at {self.setting.address} is not taking records") from None

    def _submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def _call(self, work: Coroutine[Any, Any, T], seconds: float = REQUEST_SECONDS) -> T:
        try:
            return self._submit(asyncio.wait_for(work, seconds)).result()
        except (errors.KafkaError, OSError) as error:
            raise explain(error, self.setting) from None

    async def _connect(self) -> None:
        await self._find_broker()
        self._admin = AIOKafkaAdminClient(**self.setting.client_options)
        await self._admin.start()

    async def _find_broker(self) -> None:
        """A client's own start-up hides the cause of a failure, such as a wrong password."""
        for tried, (host, port) in enumerate(self.setting.brokers, 1):
            try:
                timeout = {"request_timeout_ms": 1000 * CONNECT_SECONDS}
                (await create_conn(host, port, **timeout, **self.setting.security)).close()
                return
            except (errors.KafkaError, OSError):
                if tried == len(self.setting.brokers):
                    raise

    async def _close(self) -> None:
        endings = [self._admin.close()] if self._admin else []
        endings += [self._producer.stop()] if self._producer else []
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*endings), CLOSE_SECONDS)

    async def _missing(self) -> list[str]:
        existing = set(await self._admin.list_topics())
        return [topic for topic in self.setting.topics if topic not in existing]

    async def _create_missing(self) -> None:
        if not (missing := await self._missing()):
            return
        replicas = min(MOST_REPLICAS, len((await self._admin.describe_cluster())["brokers"]))
        topics = [NewTopic(name, self.setting.options.partitions, replicas) for name in missing]
        for topic, code, message in (await self._admin.create_topics(topics)).topic_errors:
            if (error := errors.for_code(code)) not in (errors.NoError, errors.TopicAlreadyExistsError):
                raise BrandpulseError(
                    f"Kafka at {self.setting.address} refused to create the topic {topic}: "
                    f"{message or error.__name__} Create {', '.join(missing)} yourself, or allow this user to"
                )

    async def _partition_counts(self) -> dict[str, int]:
        # A new topic takes a moment to reach every broker.
        while await self._missing():
            await asyncio.sleep(0.05)
        described = await self._admin.describe_topics(list(self.setting.topics))
        return {topic["topic"]: len(topic["partitions"]) for topic in described}

    async def _group_state(self) -> GroupState:
        counts = await self._partition_counts()
        partitions = [TopicPartition(topic, n) for topic in self.setting.inputs for n in range(counts[topic])]
        options = {"group_id": self.setting.group, "enable_auto_commit": False, **self.setting.client_options}
        async with AIOKafkaConsumer(isolation_level="read_committed", **options) as observer:
            committed = await asyncio.gather(*map(observer.committed, partitions))
            first, ends = await observer.beginning_offsets(partitions), await observer.end_offsets(partitions)
        lag = sum(
            max(0, ends[p] - max(at or 0, first[p])) for p, at in zip(partitions, committed, strict=True)
        )
        (response,) = await self._admin.describe_consumer_groups([self.setting.group])
        return GroupState(len(response.to_object()["groups"][0]["members"]), lag, any(committed))

    async def _deliver(self, records: Sequence[Record]) -> None:
        while records:
            try:
                producer = self._producer or await self._start_producer()
            except errors.KafkaConnectionError:
                await asyncio.sleep(1)
                continue
            sends = [producer.send_and_wait(**record._asdict()) for record in records]
            results = await asyncio.gather(*sends, return_exceptions=True)
            records = [r for r, result in zip(records, results, strict=True) if isinstance(result, Exception)]
            for error in (result for result in results if isinstance(result, Exception)):
                if isinstance(error, _FORGOTTEN):
                    self._producer = None
                    await producer.stop()
                elif not isinstance(failure := explain(error, self.setting), UnavailableError):
                    raise failure

    async def _start_producer(self) -> Any:
        producer = AIOKafkaProducer(
            enable_idempotence=True,
            compression_type="zstd",
            request_timeout_ms=1000 * REQUEST_SECONDS,
            **self.setting.client_options,
        )
        # aiokafka gives up on an old batch whose partition has no leader, though the broker may have stored
        # it. Sending it anew could double it, and there is no option to keep waiting.
        producer._message_accumulator._batch_ttl = math.inf
        try:
            await producer.start()
        except BaseException:
            await producer.stop()
            raise
        self._producer = producer
        return producer


def explain(error: Exception, setting: KafkaSetting) -> BrandpulseError:
    """An `UnavailableError` if waiting may mend it."""
    kafka = f"Kafka at {setting.address}"
    if isinstance(error, _REFUSED):
        return BrandpulseError(
            f"{kafka} refused the user name, the password or the mechanism {setting.options.mechanism}"
        )
    if isinstance(error, ssl.SSLError):
        reason = getattr(error, "verify_message", error.reason)
        return BrandpulseError(
            f"no TLS connection to {kafka}: {reason}. Check the port, and the option cafile"
        )
    if isinstance(error, OSError | errors.KafkaTimeoutError) or getattr(error, "retriable", False):
        return UnavailableError(
            f"cannot reach {kafka}: {str(error) or 'no answer'}. Check that it runs, and whether this port "
            "needs TLS (kafkas://) or a password"
        )
    return BrandpulseError(f"{kafka} refused a request: {error}")


@contextmanager
def open_cluster(setting: KafkaSetting) -> Iterator[Cluster]:
    """Fails at once if no broker answers."""
    loop = asyncio.new_event_loop()
    # Tasks that still wait for a dead broker are dropped with the loop, and need no report.
    loop.set_exception_handler(lambda *_: None)
    thread = threading.Thread(target=loop.run_forever, name="kafka", daemon=True)
    thread.start()
    cluster = Cluster(setting, loop)
    try:
        cluster.connect()
        yield cluster
    finally:
        cluster.close()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
