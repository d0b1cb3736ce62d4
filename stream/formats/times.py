"""Times as APIs and spreadsheets write them, to Unix milliseconds."""

import re
from datetime import UTC, date, datetime, timedelta, tzinfo
from enum import StrEnum

from brandpulse.stream.formats.limits import BadRecordError, quoted
from brandpulse.stream.formats.values import BLANKS

LAST_MS = 253_402_300_799_999

_MONTHS = {
    name: f"{number:02}"
    for number, name in enumerate(
        ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"), 1
    )
}
# Abbreviations with several common meanings, such as IST, are left out and so refused.
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "ICT": 7, "SGT": 8, "JST": 9}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_OFFSETS = {name: f"{hours:+03}00" for name, hours in _ZONE_HOURS.items()}
_NO_TIME = BLANKS | {"nat", "0000-00-00", "0000-00-00 00:00:00"}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001

_TWITTER = re.compile(r"\w{3} (\w{3}) (\d\d) (\d\d:\d\d:\d\d) (\S+) (\d{4})")
_NUMBER = re.compile(r"\d+([.,]\d+)?|\d\.\d{8,}[eE]\+?\d\d?")
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_DOTTED_CLOCK = re.compile(r"\d\d?\.\d\d(?![\d:])")
# dateutil makes up a missing day, and guesses the order of three numbers that do not begin with the year.
_MONTH_NAME = f"(?:{'|'.join(_MONTHS)})[a-z]*"
_WHOLE_DATE = re.compile(
    rf"\d{{4}}([./-]) ?\d\d?\1|\d{{8}}T"
    rf"|\d(?:st|nd|rd|th)?\W*(?:of )?{_MONTH_NAME}\W*\d|{_MONTH_NAME}\W*\d\d?(?![\d:])",
    re.IGNORECASE,
)
# dateutil would read GMT+7 as seven hours behind, as POSIX does.
_DECORATION = re.compile(r"(?:GMT|UTC) ?(?=[+-])|\(.*\)$|·")
_VIETNAMESE_HALF_DAYS = {"SA": "AM", "CH": "PM"}


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class AmbiguousDateError(BadRecordError):
    """Both the day and the month could come first."""


def usual_time(value: object, zone: tzinfo) -> int | None:
    """A short cut for the two forms that nearly every post has, Unix seconds and ISO 8601. Else None."""
    if type(value) is int:
        return value * 1000 if 10**8 <= value < 10**11 else None
    if type(value) is not str or value[4:5] != "-":
        return None
    try:
        milliseconds = _milliseconds(datetime.fromisoformat(value), zone)
    except (ValueError, ArithmeticError):
        return None
    return milliseconds if 0 <= milliseconds <= LAST_MS else None


def parse_time(value: object, zone: tzinfo = UTC, order: DateOrder | None = None) -> int | None:
    """None for a blank. `zone` is for a time with no offset, and `order` for a date such as 02/03/2026."""
    if usual := usual_time(value, zone):
        return usual
    try:
        moment = _from_text(value, order) if type(value) is str else _from_value(value)
        if moment is None:
            return None
        milliseconds = _milliseconds(moment, zone) if isinstance(moment, datetime) else round(moment)
    except (ValueError, ArithmeticError):
        expected = f"a {order} date" if order and _YEAR_LAST.search(str(value)) else "a date"
        raise BadRecordError(f"the time {quoted(value)} is not {expected}") from None
    if not 0 <= milliseconds <= LAST_MS:
        raise BadRecordError(f"the time {quoted(value)} is outside the years 1970 to 9999")
    return milliseconds


def time_or_none(value: object) -> int | None:
    """For a time that a post can do without."""
    try:
        return parse_time(value)
    except BadRecordError:
        return None


def evident_order(value: object) -> DateOrder | None:
    """The order that a date proves, by having a day over 12."""
    if not isinstance(value, str) or not (match := _YEAR_LAST.search(value)):
        return None
    first, second = int(match[1]), int(match[3])
    if second <= 12 < first <= 31:
        return DateOrder.DAY_FIRST
    return DateOrder.MONTH_FIRST if first <= 12 < second <= 31 else None


def _milliseconds(moment: datetime, zone: tzinfo) -> int:
    # `combine` is ten times as fast as `replace`.
    aware = moment if moment.tzinfo else datetime.combine(moment, moment.time(), zone)
    return round(aware.timestamp() * 1000)


def _from_value(value: object) -> datetime | float | None:
    if value is None or isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime.fromordinal(value.toordinal())
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _from_number(value)
    if isinstance(value, dict) and isinstance(wrapped := value.get("$date"), str | int):  # mongoexport
        return parse_time(wrapped)
    raise ValueError


def _from_number(number: float) -> datetime | float | None:
    if number == 0 or number != number:
        return None
    if number < 100_000:
        if number < 25_569:  # 1970 as a spreadsheet's count of days
            raise ValueError
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if 19_700_101 <= number <= 29_991_231:
        return datetime.fromisoformat(str(int(number)))
    if 20_000_101_000_000 <= number <= 29_991_231_235_959:
        return datetime.fromisoformat("{}T{:06}".format(*divmod(int(number), 10**6)))
    if number < 1e8:  # such as 202603, which is no second of 1970
        raise ValueError
    if number < 1e11:
        return number * 1000
    return number if number < 1e14 else number // 1000 if number < 1e17 else number // 10**6


def _from_text(text: str, order: DateOrder | None) -> datetime | float | None:
    if len(text) > 100:
        raise ValueError
    text = " ".join(text.split())
    if (match := _TWITTER.fullmatch(text)) and match[1] in _MONTHS:
        month, day, clock, offset, year = match.groups()
        return datetime.fromisoformat(f"{year}-{_MONTHS[month]}-{day}T{clock}{_OFFSETS.get(offset, offset)}")
    if text.lower() in _NO_TIME:
        return None
    if _NUMBER.fullmatch(text):
        return _from_number(float(text.replace(",", ".")))
    if match := _YEAR_LAST.search(text):
        return _from_year_last(match, order)
    if not _WHOLE_DATE.search(text):
        raise ValueError
    return _from_words(text)


def _from_year_last(match: re.Match[str], order: DateOrder | None) -> datetime:
    day, month, year = int(match[1]), int(match[3]), int(match[4])
    order = order or evident_order(match[0])
    if order is None and day != month and max(day, month) <= 12:
        raise AmbiguousDateError(f"the date {quoted(match[0])} could have the day or the month first")
    if order is DateOrder.MONTH_FIRST:
        day, month = month, day
    if year < 100:
        year += 2000 if year < 70 else 1900
    clock = (match.string[: match.start()] + match.string[match.end() :]).strip(" ,")
    if _DOTTED_CLOCK.match(clock):
        clock = clock.replace(".", ":", 2)
    text = f"{year:04}-{month:02}-{day:02} {clock}".strip()
    try:
        return datetime.fromisoformat(text.replace(" ", " 0", 1) if clock[1:2] == ":" else text)
    except ValueError:
        if month > 12:
            raise
        return _from_words(text)


def _from_words(text: str) -> datetime:
    from dateutil import parser

    words = (_VIETNAMESE_HALF_DAYS.get(word, word) for word in _DECORATION.sub(" ", text).split())
    moment = parser.parse(" ".join(words), default=datetime.min, tzinfos=_zone_seconds)  # noqa: DTZ901
    if moment.year == 1:
        raise ValueError
    return moment


def _zone_seconds(name: str | None, offset: int | None) -> int | None:
    if name is None or offset is not None:
        return offset
    if name not in _ZONE_HOURS:
        raise ValueError
    return _ZONE_HOURS[name] * 3600
