"""What the bundled models read of a post: no links, no handles' names, one spelling of each tone mark."""

import re
from collections.abc import Sequence

from brandpulse.inference.preparation.text import OTHER, TARGET, cut_to_brand, marked_texts, normalise
from brandpulse.inference.sentiment import Passage

START = "\x00"

_LINK = re.compile(rf"://[^\s{TARGET}{OTHER}]*")
_HANDLE = re.compile(r"@\w+")
_ENTITY = re.compile("&(amp|lt|gt|quot|nbsp|#39);")
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "nbsp": " ", "#39": "'"}
# A brand's span may or may not take in its @ or #, and that must not change a score.
_SIGN_OF_BRAND = [re.compile(f"{sign}(?=[{TARGET}{OTHER}])") for sign in "@#"]

# Vietnamese is written both as "hoà" and as "hòa".
_TONE_MOVES = {
    first + toned_second: toned_first + second
    for first, second, firsts, seconds in (
        ("o", "a", "òóỏõọ", "àáảãạ"),
        ("o", "e", "òóỏõọ", "èéẻẽẹ"),
        ("u", "y", "ùúủũụ", "ỳýỷỹỵ"),
    )
    for toned_first, toned_second in zip(firsts, seconds, strict=True)
}
_TONE_MOVES |= {old.upper(): new.upper() for old, new in _TONE_MOVES.items()}
_LATE_TONE = re.compile(rf"(?<![qQ])(?:{'|'.join(_TONE_MOVES)})\b")
_MAY_HAVE_LATE_TONE = re.compile("[ouOU][àáảãạèéẻẽẹỳýỷỹỵÀÁẢÃẠÈÉẺẼẸỲÝỶỸỴ](?!\\w)")


def joined_posts(passages: Sequence[Passage], limit: int) -> str:
    """All the passages as one text, each opened by `START` and cut to about `limit` characters.

    One pass of a pattern over many posts costs far less than a pass over each.
    """
    return joined_texts(marked_texts(passages), limit)


def joined_texts(marked: Sequence[str], limit: int) -> str:
    texts = [
        (text if len(text) <= limit and text.isascii() else _respelt(text, limit)).replace(START, " ")
        for text in marked
    ]
    joined = f" {START} ".join(["", *texts])
    for sign in _SIGN_OF_BRAND:
        joined = sign.sub("", joined)
    joined = _HANDLE.sub("@", _LINK.sub("", joined))
    return _ENTITY.sub(lambda entity: _ENTITIES[entity[1]], joined)


def _respelt(text: str, limit: int) -> str:
    text = cut_to_brand(normalise(text), limit)
    if _MAY_HAVE_LATE_TONE.search(text):
        return _LATE_TONE.sub(lambda vowels: _TONE_MOVES[vowels[0]], text)
    return text
