"""`brandpulse replay` with nothing configured, against a plain VADER script and against VADER alone."""

import os
import sys
import tempfile
from pathlib import Path

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from benchmarks import plain_script
from benchmarks.corpus import BRANDS, distinct_texts, write_recording
from benchmarks.measure import BRANDPULSE, Usage, cpu_seconds, data_folder, redis_cpu_seconds, run
from brandpulse.stream.store.persistence import server_info
from brandpulse.stream.store.private import private_redis
from brandpulse.stream.store.store import Store

SIZES = (200_000, 1_000_000)
BRAND_OPTIONS = [part for brand in BRANDS for part in ("--brand", brand)]


def replay(recording: Path, count: int, cores: set[int]) -> tuple[Usage, float]:
    """What the command and its Redis used together, and Redis's bytes for each mention."""
    everywhere = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    data_dir = Path(tempfile.mkdtemp(dir=recording.parent))
    # Joining the private server here lets its use be read after the command has left.
    with private_redis(data_dir) as connection:
        usage = run([BRANDPULSE, "replay", recording, *BRAND_OPTIONS], data_dir)
        total = usage._replace(cpu_seconds=usage.cpu_seconds + redis_cpu_seconds(connection))
        mentions = sum(sum(Store(connection).totals(brand)) for brand in BRANDS)
        assert mentions >= count, f"only {mentions} of {count} posts were stored"
        stored_bytes = int(server_info(connection)["used_memory"])
    os.sched_setaffinity(0, everywhere)
    return total, stored_bytes / mentions


def script(recording: Path) -> Usage:
    data_dir = Path(tempfile.mkdtemp(dir=recording.parent))
    with private_redis(data_dir) as connection:
        url = f"unix://{connection.address}"
        usage = run([sys.executable, plain_script.__file__, recording, url, *BRANDS], data_dir)
        return usage._replace(cpu_seconds=usage.cpu_seconds + redis_cpu_seconds(connection))


def main(data: Path) -> None:
    texts = distinct_texts(data)
    sample, vader = texts[:50_000], SentimentIntensityAnalyzer().polarity_scores
    bare_rate = len(sample) / cpu_seconds({"VADER": lambda: list(map(vader, sample))}, rounds=3)["VADER"]
    print(f"VADER alone: {bare_rate:,.0f} posts per CPU-second")
    first, second, *_ = sorted(os.sched_getaffinity(0))
    for count in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            recording = write_recording(Path(folder) / "posts.jsonl", texts, count)
            peer = script(recording)
            one, _ = replay(recording, count, {first})
            two, bytes_each = replay(recording, count, {first, second})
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
