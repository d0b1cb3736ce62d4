"""Numbered posts from a seed, with repeats, edits, deletions and records that cannot be read."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from brandpulse.stream.brands import Brand
from brandpulse.stream.formats.records import encode_items
from brandpulse.stream.post import Deletion, Item, Notice, Post
from tests.support import MARCH_2026

BRANDS = [Brand.from_name(name) for name in ("Acme", "Globex", "Initech")]
BRAND_OPTIONS = [f"--brand={brand.name}" for brand in BRANDS]
CHUNK = 250
OUTSIDE_SHARE = 0.1
BAD_RECORDS = (
    b"this is not JSON",
    b'{"text": "Acme caf\xe9 is not UTF-8"}',
    b"null",
    None,
    b'{"id": "huge", "text": "Acme ' + b"long " * 120_000 + b'"}',
    b"[" * 50_000 + b"]" * 50_000,
    b'{"id": "no text"}',
)

_WORDINGS = (
    "I love {0}, the {2} was wonderful",
    "{0} ruined my {2}, never again",
    "Has anyone tried the new {2} from @{0}?",
    "{0} is great but {1} has an awful {2}",
    "Dịch vụ của {0} quá tệ, tôi rất thất vọng",
    "Nothing to say about the {2} today",
)
_THINGS = ("order", "delivery", "app", "refund", "support team", "update")
_SPACING_MS = 2_000


class Chunk(NamedTuple):
    # For our own producer.
    items: list[Item]
    # One post a record, as an outside producer sends them, and records that are no post.
    values: list[bytes | None]


def chunks(seed: int, posts: int) -> Iterator[Chunk]:
    chance = random.Random(seed)
    for index, first in enumerate(range(0, posts, CHUNK)):
        chunk = Chunk(
            [Notice("like")], [BAD_RECORDS[index // 4 % len(BAD_RECORDS)]] if index % 4 == 0 else []
        )
        for number in range(first, min(posts, first + CHUNK)):
            post = _post(number, chance)
            if chance.random() < OUTSIDE_SHARE:
                fields = ("id", "text", "created_at", "author", "followers")
                row = {field: getattr(post, field) for field in fields}
                chunk.values.insert(chance.randint(0, len(chunk.values)), json.dumps(row).encode())
            else:
                chunk.items.extend([post, *_sequels(post, chance)])
        yield chunk


def write_recording(path: Path, posts: int) -> Path:
    with path.open("wb") as file:
        for items, values in chunks(0, posts):
            file.write(encode_items(items))
            file.writelines(value + b"\n" for value in values if value)
    return path


def _post(number: int, chance: random.Random) -> Post:
    author = chance.randrange(5000)
    created_at = MARCH_2026 + number * _SPACING_MS
    source = "youtube" if number % 5 == 0 else "x"
    return Post(source, str(number), _text(chance), created_at, author=f"user{author}", followers=author * 7)


def _text(chance: random.Random) -> str:
    names = [brand.name for brand in chance.sample(BRANDS, 2)]
    return f"{chance.choice(_WORDINGS).format(*names, chance.choice(_THINGS))} {chance.randrange(10**6)}"


def _sequels(post: Post, chance: random.Random) -> list[Item]:
    match chance.randrange(100):
        case 0 | 1:
            return [post]
        case 2:
            return [
                Post(post.source, post.id, _text(chance), post.created_at, author=post.author, revision=1)
            ]
        case 3:
            return [Deletion(post.source, post.id)]
    return []
