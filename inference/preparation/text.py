"""The first steps of every preparation: hide brand names, settle on one spelling, cut to the brand."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from brandpulse.inference.sentiment import Passage

# Control characters, so that a marked ASCII text stays ASCII and keeps Python's fast paths.
TARGET = "\x01"
OTHER = "\x02"

_APOSTROPHES = "’‘ʼ´"
_INVISIBLE = "\u200b\u2060\ufeff\u00ad"
_MOST_WINDOWS = 3
_LONGEST_LEAD_IN = 100
# About a tweet, the length that the models learn from. More of a long post drowns what it says of the brand.
_CHARACTERS_PER_MENTION = 200
_UP_TO_LAST_SENTENCE = re.compile(r".*(?:[.!?] |\n)", re.DOTALL)


def mark_brands(passage: Passage) -> str:
    """The text with `TARGET` in place of each target span and `OTHER` in place of each other brand."""
    text = passage.text
    if TARGET in text or OTHER in text:
        text = text.replace(TARGET, " ").replace(OTHER, " ")
    target, others = passage.target, passage.others
    if len(target) + len(others) == 1:
        start, end = (target or others)[0]
        return f"{text[:start]}{TARGET if target else OTHER}{text[end:]}"
    if not target and not others:
        return text
    pieces: list[str] = []
    position = 0
    for start, end, mark in sorted(
        [(*span, TARGET) for span in target] + [(*span, OTHER) for span in others]
    ):
        pieces += text[position:start], mark
        position = end
    return "".join(pieces) + text[position:]


class Marked(list[Passage]):
    """Passages with their `marked_texts`, which both the language detector and the model then read."""

    def __init__(self, passages: Iterable[Passage], texts: list[str]) -> None:
        super().__init__(passages)
        self.texts = texts

    def at(self, rows: Sequence[int]) -> "Marked":
        return Marked(map(self.__getitem__, rows), list(map(self.texts.__getitem__, rows)))


def marked_texts(passages: Sequence[Passage]) -> list[str]:
    return passages.texts if isinstance(passages, Marked) else [mark_brands(each) for each in passages]


def normalise(text: str) -> str:
    """Composed accents, plain letters for styled ones, one kind of apostrophe, and nothing invisible.

    It moves offsets, so it comes after `mark_brands`. It may be given many texts joined into one.
    """
    if text.isascii():
        return text
    for apostrophe in _APOSTROPHES:
        text = text.replace(apostrophe, "'")
    for invisible in _INVISIBLE:
        text = text.replace(invisible, "")
    # Half of an emoji, left by a tool that cut the text, cannot be encoded and becomes a question mark.
    return unicodedata.normalize("NFKC", text.encode(errors="replace").decode())


def windows(length: int, marks: Sequence[int], limit: int) -> list[slice]:
    """Which of `length` tokens or characters to keep: at most `limit`, in order, around the marked positions.

    With no marks these are the opening and the close, where writers give their verdict.
    """
    if length <= limit:
        return [slice(0, length)]
    if not marks:
        marks = (0, length - 1)
    elif marks[-1] - marks[0] < limit // 2:
        marks = ((marks[0] + marks[-1]) // 2,)
    elif len(marks) > _MOST_WINDOWS:
        marks = (marks[0], marks[len(marks) // 2], marks[-1])
    width = limit // len(marks)
    kept = []
    end = 0
    for index, mark in enumerate(marks):
        latest = length - width * (len(marks) - index)
        start = min(max(mark - width // 2, end), latest)
        end = start + width
        kept.append(slice(start, end))
    return kept


def cut_to_brand(text: str, limit: int) -> str:
    """A marked text over `limit` characters, cut between words around the target or else other brands."""
    if len(text) <= limit:
        return text
    mark = TARGET if TARGET in text else OTHER
    text = _from_first_mention(text, mark)
    positions = []
    position = -1
    while (position := text.find(mark, position + 1)) >= 0:
        positions.append(position)
    if positions:
        limit = min(limit, _CHARACTERS_PER_MENTION * min(len(positions), _MOST_WINDOWS))
    return " ".join(_whole_words(text, kept) for kept in windows(len(text), positions, limit))


def _from_first_mention(text: str, mark: str) -> str:
    """What comes before a brand's sentence is seldom about it, unless the brand is only a closing tag."""
    mention = text.find(mark)
    if mention <= 0:
        return text
    earliest = max(mention - _LONGEST_LEAD_IN, 0)
    before = _UP_TO_LAST_SENTENCE.match(text, earliest, mention)
    rest = text[before.end() :] if before else _whole_words(text, slice(earliest, len(text)))
    return rest if sum(word[0].isalpha() for word in rest.split(maxsplit=20)) >= 3 else text


def _whole_words(text: str, kept: slice) -> str:
    """Moves each edge back to the space before it, if there is one within a word's length."""

    def edge(position: int) -> int:
        space = text.rfind(" ", max(position - 20, 0), position + 1)
        return position if space < 0 or position == len(text) else space

    return text[edge(kept.start) : edge(kept.stop)]


def readable_text(passage: Passage, limit: int) -> str:
    """All three steps, for a preparation that works on one text at a time. `limit` is in characters."""
    return cut_to_brand(normalise(mark_brands(passage)), limit)
