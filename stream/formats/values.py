"""Whatever a record holds, to the values that a post may hold."""

import html
import re
import unicodedata
from typing import Any

from brandpulse.inference.language.codes import language_code
from brandpulse.stream.formats.limits import MAX_COUNT, MAX_NAME, MAX_TEXT, BadRecordError

Document = dict[str, Any]

X_LINK = re.compile(r"https?://(?:\w+\.)?(?:twitter|x)\.com/.{1,50}?/status(?:es)?/(\d{1,30})")

# html.unescape alone would also turn the "&copy=1" of a link into "©=1".
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]{2,8});")
_GROUPED = re.compile(r"\d{1,3}(?:[,. '’]\d{3})+(?=$|[.,]0{1,2}$)")
_ABBREVIATED = re.compile(r"(\d{1,4}(?:[.,]\d\d?)?) ?([kmb])", re.IGNORECASE)
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?(?:[eE]\+\d\d)|\d[.,]\d+[eE]\d\d")
_DECORATED_ID = re.compile(r"""(\d+)\.0+|'(\d+)'?|=?"(\d+)"|ID:(\d+)|x(\d{15,19})""")
BLANKS = frozenset(("", "-", "n/a", "#n/a", "na", "nan", "none", "null"))


def dig(value: Any, *path: str | int) -> Any:
    """What lies at `path`, or None if anything on the way is missing or of another type."""
    for step in path:
        if type(value) is dict:
            value = value.get(step)
        elif type(value) is list and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def flattened(document: Document, paths: list[str]) -> Document:
    """The document with a key added for each dotted path that leads to a value."""
    if not paths:
        return document
    found = {path: value for path in paths if (value := dig(document, *path.split("."))) is not None}
    return found | document


def objects(value: object) -> list[Document]:
    """The objects in a list, or the one object that is there."""
    if isinstance(value, list):
        return [each for each in value if type(each) is dict]
    return [value] if isinstance(value, dict) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def unescape(text: str) -> str:
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text) if "&" in text else text


def checked_text(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise BadRecordError(f"the text has {len(text):,} characters, over the limit of {MAX_TEXT:,}")
    return text


def name(value: object) -> str | None:
    """An author, a link or another short string."""
    if isinstance(value, str):
        return value.strip()[:MAX_NAME] or None
    return identifier(value)


def identifier(value: object) -> str | None:
    """An id as a string. One that lost digits in a float, as 1.7E+18 did, identifies nothing."""
    if isinstance(value, str):
        if len(value) > MAX_NAME:
            raise BadRecordError(f"an id has {len(value):,} characters, over the limit of {MAX_NAME:,}")
        if value.isdigit():
            return value
        value = value.strip()
        if value.lower() in BLANKS or _ROUNDED_ID.fullmatch(value):
            return None
        match = _DECORATED_ID.fullmatch(value)
        return match[match.lastindex or 0] if match else value
    if value is None:
        return None
    if type(value) is int:
        return identifier(str(value))
    if isinstance(value, float) and abs(value) < 1e15:
        return str(int(value) if value.is_integer() else value)
    return None


def reference(value: object) -> str | None:
    """The id of another post, which exports also write as a link. A post can do without it."""
    if isinstance(value, str):
        if value.isdigit() and len(value) <= MAX_NAME:
            return value
        if link := X_LINK.match(value):
            value = link[1]
        if len(value) > MAX_NAME or value.startswith(("[", "{")):
            return None
    return identifier(value)


def count(value: object) -> int | None:
    """A number of followers or likes. What is not one, such as n/a or #REF!, is unknown."""
    if type(value) is str:
        if value.isdecimal() and len(value) <= 12:
            return int(value)
        value = _written_number(value) if 0 < len(value) <= 30 else None
    if type(value) is int:
        return value if 0 <= value <= MAX_COUNT else None
    return round(value) if type(value) is float and 0 <= value <= MAX_COUNT else None


def total(*values: object) -> int | None:
    summed = None
    for value in values:
        if (number := count(value)) is not None:
            summed = number + (summed or 0)
    return summed and min(summed, MAX_COUNT)


def language(value: object) -> str | None:
    return language_code(value) if isinstance(value, str) and len(value) <= MAX_NAME else None


def _written_number(text: str) -> float | None:
    text = unicodedata.normalize("NFKC", text).strip()
    # A count is whole, so 1.234 and 1,234 both mean 1234.
    if match := _GROUPED.match(text):
        return float(re.sub(r"\D", "", match[0]))
    if match := _ABBREVIATED.fullmatch(text):
        return float(match[1].replace(",", ".")) * 1000.0 ** ("kmb".index(match[2].casefold()) + 1)
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None
