"""Matching 500 brands against matching 5, on the airline posts and on Vietnamese reviews."""

import gzip
import random
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec

from brandpulse.stream.brands import Brand
from brandpulse.stream.matcher import Matcher
from brandpulse.stream.post import Post

ROUNDS = 7
BATCH = 1000
NAMED = ("United", "US Airways", "JetBlue", "Shopee", "Điện Máy Xanh")
SYLLABLES = (
    "ba",
    "co",
    "del",
    "fly",
    "go",
    "hòa",
    "in",
    "lux",
    "mi",
    "nam",
    "on",
    "phát",
    "ser",
    "the",
    "vi",
)
# The shapes of real queries. Their context words are common in the posts, as they would be in use.
SHAPES = (
    '"{0}"',
    '@{1} OR #{1} OR "{0}"',
    '"{0}" AND (flight OR service OR "giao hàng") NOT job',
    '"{0}" NEAR/5 (delay* OR cancel*) OR @{1}',
    '"{0}" OR {1}*',
)


class Row(msgspec.Struct):
    text: str


def read_posts(folder: Path) -> list[Post]:
    rows = msgspec.json.Decoder(Row).decode_lines(
        gzip.decompress(min(folder.glob("*.jsonl.gz")).read_bytes())
    )
    return [Post("benchmark", str(number), row.text) for number, row in enumerate(rows)]


def make_brands(count: int) -> list[Brand]:
    """Five brands that the posts name, then invented ones."""
    chance = random.Random(0)
    names = dict.fromkeys(NAMED)
    while len(names) < count:
        names[chance.choice(("", " ")).join(chance.sample(SYLLABLES, 3))] = None
    return [
        Brand(str(number), name, SHAPES[number % len(SHAPES)].format(name, name.replace(" ", "")))
        for number, name in enumerate(names)
    ]


def cost(brands: Sequence[Brand], posts: Sequence[Post]) -> float:
    """Microseconds of CPU a post, on a new matcher, which remembers no spelling."""
    matcher = Matcher(brands)
    started = time.process_time()
    for first in range(0, len(posts), BATCH):
        matcher.match(posts[first : first + BATCH])
    return (time.process_time() - started) / len(posts) * 1e6


def main(data: Path) -> None:
    few, many = make_brands(5), make_brands(500)
    for name in ("en/airline", "vi/shopee-30k"):
        posts = read_posts(data / name)
        rounds = [(cost(few, posts), cost(many, posts)) for _ in range(ROUNDS)]
        five, five_hundred = map(min, zip(*rounds, strict=True))
        print(
            f"{name}: {five:.2f} µs a post with 5 brands, {five_hundred:.2f} with 500, "
            f"ratio {five_hundred / five:.2f} (target: at most 2)"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
