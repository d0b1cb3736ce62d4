"""Writes varied posts from the patterns in a language's file."""

import re
import tomllib
from importlib.resources import files
from random import Random

from brandpulse.stream.store.rows import wording

_SLOT = re.compile(r"\{([^{}]+)\}")
_SPARE_SPACE = re.compile(r" +(?=[ .,!?])")
_ATTEMPTS = 8


class Phrasebook:
    def __init__(self, language: str, random: Random) -> None:
        source = files("brandpulse.stream.demo").joinpath(f"{language}.toml").read_text("utf-8")
        self._patterns: dict[str, list[str]] = tomllib.loads(source)
        self._random = random
        self._written: set[str] = set()

    def fill(self, pattern: str, **given: str) -> str:
        def choose(slot: re.Match[str]) -> str:
            name = slot[1]
            choice = given.get(name) or self._random.choice(self._patterns.get(name) or name.split("|"))
            return _SLOT.sub(choose, choice) if "{" in choice else choice

        return _SLOT.sub(choose, pattern)

    def write(self, topic: str, **given: str) -> str:
        """A post that has not been written before, if one can be found: a repeat would count as pasted."""
        for _ in range(_ATTEMPTS):
            text = _SPARE_SPACE.sub("", self.fill(f"{{{topic}}}", **given))
            if wording(text) not in self._written:
                break
        self._written.add(wording(text))
        return text[0].upper() + text[1:]
