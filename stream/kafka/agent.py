"""The Faust application: one agent on the input topics, which takes a whole fetch as one event.

Faust spends about 100 µs on an event, four times what a post costs to score and store. So its consumer is
extended to deliver records in bulk, from the place that `Reader` chooses.
"""

import asyncio
from collections.abc import AsyncIterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, cast

import faust
from aiokafka.errors import KafkaError
from faust.app.base import BootStrategy
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, Message, TransportT
from mode import ServiceT

from brandpulse.stream.errors import StoppedError
from brandpulse.stream.kafka.cluster import CLOSE_SECONDS
from brandpulse.stream.kafka.counter import Counter
from brandpulse.stream.kafka.metrics import Metrics
from brandpulse.stream.kafka.reader import Reader, Stretch
from brandpulse.stream.kafka.setting import KafkaSetting


class _Boot(BootStrategy):
    enable_kafka_producer = False
    enable_web = False


class Application(faust.App):
    """`failure` is set when it cannot go on. Nothing that Redis lacks has been acknowledged by then."""

    BootStrategy = _Boot

    def __init__(self, setting: KafkaSetting, counter: Counter, metrics: Metrics) -> None:
        super().__init__(
            setting.group,
            broker="kafka://",
            value_serializer="raw",
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,
            stream_recovery_delay=0,
            # A rebalance need not wait for a batch that waits for Redis: the marks fence it.
            stream_wait_empty=False,
        )
        self.setting = setting
        self.counter = counter
        self.metrics = metrics
        self.failure: asyncio.Future[BaseException] = asyncio.get_running_loop().create_future()
        self.agent(self.topic(*setting.inputs), name="count")(self._count)

    def check_task(self, ended: asyncio.Task[None]) -> None:
        if not ended.cancelled() and (error := ended.exception()):
            self._crash(error)

    async def _count(self, fetches: faust.StreamT[Any]) -> None:
        events: AsyncIterable[faust.EventT[Any]] = cast(faust.Stream[Any], fetches).noack().events()
        # Always the same thread, because the allocator keeps a batch's worth of memory for each.
        counting = ThreadPoolExecutor(1, "count")
        async for event in events:
            try:
                await self.loop.run_in_executor(
                    counting, self.counter.count, cast(list[Stretch], event.value)
                )
            except Exception as error:
                # Faust would restart an agent that raises, and carry on.
                self._crash(error)
            else:
                event.ack()

    def _crash(self, reason: BaseException) -> None:
        """Every failure of one of Faust's services ends here, from any thread."""

        def fail() -> None:
            if not self.failure.done() and not isinstance(reason, StoppedError):
                self.failure.set_result(reason)

        self.failure.get_loop().call_soon_threadsafe(fail)

    def _create_directories(self) -> None:
        """There are no tables to keep on disk."""

    def _new_transport(self) -> TransportT:
        return _Transport(self.conf.broker_consumer, self)


class _ReaderThread(driver.AIOKafkaConsumerThread):
    app: Application

    def _create_consumer(self, loop: asyncio.AbstractEventLoop) -> Any:
        self.reader = Reader(self.app.setting, self.app.metrics)
        return self.reader.consumer

    async def on_start(self) -> None:
        await super().on_start()
        self._survey = asyncio.create_task(self.reader.survey())
        self._survey.add_done_callback(self.app.check_task)

    async def on_thread_stop(self) -> None:
        self._survey.cancel()
        with suppress(KafkaError, TimeoutError):
            await asyncio.wait_for(self.reader.commit(), CLOSE_SECONDS)
        await super().on_thread_stop()

    async def seek_to_committed(self) -> Mapping[TP, int]:
        """Only the reader seeks."""
        return {}


class _BulkConsumer(driver.Consumer):
    """Fetches the next records only when the last are acknowledged, so a backlog waits in Kafka."""

    app: Application
    _thread: _ReaderThread

    def __post_init__(self) -> None:
        self._acknowledged = asyncio.Event()

    def _new_consumer_thread(self) -> _ReaderThread:
        return _ReaderThread(self, loop=self.loop, beacon=self.beacon)

    def ack(self, message: Message) -> bool:
        self._acknowledged.set()
        return True

    async def verify_all_partitions_active(self) -> None:
        """The health checks do this."""

    async def _drain_messages(self, fetcher: ServiceT) -> None:
        while not (self.should_stop or fetcher.should_stop):
            if not self.flow_active:
                await self.wait(self.can_resume_flow.wait())
                continue
            cursors = await asyncio.to_thread(self.app.counter.cursors)
            if stretches := await self._thread.call_thread(self._thread.reader.read, cursors):
                # In a rebalance Faust drops the events that it has not delivered.
                await self.wait_first(self._deliver(stretches), self.suspend_flow.wait())

    async def _deliver(self, stretches: list[Stretch]) -> None:
        message = self._to_message(stretches[0].partition, stretches[0].records[0])
        message.key, message.value = None, cast(bytes, stretches)
        self._acknowledged.clear()
        await self.callback(message)
        await self._acknowledged.wait()


class _Transport(driver.Transport):
    Consumer = _BulkConsumer
