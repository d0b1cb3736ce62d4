"""The words, phrases and hashtags of a post, and which of them can carry a topic."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.resources import files

from brandpulse.stream.store.rows import wording

Term = tuple[str, ...]

MAX_CHARACTERS = 2000

# A word or a hashtag; or else any other sign, which stays in the list so that no phrase runs across it.
_TOKEN = re.compile(r"#\w+|\w+(?:['-]\w+)*|\S")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s|'s)$")
_SHORT_FORMS = {"hr": "hour", "hrs": "hour", "min": "minute", "mins": "minute"}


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

    def topics(self, words: list[str]) -> Iterator[Term]:
        """Hashtags, words and phrases. A phrase may have stop words inside it, and start with a negation."""
        content = list(map(self.is_content, words))
        for first, word in enumerate(words):
            if content[first]:
                yield (word,)
            elif word not in self._negators and tuple(words[first : first + 2]) not in self._compounds:
                continue
            if word[0] == "#":
                continue
            for last in range(first + 1, min(first + self._longest, len(words))):
                if not words[last][0].isalnum():
                    break
                if content[last] or (words[last - 1], words[last]) in self._compounds:
                    yield tuple(words[first : last + 1])

    def is_content(self, word: str) -> bool:
        return len(word) > 1 and word not in self._stop_words and any(map(str.isalpha, word))


ENGLISH, VIETNAMESE = Vocabulary("en"), Vocabulary("vi")


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(wording(text[:MAX_CHARACTERS]).replace("’", "'"))


@lru_cache(maxsize=2**14)
def terms(text: str, vocabulary: Vocabulary) -> tuple[Term, ...]:
    """Each once. A page that refreshes asks about much the same sample again."""
    return tuple(set(vocabulary.topics(tokens(text))))


def contains(words: Iterable[str], term: Iterable[str]) -> bool:
    return f" {' '.join(term)} " in f" {' '.join(words)} "


def stem(word: str) -> str:
    """Just enough to see that "delay", "delays" and "delayed" make one point."""
    return _ENDING.sub("", _SHORT_FORMS.get(word, word))[:6]
