"""From where a post names its brands to the passages that a model judges."""

from collections.abc import Mapping, Sequence
from itertools import chain

from brandpulse.inference.sentiment import Passage, Span
from brandpulse.stream.matcher import merged_spans
from brandpulse.stream.post import Post


def brand_passages(post: Post, found: Mapping[str, Sequence[Span]]) -> list[Passage]:
    """One passage for each brand, in the order of `found`."""
    if len(found) == 1:
        [spans] = found.values()
        return [Passage(post.text, spans, (), post.language)]
    everywhere = merged_spans(chain(*found.values()))
    return [Passage(post.text, spans, _outside(everywhere, spans), post.language) for spans in found.values()]


def whole_passage(post: Post, found: Mapping[str, Sequence[Span]]) -> Passage:
    """The post as a whole, with every tracked name hidden."""
    return Passage(post.text, (), merged_spans(chain(*found.values())), post.language)


def _outside(spans: list[Span], target: Sequence[Span]) -> list[Span]:
    """The spans that no part of the target lies in. Both are sorted, and `spans` covers the target."""
    rest = []
    position = 0
    for span in spans:
        first = position
        while position < len(target) and target[position][0] < span[1]:
            position += 1
        if position == first:
            rest.append(span)
    return rest
