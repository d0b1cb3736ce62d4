"""Judges posts and labelled examples as the pipeline would, and stores nothing."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from brandpulse.inference.sentiment import LABELS, UNSCORED, Passage, Scorer, Scores
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.matcher import Matcher
from brandpulse.stream.mentions import brand_passages, whole_passage
from brandpulse.stream.post import Item, Post, Rejection

BATCH_SIZE = 2048

log = logging.getLogger(__name__)


def post_batches(items: Iterable[Item], input_is_idle: Callable[[], bool]) -> Iterator[list[Post]]:
    """Names each rejected record. A batch goes out early if the input is idle, or turns out unreadable."""
    batch: list[Post] = []
    posts = rejected = 0
    try:
        for item in items:
            if isinstance(item, Post):
                batch.append(item)
                posts += 1
            elif isinstance(item, Rejection):
                log.warning("Rejected %s: %s", item.position, item.reason)
                rejected += 1
            if batch and (len(batch) == BATCH_SIZE or input_is_idle()):
                yield batch
                batch = []
    except BrandpulseError:
        yield batch
        raise
    yield batch
    if rejected and not posts:
        raise BrandpulseError("No record could be read as a post.")


def judge_posts(posts: Sequence[Post], matcher: Matcher, scorer: Scorer) -> list[dict[str, Any]]:
    """For each post, its own sentiment with every tracked name hidden, and that towards each brand in it."""
    mentions = matcher.match(posts)
    passages: list[Passage] = []
    for post, found in zip(posts, mentions, strict=True):
        passages += whole_passage(post, found), *brand_passages(post, found)
    scores = scorer.score(passages)
    verdicts = zip(scores.languages, _verdicts(scores), strict=True)
    results = []
    for post, found in zip(posts, mentions, strict=True):
        language, verdict = next(verdicts)
        brands = {brand: next(verdicts)[1] for brand in found}
        results.append({"id": post.id, "text": post.text, "language": language, **verdict, "brands": brands})
    return results


def _verdicts(scores: Scores) -> Iterator[dict[str, Any]]:
    rounded = scores.probabilities.astype(np.float64).round(6).tolist()
    for code, probabilities in zip(scores.label_codes().tolist(), rounded, strict=True):
        if code == UNSCORED:
            yield {"label": None, "scores": None}
        else:
            yield {"label": LABELS[code], "scores": dict(zip(LABELS, probabilities, strict=True))}


def with_tracked_brands(passages: Sequence[Passage], matcher: Matcher) -> list[Passage]:
    """Hides the tracked brands. A passage with no target is judged towards its brand, if it has just one."""
    posts = [Post("", "", passage.text, language=passage.language) for passage in passages]
    marked = []
    for passage, post, found in zip(passages, posts, matcher.match(posts), strict=True):
        if passage.target:
            marked.append(brand_passages(post, {"": passage.target, **found})[0])
        else:
            marked.append(brand_passages(post, found)[0] if len(found) == 1 else whole_passage(post, found))
    return marked
