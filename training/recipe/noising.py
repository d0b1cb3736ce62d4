"""The same post as a hurried writer would type it. A student is taught to give it the clean post's scores."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from random import Random

_ACCENTS = dict.fromkeys(range(0x300, 0x370)) | {ord("đ"): "d", ord("Đ"): "D"}
_PUNCTUATION = re.compile(r"[.,;!']+(?= |$)")


def without_accents(text: str) -> str:
    return unicodedata.normalize("NFD", text).translate(_ACCENTS)


class Noiser:
    def __init__(self, slang: Mapping[str, Sequence[str]], accentless_share: float, random: Random) -> None:
        """`slang` holds other spellings of a word."""
        self._slang = slang
        self._accentless_share = accentless_share
        self._random = random

    def noised(self, text: str) -> str:
        chance = self._random.random
        words = text.split(" ")
        if self._slang and chance() < 0.4:
            words = [
                self._random.choice(self._slang[word]) if word in self._slang and chance() < 0.4 else word
                for word in words
            ]
        for _ in range(self._random.choice((0, 1, 1, 2))):
            self._mistype(words)
        text = " ".join(words)
        if chance() < self._accentless_share:
            text = without_accents(text)
        if chance() < 0.3:
            text = _PUNCTUATION.sub("", text)
        case = chance()
        return text.lower() if case < 0.35 else text.upper() if case < 0.39 else text

    def _mistype(self, words: list[str]) -> None:
        at = self._random.randrange(len(words))
        word = words[at]
        if len(word) < 3 or not word.isalpha():
            return
        cut = self._random.randrange(1, len(word))
        match self._random.randrange(7):
            case 0:
                words[at] = word[:cut] + word[cut] * self._random.randint(2, 5) + word[cut:]
            case 1:
                words[at] = word + word[-1] * self._random.randint(1, 4)
            case 2 if len(word) > 4:
                words[at] = word[:cut] + word[cut + 1 :]
            case 3 if len(word) > 4:
                words[at] = word[: cut - 1] + word[cut] + word[cut - 1] + word[cut + 1 :]
            case 4:
                words[at] = word.upper()
            case 5 | 6:
                run = words[at : at + self._random.randint(1, 3)]
                if all(map(str.isalpha, run)):
                    words[at : at + len(run)] = ["#" + "".join(map(str.title, run) if cut % 2 else run)]
