"""The words, phrases and hashtags of a post, and which of them can carry a topic."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import chain

from brandpulse.stream.store.rows import wording

Term = tuple[str, ...]

MAX_CHARACTERS = 2000

# A word or a hashtag; or else any other sign, which stays in the list so that no phrase runs across it.
_TOKEN = re.compile(r"#?\w+(?:['-]\w+)*|\S")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s|'s)$")


class Vocabulary:
    def __init__(self, language: str) -> None:
        lists = tomllib.loads(files(__package__).joinpath(f"words_{language}.toml").read_text("utf-8"))
        self._longest: int = lists["longest_phrase"]
        self._negators = frozenset(lists["negators"].split())
        self._stop_words = self._negators.union(lists["stop_words"].split())
        self._compounds, self._verdicts = (
            {tuple(entry.split()) for entry in lists[name].split(",")} for name in ("compounds", "verdicts")
        )

    def is_verdict(self, term: Term) -> bool:
        """Bare praise or blame, which repeats the label without giving a reason."""
        return term in self._verdicts

    def can_carry_topic(self, term: Term) -> bool:
        """A phrase may have stop words inside it, and a negation at its start."""
        if len(term) == 1 and term[0].startswith("#"):
            return any(map(str.isalpha, term[0]))
        if len(term) > self._longest or not all(word[0].isalnum() for word in term):
            return False
        starts = self.is_content(term[0]) or term[0] in self._negators or term[:2] in self._compounds
        return starts and (self.is_content(term[-1]) or term[-2:] in self._compounds)

    def is_content(self, word: str) -> bool:
        return len(word) > 1 and word not in self._stop_words and any(map(str.isalpha, word))


ENGLISH, VIETNAMESE = Vocabulary("en"), Vocabulary("vi")


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(wording(text[:MAX_CHARACTERS]).replace("’", "'"))


def terms(words: list[str]) -> Iterator[Term]:
    """Every run of one to four tokens."""
    shifted = [words[start:] for start in range(4)]
    return chain.from_iterable(zip(*shifted[:size], strict=False) for size in range(1, 5))


def contains(words: Iterable[str], term: Iterable[str]) -> bool:
    return f" {' '.join(term)} " in f" {' '.join(words)} "


def stem(word: str) -> str:
    """Just enough to see that "delay", "delays" and "delayed" make one point."""
    return _ENDING.sub("", word)[:6]
