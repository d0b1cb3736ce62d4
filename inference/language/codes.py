"""Language tags as networks and people write them, reduced to one code for each language."""

import re
from functools import lru_cache

MULTILINGUAL = "mul"

_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9_-]+)?")
_SAME_AS = {
    **dict.fromkeys(("eng", "english"), "en"),
    **dict.fromkeys(("vie", "vn", "vietnamese", "tiếng việt"), "vi"),
    **dict.fromkeys(("nb", "nn"), "no"),
    # Bosnian and Croatian share most words, and the detector knows them as one language.
    **dict.fromkeys(("bs", "sh"), "hr"),
    "fil": "tl",
    "in": "id",
    "iw": "he",
}
# X's tags for posts with no language, such as only hashtags or only a link, and a spreadsheet's blanks.
_NO_LANGUAGE = {"und", "zxx", "art", "qam", "qct", "qht", "qme", "qst", "unk", "un", "na", "nan"}


@lru_cache(maxsize=1024)
def language_code(tag: str | None) -> str | None:
    """`en` for `en-GB`, `id` for X's `in`, and None for what names no language."""
    tag = (tag or "").strip().lower()
    parts = _TAG.fullmatch(_SAME_AS.get(tag, tag))
    if not parts or parts[1] in _NO_LANGUAGE:
        return None
    return _SAME_AS.get(parts[1], parts[1])
