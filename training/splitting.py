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


def deal(examples: Sequence[Example], parts: int, seed: int) -> list[list[Example]]:
    """Parts with a like mix of labels. Examples of one text, as for each of its targets, stay together."""
    by_text: defaultdict[str, list[Example]] = defaultdict(list)
    for example in examples:
        by_text[text_key(example.passage.text)].append(example)
    groups = list(by_text.values())
    hands: list[list[Example]] = [[] for _ in range(parts)]
    dealt: Counter[Label] = Counter()
    for index in np.random.default_rng(seed).permutation(len(groups)).tolist():
        label = groups[index][0].label
        hands[dealt[label] % parts] += groups[index]
        dealt[label] += 1
    return hands


def split(examples: Sequence[Example], parts: int, seed: int) -> tuple[list[Example], list[Example]]:
    """All but one of `parts`, and that one."""
    chosen, *others = deal(examples, parts, seed)
    return [example for hand in others for example in hand], chosen


def _commonest_label(examples: list[Example]) -> Label:
    if len(examples) == 1:
        return examples[0].label
    return Counter(example.label for example in examples).most_common(1)[0][0]
