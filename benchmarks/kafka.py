"""Workers against Quix Streams and Faust with VADER, on a second core, and the time from Kafka to the API."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from benchmarks.corpus import BRANDS, distinct_texts, post_lines
from benchmarks.kafka_latency import RATE, latencies
from benchmarks.measure import data_folder, redis_cpu_seconds
from benchmarks.replay import BRAND_OPTIONS
from tests.stack.install import cached, install_apart
from tests.stack.rig import Rig
from tests.stack.servers import Kafka, Process
from tests.stack.workers import eventually

PACKED_POSTS = 300_000
POSTS_A_RECORD = 500
SINGLE_POSTS = 80_000
# Asking costs a peer's Redis some CPU time, which counts against it.
PEER_POLL_SECONDS = 0.2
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


@contextmanager
def new_rig(broker: Kafka) -> Iterator[Rig]:
    # The session has to outlast the freeze in `race`.
    kafka = f"{broker.address}?prefix=run-{next(_runs)}&session_timeout=40"
    with TemporaryDirectory() as folder, Rig(Path(folder), kafka) as rig:
        yield rig


def race(
    rig: Rig, consumers: Sequence[Process], values: Sequence[bytes], counted: Callable[[], int]
) -> Rates:
    """Times a backlog, with the consumers already warm. CPU time is theirs and Redis's."""
    processes = [psutil.Process(consumer.popen.pid) for consumer in consumers]

    def cpu_seconds() -> float:
        used = sum(sum(process.cpu_times()[:4]) for process in processes)
        return used + redis_cpu_seconds(rig.store.connection)

    def megabytes_after(posts: int) -> int:
        eventually(lambda: counted() >= posts, f"{posts:,} posts")
        return processes[0].memory_info().rss >> 20

    warm_up, backlog = values[: len(values) // 20], values[len(values) // 20 :]
    early, timed = (sum(value.count(b"\n") + 1 for value in part) for part in (warm_up, backlog))
    rig.publish(warm_up)
    megabytes_after(early)
    for consumer in consumers:
        consumer.signal(signal.SIGSTOP)
    rig.publish(backlog)
    cpu, start = cpu_seconds(), time.perf_counter()
    for consumer in consumers:
        consumer.signal(signal.SIGCONT)
    megabytes = megabytes_after(early + timed // 5), megabytes_after(early + timed)
    return Rates(timed / (cpu_seconds() - cpu), timed / (time.perf_counter() - start), megabytes)


def ours(broker: Kafka, values: Sequence[bytes], workers: int = 1, cores: int = 2) -> Rates:
    with new_rig(broker) as rig:
        started = [rig.start_worker(*BRAND_OPTIONS) for _ in range(workers)]
        share = len(rig.cluster.setting.inputs) * rig.partitions // workers
        eventually(lambda: all(worker.partitions() == share for worker in started), "an even share each")
        for process in (*started, rig.redis):
            for thread in psutil.Process(process.popen.pid).threads():
                os.sched_setaffinity(thread.id, sorted(os.sched_getaffinity(0))[:cores])
        return race(rig, started, values, lambda: rig.ledger().counted)


def peer(broker: Kafka, values: Sequence[bytes], python: Path, script: str) -> Rates:
    with new_rig(broker) as rig:

        def counted() -> int:
            """Mentions, of which a few posts have two. So a peer's clock stops a little early."""
            time.sleep(PEER_POLL_SECONDS)
            hashes = rig.store.connection.pipeline(("HVALS", f"peer:{brand}") for brand in BRANDS)
            return sum(sum(map(int, counts)) for counts in hashes)

        command = [python, "-m", script, broker.address, rig.topic, rig.redis.url, *BRANDS]
        env = os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)}
        return race(rig, [rig.enter_context(Process(command, rig.folder / "peer.log", env))], values, counted)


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
        one = ours(broker, packed)
        quix = peer(broker, packed, quix_python, "benchmarks.quix_peer")
        compare(f"{POSTS_A_RECORD} posts a record", "Quix Streams with VADER", quix, one)
        narrow, two = ours(broker, packed, cores=1), ours(broker, packed, workers=2)
        print(f"  a worker and Redis on one core: {narrow}")
        print(f"  two workers and Redis on two cores: {two}")
        print(f"  a second core and worker: {two.per_second / narrow.per_second:.2f} x")
        print(f"  a second worker on the same two cores: {two.per_second / one.per_second:.2f} x")
        faust = peer(broker, singles, Path(sys.executable), "benchmarks.faust_peer")
        compare("One post a record", "Faust with VADER", faust, ours(broker, singles))
        with new_rig(broker) as rig:
            median, p99, worst = latencies(rig, texts)
        print(
            f"From Kafka to the API at {RATE:,} posts a second, one a record: median {median:.0f} ms, "
            f"99th percentile {p99:.0f} ms, slowest {worst:.0f} ms"
        )


if __name__ == "__main__":
    main(data_folder())
