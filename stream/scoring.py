"""Judges posts and labelled examples as the pipeline would, and stores nothing."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from brandpulse.inference.sentiment import LABELS, UNSCORED, Passage, Scorer, Scores
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.matcher import Matcher
from brandpulse.stream.mentions import brand_passages, whole_passage
from brandpulse.stream.post import Item, Post, Rejection

log = logging.getLogger(__name__)


def post_batches(batches: Iterable[list[Item]]) -> Iterator[list[Post]]:
    """The posts of each batch. Each rejected record is named."""
    any_post = any_rejected = False
    for batch in batches:
        for item in batch:
            if isinstance(item, Rejection):
                log.warning("Rejected %s: %s", item.position, item.reason)
                any_rejected = True
        if posts := [item for item in batch if isinstance(item, Post)]:
            any_post = True
            yield posts
    if any_rejected and not any_post:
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
    rounded = scores.rounded().tolist()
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
