"""Within the recipe a post is one string, with `TARGET` and `OTHER` standing where its brands were."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from brandpulse.inference.preparation.text import OTHER, TARGET
from brandpulse.inference.sentiment import Label, Passage

_MARK = re.compile(f"[{TARGET}{OTHER}]")


class Labelled(NamedTuple):
    text: str
    label: Label
    weight: float = 1.0
    denied: bool = False  # all that is known is that it has one of the other two labels


def passages(texts: Iterable[str]) -> list[Passage]:
    return [_passage(text) if TARGET in text or OTHER in text else Passage(text) for text in texts]


def _passage(text: str) -> Passage:
    marks = list(_MARK.finditer(text))
    return Passage(
        _MARK.sub("X", text),
        [mark.span() for mark in marks if mark[0] == TARGET],
        [mark.span() for mark in marks if mark[0] == OTHER],
    )
