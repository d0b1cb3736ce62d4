"""Distinct real posts from a data folder."""

import gzip
import random
from collections.abc import Iterator
from pathlib import Path

import msgspec

BRANDS = ("acme", "globex", "initech", "umbrella", "hooli")
ENGLISH = ("en/sentiment140", "en/semeval_a", "en/airline")
VIETNAMESE = ("vi/vs-2017", "vi/vlsp2016", "vi/aivivn2019")
MARCH_2026 = 1_772_323_200


class _Row(msgspec.Struct):
    text: str


def distinct_texts(data: Path, sets: tuple[str, ...] = ENGLISH) -> list[str]:
    """Every text of these sets once, in a fixed random order."""
    decode = msgspec.json.Decoder(_Row).decode_lines
    files = [file for name in sets for file in sorted((data / name).glob("*.jsonl.gz"))]
    if not files:
        raise SystemExit(f"{data} holds none of {', '.join(sets)}")
    texts = list(
        dict.fromkeys(row.text for file in files for row in decode(gzip.decompress(file.read_bytes())))
    )
    random.Random(0).shuffle(texts)
    return texts


def post_lines(texts: list[str], count: int) -> Iterator[bytes]:
    """Plain JSON posts over 30 days, each a real text addressed to one of `BRANDS`.

    Every post matches, so every post is scored. A text that has to be used again gets another brand.
    """
    chance = random.Random(0)
    for number in range(count):
        round_, position = divmod(number, len(texts))
        yield msgspec.json.encode(
            {
                "id": str(1_700_000_000_000_000_000 + number),
                "text": f"@{BRANDS[(position + round_) % len(BRANDS)]} {texts[position]}",
                "created_at": MARCH_2026 + number * 30 * 86_400 // count,
                "author": f"user{chance.randrange(1 + count // 3)}",
                "followers": int(chance.lognormvariate(5, 2)),
            }
        )


def write_recording(path: Path, texts: list[str], count: int) -> Path:
    with path.open("wb") as file:
        file.writelines(line + b"\n" for line in post_lines(texts, count))
    return path
