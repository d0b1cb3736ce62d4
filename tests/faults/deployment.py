"""Kafka, workers, Triton and Redis, and each way in which they are made to fail."""

import os
import random
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from brandpulse.inference.triton.repository import write_repository
from brandpulse.stream.errors import UnavailableError
from brandpulse.stream.store import connection
from brandpulse.stream.store.persistence import server_info
from brandpulse.stream.store.store import Store
from tests.faults.feed import BRAND_OPTIONS
from tests.faults.relay import Relay
from tests.stack.servers import Kafka, Process, Redis, Triton
from tests.stack.workers import Worker, eventually

SESSION_SECONDS = 2
TRITON_TIMEOUT_SECONDS = 2
WORKERS = 2
MOST_LOST_BYTES = 2**20


class Deployment:
    def __init__(self, folder: Path, chance: random.Random, running: ExitStack) -> None:
        self._folder = folder
        self._chance = chance
        self._running = running
        write_repository("fast", folder / "models")
        self.broker = running.enter_context(Kafka(folder / "kafka"))
        self.triton = running.enter_context(Triton(folder / "triton", folder / "models"))
        self.redis = running.enter_context(Redis(folder / "redis"))
        self.relay = running.enter_context(Relay(self.redis.port))
        self.store = Store(running.enter_context(closing(connection.Connection(self.redis.url))))
        self.kafka = f"{self.broker.address}?session_timeout={SESSION_SECONDS}"
        self.slowest_stop = 0.0
        self.workers = [self._new_worker() for _ in range(WORKERS)]

    def check_workers(self) -> None:
        for worker in self.workers:
            assert worker.popen.poll() is None, f"a worker has ended by itself:\n{worker.last_words()}"

    def kill_worker(self) -> None:
        self._take_worker().kill()
        self.workers.append(self._new_worker())

    def freeze_worker(self) -> None:
        """For long enough that its group drops it."""
        self._hang(self._chance.choice(self.workers), SESSION_SECONDS + 1)

    def join_and_leave(self) -> None:
        self.workers.append(self._new_worker())
        self.stop(self._take_worker())

    def kill_triton(self) -> None:
        self._restart(self.triton)

    def kill_broker(self) -> None:
        self._restart(self.broker)

    def kill_redis(self) -> None:
        self._await_redis()
        self._restart(self.redis)
        self._await_redis()

    def hang_triton(self) -> None:
        self._hang(self.triton, TRITON_TIMEOUT_SECONDS)
        # Triton can abort on a lock of its shared memory as it wakes, and a supervisor would restart it.
        time.sleep(2)
        if self.triton.popen.poll() is not None:
            self._restart(self.triton)

    def hang_broker(self) -> None:
        self._hang(self.broker, SESSION_SECONDS)

    def hang_redis(self) -> None:
        self._hang(self.redis, connection.TIMEOUT_SECONDS)

    def fill_redis(self) -> None:
        self.store.connection.call("CONFIG", "SET", "maxmemory", 1)
        time.sleep(1 + self._chance.random())
        self.store.connection.call("CONFIG", "SET", "maxmemory", 0)

    def lose_reply(self) -> None:
        """It falls on the next write, which the posts that are being fed will cause."""
        self.relay.replies_to_lose.release()

    def lose_redis_writes(self) -> None:
        """As after a power cut: the end of its log is gone, and the group's offsets are ahead."""
        time.sleep(1.5)
        self._await_redis()
        self.redis.kill()
        log = max(self.redis.log.parent.rglob("*.incr.aof"), key=lambda file: int(file.name.split(".")[-3]))
        os.truncate(log, max(0, log.stat().st_size - self._chance.randint(1, MOST_LOST_BYTES)))
        self.redis.start()
        self._await_redis()

    def stop(self, worker: Worker) -> None:
        self.slowest_stop = max(self.slowest_stop, worker.terminate())

    def _new_worker(self) -> Worker:
        triton = f"{self.triton.address}?timeout={TRITON_TIMEOUT_SECONDS}"
        settings = {"kafka": self.kafka, "redis": self.relay.url, "triton": triton}
        return self._running.enter_context(Worker(self._folder / "workers", settings, *BRAND_OPTIONS))

    def _take_worker(self) -> Worker:
        return self.workers.pop(self._chance.randrange(len(self.workers)))

    def _restart(self, server: Process) -> None:
        server.kill()
        time.sleep(self._chance.random())
        server.start()

    def _hang(self, process: Process, seconds: float) -> None:
        process.signal(signal.SIGSTOP)
        time.sleep(seconds + 0.5 + self._chance.random())
        process.signal(signal.SIGCONT)

    def _await_redis(self) -> None:
        def loaded() -> bool:
            with suppress(UnavailableError):
                self.store.connection.call("DBSIZE")
                return server_info(self.store.connection)["aof_rewrite_in_progress"] == "0"
            return False

        eventually(loaded, "Redis to load its data and rewrite its log")


FAULTS: tuple[Callable[[Deployment], None], ...] = (
    Deployment.kill_worker,
    Deployment.freeze_worker,
    Deployment.join_and_leave,
    Deployment.kill_triton,
    Deployment.kill_broker,
    Deployment.kill_redis,
    Deployment.hang_triton,
    Deployment.hang_broker,
    Deployment.hang_redis,
    Deployment.fill_redis,
    Deployment.lose_reply,
    Deployment.lose_redis_writes,
)
