"""A query tried on posts, with nothing scored or stored."""

import logging
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from rich.text import Text

from brandpulse.inference.sentiment import Span
from brandpulse.stream.brands import Brand
from brandpulse.stream.matcher import Matcher
from brandpulse.stream.post import Item, Post, Rejection

log = logging.getLogger(__name__)


class Trial:
    def __init__(self, brand: Brand) -> None:
        self._brand = brand
        self._seen: set[int] = set()
        self._matched = 0
        self._repeats = 0
        self._rejected = 0

    def run(self, batches: Iterable[list[Item]]) -> Iterator[tuple[Post, list[Span] | None]]:
        """Each distinct post, with the spans of the brand's name, or None if it does not match."""
        matcher = Matcher([self._brand])
        for batch in batches:
            posts = list(self._distinct_posts(batch))
            for post, mentions in zip(posts, matcher.match(posts), strict=True):
                self._matched += len(mentions)
                yield post, mentions.get(self._brand.id)

    def summary(self) -> str:
        counts = {"repeated": self._repeats, "unreadable": self._rejected}
        left_out = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
        return f"{self._matched:,} of {len(self._seen):,} posts match." + (
            left_out and f" Left out: {left_out}."
        )

    def _distinct_posts(self, items: Iterable[Item]) -> Iterator[Post]:
        for item in items:
            if isinstance(item, Rejection):
                if not self._rejected:
                    log.warning("Cannot read %s: %s", item.position, item.reason)
                self._rejected += 1
            elif isinstance(item, Post):
                if (identity := hash((item.source, item.id))) in self._seen:
                    self._repeats += 1
                else:
                    self._seen.add(identity)
                    yield item


def highlighted(post: Post, spans: Sequence[Span], *, brackets: bool) -> Text:
    """One line for a terminal. `brackets` marks the spans where colour would be lost."""
    line = Text.assemble((_harmless(f"{post.author or post.id}  "), "dim"))
    shown = 0
    for start, end in spans:
        name = _harmless(post.text[start:end])
        line.append(_harmless(post.text[shown:start]))
        line.append(f"[{name}]" if brackets else name, "bold reverse")
        shown = end
    return line.append(_harmless(post.text[shown:]))


def _harmless(text: str) -> str:
    # A post's escape codes would otherwise command the terminal.
    return "".join(
        " " if unicodedata.category(character) in ("Cc", "Cs") else character for character in text
    )
