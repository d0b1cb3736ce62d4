"""Within the recipe a post is one string, with `TARGET` and `OTHER` standing where its brands were."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from brandpulse.inference.preparation.text import OTHER, TARGET
from brandpulse.inference.sentiment import Label, Passage

_MARK = re.compile(f"[{TARGET}{OTHER}]")
_SWAP = str.maketrans(TARGET + OTHER, OTHER + TARGET)


class Labelled(NamedTuple):
    text: str
    label: Label
    weight: float = 1.0


def swap_brands(text: str) -> str:
    return text.translate(_SWAP)


def passages(texts: Iterable[str]) -> list[Passage]:
    return [_passage(text) if TARGET in text or OTHER in text else Passage(text) for text in texts]


def _passage(text: str) -> Passage:
    marks = list(_MARK.finditer(text))
    return Passage(
        _MARK.sub("X", text),
        [mark.span() for mark in marks if mark[0] == TARGET],
        [mark.span() for mark in marks if mark[0] == OTHER],
    )
