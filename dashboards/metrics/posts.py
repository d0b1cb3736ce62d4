"""The posts behind a figure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from brandpulse.dashboards.metrics import words
from brandpulse.dashboards.metrics.arrays import Column, Positions, smallest
from brandpulse.dashboards.metrics.index import KINDS, Index
from brandpulse.dashboards.metrics.scope import Mentions, Scope
from brandpulse.dashboards.metrics.selection import Order, PostFilter
from brandpulse.dashboards.metrics.shapes import PostRow
from brandpulse.stream.brands import Brand
from brandpulse.stream.post import Post
from brandpulse.stream.store import rows
from brandpulse.stream.store.store import Store

SEARCHED_POSTS = 2000

_PLACE = ("text_block", "text_start", "text_length")
_COLUMNS = (*(name for name in rows.Mention.__struct_fields__ if name != "fingerprint"), "kind")
_ROWS_PER_FETCH = 2000
# How many times its size a sample may look through, to make up for expired text.
_SAMPLE_DEPTH = 3


class Sample:
    """The mentions with the lowest post keys. Keys are hashes, so it is uniform, whatever the arrival."""

    def __init__(self, mentions: Mentions, size: int) -> None:
        keys, depth = mentions["post"], size * _SAMPLE_DEPTH
        # Hashes spread evenly, so one comparison rules out nearly all of a large selection.
        likely = np.flatnonzero(keys <= min(2**64 - 1, 2**65 * depth // max(len(keys), 1)))
        self._lowest, self._size = mentions.at(likely[smallest(depth, keys[likely])]), size

    def digest(self) -> int:
        """Equal for samples of the same texts."""
        return hash(tuple(self._lowest[name].tobytes() for name in (*_PLACE, "language")))

    def read(self, store: Store) -> tuple[Mentions, list[Post]]:
        """Those whose text is kept, with their posts, and no longer in order of time."""
        size, places = self._size, list(zip(*(self._lowest[name].tolist() for name in _PLACE), strict=True))
        kept: dict[int, Post] = {}
        for start in range(0, len(places), size):
            posts = store.posts(places[start : start + size])
            kept |= {start + offset: post for offset, post in enumerate(posts) if post is not None}
            if len(kept) >= size:
                break
        return self._lowest.at(np.array(list(kept)[:size], np.intp)), list(kept.values())[:size]


def narrowed(scope: Scope, mentions: Mentions, wanted: PostFilter) -> Mentions:
    if wanted.label:
        mentions = mentions.where(mentions["label"] == rows.OUTCOMES.index(wanted.label))
    if wanted.corrected:
        mentions = mentions.where(mentions["flags"] & rows.CORRECTED)
    if wanted.author:
        mentions = mentions.where(mentions.by_authors(scope.author_keys(wanted.author)))
    term = words.tokens(wanted.term or "")
    if len(term) == 1 and term[0].startswith("#"):
        return mentions.where(mentions.with_hashtags((term[0],)))
    if wanted.term:
        sample, posts = Sample(mentions, SEARCHED_POSTS).read(scope.store)
        return sample.where(np.array([_holds(post, term) for post in posts], bool))
    return mentions


def marked_as_spam(scope: Scope, brand: Brand, start: int, end: int) -> Mentions:
    index = scope.index
    numbers = np.flatnonzero(index["flags"] & rows.SPAM)
    numbers = numbers[index["brand"][numbers] == rows.name_code(brand.id)]
    numbers = numbers[np.argsort(index["time"][numbers])]
    spam = replace(scope.history(brand), rows=numbers, times=index["time"][numbers])
    return scope.filtered(spam.between(start, end))


def in_order(index: Index, parts: Sequence[Mentions], order: Order, count: int) -> Positions:
    """The row numbers of the first `count`. Ties go by post and brand, and never by arrival."""
    numbers = np.concatenate([np.zeros(0, np.intp), *(_contenders(part, order, count) for part in parts)])
    times = index["time"][numbers]
    keys = [times if order == "oldest" else -times, index["post"][numbers], index["brand"][numbers]]
    if order in ("engagement", "followers"):
        keys.insert(0, -index[order][numbers])
    return numbers[smallest(count, *keys)]


def post_rows(scope: Scope, numbers: Positions) -> Iterator[PostRow]:
    """Copies the rows at once, so that the index may change while their text is being fetched."""
    return _fetch(scope, {name: scope.index[name][numbers] for name in _COLUMNS})


def known(figure: int) -> int | None:
    return None if figure == rows.UNKNOWN else figure


def _holds(post: Post, term: list[str]) -> bool:
    # Folding alone is quicker than splitting, and rules most posts out.
    piece = term[0].partition("'")[0] if term else "\0"
    return piece in rows.wording(post.text) and words.contains(words.tokens(post.text), term)


def _contenders(mentions: Mentions, order: Order, count: int) -> Positions:
    if len(mentions) <= count:
        return mentions.rows
    values = {"oldest": mentions.times, "newest": -mentions.times}.get(order)
    if values is None:
        values = -mentions[order]
    return mentions.where(values <= np.partition(values, count - 1)[count - 1]).rows


def _fetch(scope: Scope, columns: Mapping[str, Column]) -> Iterator[PostRow]:
    brand_ids = {rows.name_code(brand_id): brand_id for brand_id in scope.shown}
    labels = (*rows.OUTCOMES[:-1], None)
    for start in range(0, len(columns["post"]), _ROWS_PER_FETCH):
        part = {name: column[start : start + _ROWS_PER_FETCH].tolist() for name, column in columns.items()}
        posts = scope.store.posts(zip(*(part[name] for name in _PLACE), strict=True))
        authors = scope.store.author_names(part["author"])
        for post, author, *values in zip(posts, authors, *part.values(), strict=True):
            row = dict(zip(part, values, strict=True))
            yield PostRow(
                key=f"{row['post']:016x}",
                time=row["time"],
                brand=brand_ids[row["brand"]],
                source=scope.names[row["source"]],
                id=post.id if post else None,
                author=post.author if post else author,
                text=post.text if post else None,
                url=post.url if post else None,
                language=scope.names[row["language"]],
                label=labels[row["label"]],
                model_label=labels[row["model_label"]],
                confidence=row["confidence"] if labels[row["model_label"]] else None,
                corrected=bool(row["flags"] & rows.CORRECTED),
                kind=KINDS[row["kind"]],
                followers=known(row["followers"]),
                engagement=known(row["engagement"]),
                spam=bool(row["flags"] & rows.SPAM),
                spam_author=bool(row["flags"] & rows.SPAM_AUTHOR),
            )
