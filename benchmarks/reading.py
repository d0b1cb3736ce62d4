"""The reader's rate on each format, and its peak memory, at a usual size and at ten times that.

    python -m benchmarks.reading DATA_FOLDER

Files are made from DATA_FOLDER/recordings. Each is read in a process of its own, and timed in CPU time.
"""

import csv
import gzip
import json
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from brandpulse.stream.formats.files import read_items
from brandpulse.stream.formats.options import ReadOptions
from brandpulse.stream.formats.records import decode_record, encode_items

USUAL_ROWS = 20_000
USUAL_BYTES = 5 * 2**20
RECORDINGS = {
    "X v1.1": "twitter-v1/tweet_parser.public_api_sample.json",
    "X v2 pages": "x-v2-pages/twarc-csv.brexit.jsonl",
    "X v2 flat": "x-v2-flat/twarc-csv.flat.jsonl",
    "snscrape": "snscrape/hansheng0512.text-query-tweets.json",
    "Zeeschuimer X": "zeeschuimer/decoder.twitter-test.ndjson",
    "Zeeschuimer TikTok": "zeeschuimer/decoder.tiktok-test.ndjson",
    "Jetstream": "bluesky-jetstream/jetstream.expected_v1.jsonl",
    "Mastodon": "mastodon/bigbone.public_timeline.json",
    "Reddit": "reddit/pushshift-importer.test_comments.json",
    "YouTube": "youtube/python-youtube.by_video_paged_1.json",
    "Facebook": "facebook/python-facebook.comments_p1.json",
}

Rows = Iterator[dict[str, Any]]


def plain_rows(recordings: Path, scale: int) -> Rows:
    with (recordings / "airline-tweets.csv").open(encoding="utf-8", newline="") as file:
        tweets = list(csv.DictReader(file))
    for number, tweet in enumerate(islice(cycle(tweets), USUAL_ROWS * scale)):
        yield {
            "id": str(number),
            "created_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_770_000_000 + number)),
            "author": tweet["name"],
            "followers": number % 5000,
            "text": tweet["text"],
        }


def write_lines(path: Path, rows: Rows) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def write_lines_without_ids(path: Path, rows: Rows) -> None:
    write_lines(path, ({key: value for key, value in row.items() if key != "id"} for row in rows))


def write_gzip(path: Path, rows: Rows) -> None:
    write_lines(path, rows)
    path.write_bytes(gzip.compress(path.read_bytes(), 1))


def write_array(path: Path, rows: Rows) -> None:
    path.write_text(json.dumps(list(rows)))


def write_csv(path: Path, rows: Rows) -> None:
    first = next(rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([first, first.values(), *(row.values() for row in rows)])


def write_xlsx(path: Path, rows: Rows) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"strings_to_urls": False, "strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(islice(rows, None, None, 4)):
            sheet.write_row(number, 0, row.values() if number else row)


PLAIN: dict[str, Callable[[Path, Rows], None]] = {
    "JSON Lines": write_lines,
    "JSON Lines, no ids": write_lines_without_ids,
    "JSON Lines, gzip": write_gzip,
    "JSON array": write_array,
    "CSV": write_csv,
    "xlsx": write_xlsx,
}


def make_plain(write: Callable[[Path, Rows], None], recordings: Path, path: Path, scale: int) -> None:
    write(path, plain_rows(recordings, scale))


def make_repeated(sample: Path, path: Path, scale: int) -> None:
    content = sample.read_bytes().rstrip() + b"\n"
    path.write_bytes(content * (USUAL_BYTES // len(content) * scale))


def read(path: Path) -> tuple[int, float, float]:
    """Records, microseconds for each, and peak megabytes."""
    start = time.process_time()
    records = sum(1 for _ in read_items([path], ReadOptions()))
    microseconds = (time.process_time() - start) / records * 1e6
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return records, microseconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def per_post(work: Callable[[], object], posts: int) -> float:
    start = time.process_time()
    work()
    return (time.process_time() - start) / posts * 1e6


def compare_with_parsing(path: Path) -> None:
    lines = path.read_bytes().splitlines()
    items = list(read_items([path], ReadOptions()))
    records = [encode_items(items[start : start + 1000]) for start in range(0, len(items), 1000)]
    bundles = [b"\n".join(lines[start : start + 1000]) for start in range(0, len(lines), 1000)]
    work: dict[str, Callable[[], object]] = {
        "json.loads on each line, and no more": lambda: all(map(json.loads, lines)),
        "read_items on the same file": lambda: all(read_items([path], ReadOptions())),
        "decode_record, one plain post a record": lambda: all(decode_record(line, "t:0:0") for line in lines),
        "decode_record, 1,000 plain posts each": lambda: all(
            decode_record(each, "t:0:0") for each in bundles
        ),
        "decode_record, our own records": lambda: all(decode_record(record, "t:0:0") for record in records),
    }
    costs = {name: min(per_post(job, len(items)) for _ in range(5)) for name, job in work.items()}
    for name, cost in costs.items():
        print(f"{name:40}{cost:6.2f} µs{cost / next(iter(costs.values())):6.2f}x")


def main(data: Path) -> None:
    recordings = data / "recordings"
    makers: dict[str, Callable[[Path, int], None]] = {
        name: partial(make_plain, write, recordings) for name, write in PLAIN.items()
    }
    makers |= {name: partial(make_repeated, recordings / sample) for name, sample in RECORDINGS.items()}
    print(f"{'':20}{'records':>9}{'µs each':>9}{'MB':>6}{'10x: µs':>10}{'MB':>6}{'memory':>8}")
    # A child inherits its parent's peak, so the files too are made in children.
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        path = Path(folder, "recording")
        for name, make in makers.items():
            runs = []
            for scale in (1, 10):
                pool.submit(make, path, scale).result()
                runs.append(pool.submit(read, path).result())
            (records, cost, peak), (_, large_cost, large_peak) = runs
            usual = f"{name:20}{records:9,}{cost:9.1f}{peak:6.0f}"
            print(f"{usual}{large_cost:10.1f}{large_peak:6.0f}{large_peak / peak:7.2f}x", flush=True)
        make_plain(write_lines, recordings, path, 1)
        compare_with_parsing(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
