"""Splits in which no text stands on both sides."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from brandpulse.inference.sentiment import Example, Label

_LINK_OR_REPOST_MARK = re.compile(r"https?://\S+|^rt @\w+:?")


def text_key(text: str) -> str:
    """Equal for texts that differ only in case, white space, Unicode form, links or a repost's prefix."""
    return "".join(_LINK_OR_REPOST_MARK.sub("", unicodedata.normalize("NFKC", text).casefold()).split())


def distinct(examples: Iterable[Example]) -> list[Example]:
    """One example for each text and target. Where repeats disagree, it has their commonest label."""
    repeats: defaultdict[tuple[str, ...], list[Example]] = defaultdict(list)
    for example in examples:
        text = example.passage.text
        targets = (text[start:end].casefold() for start, end in example.passage.target)
        repeats[text_key(text), *targets].append(example)
    return [Example(group[0].passage, _commonest_label(group)) for group in repeats.values()]


def without_texts(examples: Iterable[Example], texts: Iterable[str]) -> list[Example]:
    keys = {text_key(text) for text in texts}
    return [example for example in examples if text_key(example.passage.text) not in keys]


def split(
    examples: Sequence[Example], parts: int, part: int, seed: int
) -> tuple[list[Example], list[Example]]:
    """Deal the examples into `parts` with a like mix of labels. Returns the rest, and that `part` (from 0).

    Examples of one text, such as one for each of its targets, stay together.
    """
    by_text: defaultdict[str, list[Example]] = defaultdict(list)
    for example in examples:
        by_text[text_key(example.passage.text)].append(example)
    groups = list(by_text.values())
    shuffled = [groups[index] for index in np.random.default_rng(seed).permutation(len(groups))]
    rest: list[Example] = []
    chosen: list[Example] = []
    dealt: Counter[Label] = Counter()
    for group in shuffled:
        label = group[0].label
        (chosen if dealt[label] % parts == part else rest).extend(group)
        dealt[label] += 1
    return rest, chosen


def _commonest_label(examples: list[Example]) -> Label:
    if len(examples) == 1:
        return examples[0].label
    return Counter(example.label for example in examples).most_common(1)[0][0]
