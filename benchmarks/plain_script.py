"""The peer of `replay`: parse, match, VADER and pipelined Redis counts, as a careful person would write it.

Arguments: a JSON Lines file, a Redis URL, then the brands.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import msgspec
import redis
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

BATCH = 2000
# VADER's authors call a compound score neutral within this distance of 0.
THRESHOLD = 0.05


class Post(msgspec.Struct):
    text: str
    created_at: int


class VaderCounter:
    def __init__(self, redis_url: str, brands: Sequence[str]) -> None:
        self._redis = redis.Redis.from_url(redis_url, protocol=2)
        self._find = re.compile(rf"\b(?:{'|'.join(brands)})\b").findall
        self._score = SentimentIntensityAnalyzer().polarity_scores
        self._decode = msgspec.json.Decoder(Post).decode

    def count(self, lines: Iterable[bytes]) -> None:
        counts: Counter[tuple[str, int, str]] = Counter()
        for post in map(self._decode, lines):
            if brands := self._find(post.text.lower()):
                compound = self._score(post.text)["compound"]
                label = (
                    "positive"
                    if compound >= THRESHOLD
                    else "negative"
                    if compound <= -THRESHOLD
                    else "neutral"
                )
                for brand in set(brands):
                    counts[brand, post.created_at // 3600, label] += 1
        pipeline = self._redis.pipeline(transaction=False)
        for (brand, hour, label), count in counts.items():
            pipeline.hincrby(f"peer:{brand}", f"{hour}:{label}", count)
        pipeline.execute()


if __name__ == "__main__":
    counter = VaderCounter(sys.argv[2], sys.argv[3:])
    with Path(sys.argv[1]).open("rb") as file:
        while batch := list(islice(file, BATCH)):
            counter.count(batch)
