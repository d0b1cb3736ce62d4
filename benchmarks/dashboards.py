"""How long every dashboard query takes over HTTP, with a tenth of a million stored mentions and with all.

The server is `brandpulse serve` in a process of its own. Each round asks for a range that no earlier one
did. The last column is measured while posts keep arriving, some of them for days long past.
"""

import csv
import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC
from itertools import count
from pathlib import Path

import httpx
import numpy as np

from benchmarks.measure import BRANDPULSE, data_folder
from brandpulse.dashboards.metrics.times import DAY, HOUR, local
from brandpulse.inference.sentiment import LABELS, Passage, Scores
from brandpulse.stream.brands import Brand
from brandpulse.stream.pipeline import Pipeline
from brandpulse.stream.post import Post, now_ms
from brandpulse.stream.store.private import private_redis
from brandpulse.stream.store.store import Store
from brandpulse.stream.store.writer import Receipt

MENTIONS = 1_000_000
DAYS = 90
BRANDS = {"acme": 0.5, "globex": 0.2, "initech": 0.15, "hooli": 0.1, "vandelay": 0.05}
ARRIVALS_PER_SECOND = 1000
ROUNDS = 20
TARGET_MS = 100

# Those without a brand cover all five. Acme has half of the mentions.
QUERIES = (
    "overview",
    "overview?source=x&language=en&kind=original",
    "series",
    "series?interval=1d",
    "breakdown?by=source",
    "breakdown?by=kind",
    "drivers?brand=acme",
    "drivers?brand=acme&label=positive",
    "influencers",
    "influencers?brand=acme&role=advocate",
    "campaigns",
    "creators",
    "campaign-days?campaign=spring",
    "alerts",
    "annotations",
    "posts",
    "posts?order=engagement&label=negative",
    "posts?author=user7",
    "posts?brand=acme&term=%23spring",
    "posts?brand=acme&term=customer+service",
)
UNRANGED = ("status", "brands", "sources", "choices?of=source")


class Feed:
    """Real complaints and praise under invented names. It scores them too, by their recorded labels."""

    def __init__(self, data: Path, store: Store) -> None:
        with (data / "recordings/airline-tweets.csv").open(encoding="utf-8-sig", newline="") as file:
            self._texts = [
                (re.sub(r"@\w+", "", r["text"]), r["airline_sentiment"]) for r in csv.DictReader(file)
            ]
        self._random = np.random.default_rng(0)
        self._ids = count()
        self._labels: dict[str, str] = {}
        self._pipeline = Pipeline([Brand.from_name(name) for name in BRANDS], self, store)

    def score(self, passages: Sequence[Passage]) -> Scores:
        labels = [LABELS.index(self._labels[passage.text]) for passage in passages]
        return Scores(["en"] * len(labels), np.eye(3, dtype=np.float32)[labels])

    def fill(self, size: int, end: int) -> None:
        """A daily rhythm, with a surge every week."""
        minutes = np.arange(DAYS * 1440)
        weights = (1 + 0.7 * np.sin(minutes * 2 * np.pi / 1440)) * np.where(
            minutes % 10080 // 60 == 100, 8, 1
        )
        times = end - DAYS * DAY + 60_000 * self._random.choice(minutes, size, p=weights / weights.sum())
        for batch in np.array_split(np.sort(times + self._random.integers(0, 60_000, size)), size // 4000):
            self.send(batch.tolist())

    def send(self, times: list[int]) -> None:
        random, size = self._random, len(times)
        brands = random.choice(list(BRANDS), size, p=list(BRANDS.values())).tolist()
        texts = random.integers(0, len(self._texts), size).tolist()
        # About half of the posts are by someone who writes only once.
        authors = (10**7 * random.random(size) ** 6).astype(int).tolist()
        self._labels.clear()
        posts = []
        for at, brand, line, author in zip(times, brands, texts, authors, strict=True):
            number, (words, label) = next(self._ids), self._texts[line]
            text = f"@{brand} {words} {number if number % 10 else '#spring'}"
            self._labels[text] = label
            source = "x" if author % 4 else "bluesky"
            posts.append(
                Post(source, str(number), text, at, None, f"user{author}", author % 9973, number % 37)
            )
        self._pipeline.process(posts, Receipt("benchmark"))

    @contextmanager
    def arriving(self) -> Iterator[None]:
        def run() -> None:
            for tick in count(1):
                late = [now_ms() - int(self._random.integers(DAYS * DAY))] if tick % 50 == 0 else []
                self.send([now_ms()] * (ARRIVALS_PER_SECOND // 50) + late)
                if stop.wait(0.02):
                    return

        stop = threading.Event()
        thread = threading.Thread(target=run)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()


@contextmanager
def server(folder: Path, end: int) -> Iterator[httpx.Client]:
    first, last = (local(end - days * DAY, UTC).date() for days in (35, 8))
    (folder / "brandpulse.toml").write_text(
        'data_dir = "."\ntimezone = "Asia/Ho_Chi_Minh"\n'
        f'[campaigns.spring]\nbrand = "acme"\nstart = {first}\nend = {last}\n'
        'hashtags = ["spring"]\ncreators = ["user1", "user2", "user3"]\ncost = 5000\n'
    )
    command = [str(BRANDPULSE), "serve", "--port", "0"]
    env = {name: value for name, value in os.environ.items() if not name.startswith("BRANDPULSE_")}
    with subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            with httpx.Client(base_url=f"{process.stderr.readline().split()[2]}/api/", timeout=60) as client:
                yield client
        finally:
            process.terminate()


def p95(client: httpx.Client, end: int) -> dict[str, float]:
    """Half of the ranges span nearly everything, and the rest are 45 days with a full period before them."""
    seconds: dict[str, list[float]] = {query: [] for query in (*QUERIES, *UNRANGED)}
    for turn in range(ROUNDS):
        start = end - (45 if turn % 2 else DAYS) * DAY + turn * HOUR
        for query, taken in seconds.items():
            url = httpx.URL(query)
            began = time.perf_counter()
            client.get(url.copy_add_param("from", start) if query in QUERIES else url).raise_for_status()
            taken.append(time.perf_counter() - began)
    return {query: 1000 * float(np.percentile(taken, 95)) for query, taken in seconds.items()}


def main(data: Path) -> None:
    end = now_ms()
    with tempfile.TemporaryDirectory() as name, private_redis(Path(name)) as connection:
        feed, columns = Feed(data, Store(connection)), {}
        for stored, added in ((MENTIONS // 10, MENTIONS // 10), (MENTIONS, MENTIONS - MENTIONS // 10)):
            feed.fill(added, end)
            with server(Path(name), end) as client:
                columns[f"{stored:,}"] = p95(client, end)
                if stored == MENTIONS:
                    with feed.arriving():
                        columns["arriving"] = p95(client, end)
    print(f"{'95th percentile in ms, by stored mentions':48}" + "".join(f"{title:>11}" for title in columns))
    for query in (*QUERIES, *UNRANGED):
        print(f"{query:48}" + "".join(f"{column[query]:11.1f}" for column in columns.values()))
    slowest = (max(column.values()) / TARGET_MS for column in columns.values())
    print(f"{f'slowest / {TARGET_MS} ms':48}" + "".join(f"{ratio:11.2f}" for ratio in slowest))


if __name__ == "__main__":
    main(data_folder())
