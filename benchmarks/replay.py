"""`brandpulse replay` with nothing configured, against a plain VADER script and against VADER alone."""

import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from benchmarks import plain_script
from benchmarks.corpus import BRANDS, distinct_texts, write_recording
from benchmarks.measure import (
    BRANDPULSE,
    Usage,
    cpu_and_memory,
    cpu_seconds,
    data_folder,
    launched,
    redis_cpu_seconds,
)
from benchmarks.turns import Contender, race
from brandpulse.stream.store.connection import Connection
from brandpulse.stream.store.persistence import server_info
from brandpulse.stream.store.private import private_redis
from brandpulse.stream.store.store import Store

SIZES = (200_000, 1_000_000)
BRAND_OPTIONS = [part for brand in BRANDS for part in ("--brand", brand)]


class Entrant(ExitStack):
    """A command that is frozen at its start, with a private Redis of its own on the same cores."""

    def __init__(self, recording: Path, count: int, cores: set[int], *, is_peer: bool = False) -> None:
        super().__init__()
        self._count, self._is_peer = count, is_peer
        data_dir = Path(tempfile.mkdtemp(dir=recording.parent))
        everywhere = os.sched_getaffinity(0)
        os.sched_setaffinity(0, cores)
        # Joining the private server here lets its use be read after the command has left.
        self._redis = self.enter_context(private_redis(data_dir))
        ours: list[str | Path] = [BRANDPULSE, "replay", recording, *BRAND_OPTIONS]
        theirs = [
            sys.executable,
            plain_script.__file__,
            str(recording),
            f"unix://{self._redis.address}",
            *BRANDS,
        ]
        self._launcher = self.enter_context(launched(theirs if is_peer else ours, data_dir))
        self.contender = Contender([self._launcher], self._progress)
        self.contender.freeze()
        os.sched_setaffinity(0, everywhere)

    def usage(self) -> Usage:
        """What the command and its Redis used together."""
        cpu, megabytes = cpu_and_memory(self._launcher)
        usage = Usage(self.contender.wall_seconds, cpu + redis_cpu_seconds(self._redis), megabytes)
        assert self._mentions() >= self._count, f"only {self._mentions()} of {self._count} posts were stored"
        return usage

    def bytes_a_mention(self) -> float:
        return int(server_info(self._redis)["used_memory"]) / self._mentions()

    def _mentions(self) -> int:
        return (
            peer_mentions(self._redis)
            if self._is_peer
            else sum(chain(*map(Store(self._redis).totals, BRANDS)))
        )

    def _progress(self) -> float:
        return 1 if self._launcher.poll() is not None else min(self._mentions() / self._count, 0.999)


def peer_mentions(connection: Connection) -> int:
    return sum(map(int, chain(*connection.pipeline(("HVALS", f"peer:{brand}") for brand in BRANDS))))


def compare(recording: Path, count: int, cores: Sequence[int]) -> tuple[Usage, Usage, Usage, float]:
    """The script, `replay` on one of the cores and on all, and Redis's bytes for each mention."""
    with (
        Entrant(recording, count, set(cores), is_peer=True) as peer,
        Entrant(recording, count, {cores[0]}) as one,
        Entrant(recording, count, set(cores)) as two,
    ):
        race([peer.contender, one.contender, two.contender])
        return peer.usage(), one.usage(), two.usage(), two.bytes_a_mention()


def main(data: Path) -> None:
    texts = distinct_texts(data)
    sample, vader = texts[:50_000], SentimentIntensityAnalyzer().polarity_scores
    bare_rate = len(sample) / cpu_seconds({"VADER": lambda: list(map(vader, sample))}, rounds=3)["VADER"]
    print(f"VADER alone: {bare_rate:,.0f} posts per CPU-second")
    first, second, *_ = sorted(os.sched_getaffinity(0))
    for count in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            recording = write_recording(Path(folder) / "posts.jsonl", texts, count)
            peer, one, two, bytes_each = compare(recording, count, (first, second))
        print(f"{count:,} posts")
        for name, usage in {"plain script": peer, "replay, one core": one, "replay, two cores": two}.items():
            rate = count / usage.cpu_seconds
            print(
                f"  {name}: {rate:,.0f} per CPU-second "
                f"({peer.cpu_seconds / usage.cpu_seconds:.2f} x the script, "
                f"{rate / bare_rate:.2f} x VADER alone), {count / usage.wall_seconds:,.0f} a second "
                f"({peer.wall_seconds / usage.wall_seconds:.2f} x the script), {usage.peak_megabytes:.0f} MB"
            )
        print(f"  a second core: {one.wall_seconds / two.wall_seconds:.2f} x")
        print(f"  Redis: {bytes_each:.0f} bytes a mention, with its text")


if __name__ == "__main__":
    main(data_folder())
