"""Workers against Quix Streams and Faust with VADER, on a second core, and the time from Kafka to the API."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from benchmarks.corpus import BRANDS, distinct_texts, post_lines
from benchmarks.kafka_latency import RATE, latencies
from benchmarks.measure import data_folder, redis_cpu_seconds
from benchmarks.replay import BRAND_OPTIONS, peer_mentions
from benchmarks.turns import Contender, race
from tests.stack.install import cached, install_apart
from tests.stack.rig import Rig
from tests.stack.servers import Kafka, Process
from tests.stack.workers import eventually

PACKED_POSTS = 300_000
POSTS_A_RECORD = 500
SINGLE_POSTS = 80_000
# Quix Streams pins libraries that we use too, so it gets an environment of its own.
QUIX = ("quixstreams==3.28.1", "msgspec", "redis[hiredis]", "vaderSentiment")

_runs = count()


class Rates(NamedTuple):
    per_cpu_second: float
    per_second: float
    # The first consumer's, when a fifth of the backlog is done and when all is.
    megabytes: tuple[int, int]

    def __str__(self) -> str:
        memory = "{} MB, then {} MB".format(*self.megabytes)
        return f"{self.per_cpu_second:,.0f} posts per CPU-second, {self.per_second:,.0f} a second, {memory}"


class Entrant(NamedTuple):
    rig: Rig
    consumers: Sequence[Process]
    counted: Callable[[], int]


class Backlog:
    """Times one entrant, which has counted `early` posts, on `timed` more. CPU time includes Redis's."""

    def __init__(self, entrant: Entrant, early: int, timed: int) -> None:
        self._entrant, self._early, self._timed = entrant, early, timed
        self._processes = [psutil.Process(consumer.popen.pid) for consumer in entrant.consumers]
        self.contender = Contender([consumer.popen for consumer in entrant.consumers], self._progress)
        self.contender.freeze()
        self._cpu_before = self._cpu_seconds()
        self._cpu_spent = 0.0
        self._megabytes: list[int] = []

    def rates(self) -> Rates:
        per_second = self._timed / self.contender.wall_seconds
        return Rates(self._timed / self._cpu_spent, per_second, (self._megabytes[0], self._megabytes[-1]))

    def _progress(self) -> float:
        done = (self._entrant.counted() - self._early) / self._timed
        self._cpu_spent = self._cpu_seconds() - self._cpu_before
        if done >= 0.2:
            self._megabytes.append(self._processes[0].memory_info().rss >> 20)
        return done

    def _cpu_seconds(self) -> float:
        used = sum(sum(process.cpu_times()[:4]) for process in self._processes)
        return used + redis_cpu_seconds(self._entrant.rig.store.connection)


@contextmanager
def new_rig(broker: Kafka) -> Iterator[Rig]:
    # The session has to outlast the freeze in `work_off`.
    kafka = f"{broker.address}?prefix=run-{next(_runs)}&session_timeout=60"
    with TemporaryDirectory() as folder, Rig(Path(folder), kafka) as rig:
        yield rig


def work_off(values: Sequence[bytes], *openers: AbstractContextManager[Entrant]) -> list[Rates]:
    """Each entrant warms up, and then they take turns at a backlog of the same records."""
    warm_up, rest = values[: len(values) // 20], values[len(values) // 20 :]
    early, timed = (sum(value.count(b"\n") + 1 for value in part) for part in (warm_up, rest))
    with ExitStack() as stack:
        entrants = list(map(stack.enter_context, openers))
        for entrant in entrants:
            entrant.rig.publish(warm_up)
        eventually(lambda: all(entrant.counted() >= early for entrant in entrants), "the warm-up")
        backlogs = [Backlog(entrant, early, timed) for entrant in entrants]
        for entrant in entrants:
            entrant.rig.publish(rest)
        race([backlog.contender for backlog in backlogs])
        return [backlog.rates() for backlog in backlogs]


@contextmanager
def ours(broker: Kafka, workers: int = 1, cores: int = 2) -> Iterator[Entrant]:
    with new_rig(broker) as rig:
        started = [rig.start_worker(*BRAND_OPTIONS) for _ in range(workers)]
        share = len(rig.cluster.setting.inputs) * rig.partitions // workers
        eventually(lambda: all(worker.partitions() == share for worker in started), "an even share each")
        for process in (*started, rig.redis):
            for thread in psutil.Process(process.popen.pid).threads():
                os.sched_setaffinity(thread.id, sorted(os.sched_getaffinity(0))[:cores])
        yield Entrant(rig, started, lambda: rig.ledger().counted)


@contextmanager
def peer(broker: Kafka, python: Path, script: str) -> Iterator[Entrant]:
    with new_rig(broker) as rig:
        command = [python, "-m", script, broker.address, rig.topic, rig.redis.url, *BRANDS]
        env = os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)}
        consumer = rig.enter_context(Process(command, rig.folder / "peer.log", env))
        # It counts mentions, of which a few posts have two. So its clock stops a little early.
        yield Entrant(rig, [consumer], lambda: peer_mentions(rig.store.connection))


def compare(work: str, peer_name: str, theirs: Rates, worker: Rates) -> None:
    print(f"{work}\n  {peer_name}: {theirs}")
    print(f"  a worker: {worker} ({worker.per_cpu_second / theirs.per_cpu_second:.2f} x by CPU)", flush=True)


def main(data: Path) -> None:
    texts = distinct_texts(data)
    lines = list(post_lines(texts, PACKED_POSTS))
    packed = [b"\n".join(lines[at : at + POSTS_A_RECORD]) for at in range(0, len(lines), POSTS_A_RECORD)]
    singles = lines[:SINGLE_POSTS]
    quix_python = cached("quix", lambda folder: install_apart(folder, *QUIX)) / "bin" / "python"
    with TemporaryDirectory() as folder, Kafka(Path(folder)) as broker:
        quix, one, narrow, two = work_off(
            packed,
            peer(broker, quix_python, "benchmarks.quix_peer"),
            ours(broker),
            ours(broker, cores=1),
            ours(broker, workers=2),
        )
        compare(f"{POSTS_A_RECORD} posts a record", "Quix Streams with VADER", quix, one)
        print(f"  a worker and Redis on one core: {narrow}")
        print(f"  two workers and Redis on two cores: {two}")
        print(f"  a second core and worker: {two.per_second / narrow.per_second:.2f} x")
        print(f"  a second worker on the same two cores: {two.per_second / one.per_second:.2f} x")
        faust, single = work_off(
            singles, peer(broker, Path(sys.executable), "benchmarks.faust_peer"), ours(broker)
        )
        compare("One post a record", "Faust with VADER", faust, single)
        with new_rig(broker) as rig:
            median, p99, worst = latencies(rig, texts)
        print(
            f"From Kafka to the API at {RATE:,} posts a second, one a record: median {median:.0f} ms, "
            f"99th percentile {p99:.0f} ms, slowest {worst:.0f} ms"
        )


if __name__ == "__main__":
    main(data_folder())
