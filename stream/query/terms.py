"""One word, phrase, @handle, #hashtag or $cashtag, and the ways in which a post may write it."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse, pairwise

from brandpulse.stream.query.letters import LEGAL_SIGNS, bare, bare_letters, is_mark

SIGNS = "@#$"
# Links, and the hosts of mail addresses, are not searched. Each pattern starts with a literal, which is
# found far faster than a choice of them.
ADDRESSES = (
    re.compile(r"://[^\s\0]+"),
    re.compile(r"@(?<=[A-Za-z0-9]@)[a-z0-9-]+(?:\.[a-z]{2,})+"),
)

_INVISIBLE = "\u00ad\u200b\u200e\u200f\u2060\ufe0f\ufeff"
_PLAIN = str.maketrans(
    dict.fromkeys("’‘ʼ`´", "'")
    | dict.fromkeys("‐‑–", "-")
    | dict.fromkeys(_INVISIBLE)
    | dict.fromkeys(LEGAL_SIGNS, " ")
)
# A query cannot hold these, so any gap may.
_QUOTES = '"“”'
_TONE = "[\u0300\u0301\u0303\u0309\u0323]"
# Vietnamese has two conventions for the tone of oa, oe and uy: hòa and hoà are one word.
_TONE_FIRST = re.compile(f"(?<=o)({_TONE})([ae])|(?<=u)({_TONE})(y)")
_TONE_LAST = re.compile(f"(?<=o)([ae])({_TONE})|(?<=u)(y)({_TONE})")
_SEVERAL_SYLLABLES = re.compile("(?=.*[aeiouy][^aeiouy]+[aeiouy])[a-z]+")


def _fold(text: str) -> str:
    # Not casefold, which turns ß into two letters where the skeleton has one.
    return unicodedata.normalize("NFKD", text.translate(_PLAIN)).lower().replace("ð", "đ").replace("ς", "σ")


@dataclass(frozen=True)
class Term:
    sign: str
    words: tuple[str, ...]
    # What stands between each two words.
    gaps: tuple[str, ...]
    # The + of Disney+. Other punctuation around a term is dropped.
    tail: str
    is_prefix: bool
    # Set if it has a ligature such as ĳ, or an invisible character, which a skeleton does not undo.
    as_typed: str = ""

    @classmethod
    def read(cls, text: str) -> "Term":
        """A text with no letter, digit or emoji gives a term with no words."""
        folded = _fold(text).strip()
        shape = "".join("w" if bare(c) else "m" if is_mark(c) else " " for c in folded)
        places = [word.span() for word in re.finditer("w[wm]*", shape)]
        words = tuple(folded[start:end] for start, end in places)
        gaps = tuple(folded[left[1] : right[0]] for left, right in pairwise(places))
        before, after = (folded[: places[0][0]], folded[places[-1][1] :]) if places else ("", "")
        sign = before if before in tuple(SIGNS) else ""
        is_odd = bare_letters(text) != bare_letters(folded) or not set(text).isdisjoint(_INVISIBLE)
        as_typed = text if is_odd and words else ""
        return cls(sign, words, gaps, after if not after.strip("+#") else "", after == "*", as_typed)

    @cached_property
    def letters(self) -> str:
        return bare_letters("".join(self.words))

    @cached_property
    def forms(self) -> tuple["Term", ...]:
        """Itself, and with "and" for each & between words. Initials stay, or H&S would match "hands"."""
        words = list(self.words[:1])
        gaps: list[str] = []
        for gap, (left, right) in zip(self.gaps, pairwise(self.words), strict=True):
            is_spoken = gap.strip() == "&" and min(len(left), len(right)) > 1
            words += ("and", right) if is_spoken else (right,)
            gaps += (" ", " ") if is_spoken else (gap,)
        if len(words) == len(self.words):
            return (self,)
        return self, replace(self, words=tuple(words), gaps=tuple(gaps), as_typed="")

    def layouts(self) -> set[str]:
        """Its words apart, together as in a handle, and with no apostrophes and dots."""
        closed = ("" if gap in ("'", ".") else " " for gap in self.gaps)
        partly = "".join(word + gap for word, gap in zip(self.words, (*closed, ""), strict=True))
        return {partly, self.as_typed or partly, *(joint.join(self.words) for joint in (" ", "", "_"))}

    def accepts(self, written: str) -> bool:
        """Whether these whole words of a post, with the sign before them if any, are this term."""
        return any(form._spellings.fullmatch(_fold(written)) for form in self.forms)

    @cached_property
    def _spellings(self) -> re.Pattern[str]:
        sign = re.escape(self.sign) or f"[{SIGNS}]"
        words = [_word_pattern(word) for word in self.words]
        body = words[0] + "".join(
            _gap_pattern(gap) + word for gap, word in zip(self.gaps, words[1:], strict=True)
        )
        ending = r"(?:\w.*)?" if self.is_prefix else re.escape(self.tail)
        return re.compile(f"(?P<signed>{sign}){'' if self.sign else '?'}{body}{ending}")


def word_spellings(word: str) -> tuple[str, str, str]:
    """With its tone early, with its tone late, and with no accents, all in NFD.

    It keeps all of its accents or none: with only some, Cộng would match the common word công.
    """
    unaccented = "".join(filterfalse(is_mark, word)).replace("đ", "d")
    return (
        _TONE_LAST.sub(r"\2\1\4\3", word),
        _TONE_FIRST.sub(r"\2\1\4\3", word),
        unaccented if bare_letters(word).isascii() else word,
    )


def _word_pattern(word: str) -> str:
    spellings = [*map(re.escape, sorted({word, *word_spellings(word)}))]
    # Nestle is Nestlé. A Vietnamese word has one syllable, and there an accent makes it another word.
    if _SEVERAL_SYLLABLES.fullmatch(word):
        spellings += (f"{word[:end]}[\u0300-\u036f]{word[end:]}" for end in range(1, len(word) + 1))
    return f"(?:{'|'.join(spellings)})"


def _gap_pattern(gap: str) -> str:
    if gap.strip() in ("&", "+"):
        # H&M is @hm and #hm, but not "hm".
        return rf"(?:\s*{re.escape(gap.strip())}\s*|(?(signed)_?|(?!)))"
    return rf"[\s_\-{re.escape(_QUOTES + ''.join(sorted(set(gap))))}]*"
