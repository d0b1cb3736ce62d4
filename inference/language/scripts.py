"""Languages told by their script: everything outside the Latin alphabet."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache

from brandpulse.inference.language.table import UNDETERMINED

# By the first word of a letter's Unicode name. The most written language comes first.
_LANGUAGES = {
    "ARABIC": ("ar", "fa", "ur", "ps", "ckb", "sd", "ug"),
    "ARMENIAN": ("hy",),
    "BENGALI": ("bn", "as"),
    "CJK": ("zh", "ja"),
    "CYRILLIC": ("ru", "uk", "bg", "sr", "mk", "be", "kk", "ky", "mn", "tg"),
    "DEVANAGARI": ("hi", "mr", "ne"),
    "ETHIOPIC": ("am", "ti"),
    "GEORGIAN": ("ka",),
    "GREEK": ("el",),
    "GUJARATI": ("gu",),
    "GURMUKHI": ("pa",),
    "HANGUL": ("ko",),
    "HEBREW": ("he", "yi"),
    "KANA": ("ja",),
    "KANNADA": ("kn",),
    "KHMER": ("km",),
    "LAO": ("lo",),
    "MALAYALAM": ("ml",),
    "MYANMAR": ("my",),
    "ORIYA": ("or",),
    "SINHALA": ("si",),
    "TAMIL": ("ta",),
    "TELUGU": ("te",),
    "THAI": ("th",),
}
# Letters that the script's first language lacks. Order matters: Urdu has Persian's letters too.
_TELLING_LETTERS = {
    "kk": "әғқңұ",
    "be": "ў",
    "uk": "іїєґ",
    "mk": "ѓќѕ",
    "sr": "ђјљњћџ",
    "ur": "ٹڈڑںے",
    "fa": "ژکی",
}
_SYLLABIC = ("CJK", "HANGUL", "KANA")
_LATIN_LETTERS_PER_SYLLABLE = 3
_NOT_PROSE = re.compile(r"https?://[!-~]+|@[A-Za-z0-9_.]+")
_HASHTAG = re.compile(r"#\S+")
_RUN = re.compile(r"[^\x00-\u036f\u1e00-\u2bff\u3000-\u303f\ufe00-\ufe0f\U0001f000-\U0001ffff]+")
_ENOUGH_CHARACTERS = 2000


@cache
def _script(character: str) -> str | None:
    if unicodedata.category(character)[0] not in "LM":
        return None
    script = unicodedata.name(character, "").removeprefix("HALFWIDTH ").partition(" ")[0]
    if script.startswith(("HIRAGANA", "KATAKANA")):
        return "KANA"
    return None if script in ("MATHEMATICAL", "FULLWIDTH", "MODIFIER", "LATIN", "COMBINING") else script


def main_script(text: str) -> tuple[str, int]:
    """The text's main script besides Latin, and how much of it there is, counted in Latin letters."""
    text = _NOT_PROSE.sub(" ", text[:_ENOUGH_CHARACTERS])
    # Fans tag English posts in other scripts, so hashtags count only where there is nothing else.
    prose = _HASHTAG.sub(" ", text)
    letters: Counter[str] = Counter()
    for run in _RUN.findall(prose if any(map(str.isalpha, prose)) else text):
        scripts = [script for script in map(_script, run) if script]
        # A lone letter is part of a face such as (ツ), or a symbol. A lone ideograph is a word.
        if len(scripts) > 1 or scripts == ["CJK"]:
            letters.update(scripts)
    if letters["KANA"]:
        letters["KANA"] += letters.pop("CJK", 0)
    script, count = max(letters.items(), key=lambda item: item[1], default=("", 0))
    return script, count * (_LATIN_LETTERS_PER_SYLLABLE if script in _SYLLABIC else 1)


def script_language(script: str, text: str, likely: Iterable[str | None]) -> str:
    """The script's language that the letters give away, else the first `likely` one, else the main one."""
    candidates = _LANGUAGES.get(script, (UNDETERMINED,))
    letters = set(text)
    told = [language for language, telling in _TELLING_LETTERS.items() if not letters.isdisjoint(telling)]
    return next(language for language in (*told, *likely, *candidates) if language in candidates)


def has_own_script(language: str) -> bool:
    return any(language in languages for languages in _LANGUAGES.values())
