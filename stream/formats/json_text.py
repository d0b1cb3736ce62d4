"""JSON text to documents: one a line, laid out over many lines, or in an array of any length."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TextIO

import msgspec

from brandpulse.stream.formats.limits import MAX_RECORD, TOO_DEEP, TOO_LARGE, UNDECODABLE


class Broken(NamedTuple):
    """What stands in place of a record that could not be parsed."""

    reason: str
    raw: str


Documents = Iterator[tuple[int, Any]]
# What a line stands for, in place of its document, or None to have it parsed.
ShortCut = Callable[[str], object]

# An X archive's files are scripts that assign an array.
_OPENING = re.compile(r"\s*(?:window\.YTD\.[\w.]+\s*=\s*)?(?=\[\s*(?:[\[\]{]|$)|\{)")
_SPREAD_OUT = re.compile(r"\s*(?:\[|\{\s*$|\{.*[\[{]\s*$)")
_BETWEEN = re.compile(r"(?:[\s,;\[\]\ufeff\0]+|(?://|```).*)*+")
_ENDS_A_DOCUMENT = re.compile(r"\s{0,4}(?:[\]}]|[\[{].*[\]}],?$)")
_BRACKETS = re.compile(r"(?:\[\s*){100}")
_FIRST_KEY = re.compile(r'\{\s*"\w*"')
_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_CHUNK = 2**16

_decode = msgspec.json.Decoder().decode
# Unlike msgspec, it says where it stopped, and takes the NaN and the half emoji that scripts write.
_decode_at = json.JSONDecoder().raw_decode


def opens_json(line: str) -> bool:
    return bool(_OPENING.match(line))


def opens_events(line: str) -> bool:
    return line.startswith((":)", ":thump", "event: "))


def is_aside(line: str) -> bool:
    """A blank line, a comment or the fence of a code block."""
    return line.isspace() or line.startswith(("//", "```"))


def read_documents(
    first: str, rest: TextIO, number: int, *, live: bool = False, short_cut: ShortCut | None = None
) -> Documents:
    """Each document with its line number. `first` is line `number`, and has been taken from `rest`."""
    opening = _OPENING.match(first)
    first = first[opening.end() :] if opening else first
    if _SPREAD_OUT.match(first) or first.rstrip().endswith(","):
        return _Scanner(first, rest, number, live=live).documents()
    return _read_lines(first, rest, number, short_cut if short_cut and short_cut(first) else None)


def read_events(first: str, rest: TextIO, start: int) -> Documents:
    """Server-sent events, as curl saves Mastodon's stream, in the form of its WebSocket frames."""
    event = "update"
    for number, line in enumerate(whole_lines(first, rest), start):
        field, _, value = line.strip().partition(":")
        if field == "event":
            event = value.strip()
        elif field == "data":
            yield number, {"stream": [], "event": event, "payload": value.strip()}
        elif field:
            yield number, Broken("not a line of an event stream", line)


def read_embedded(text: str) -> list[Any]:
    """The documents in a string that itself holds JSON."""
    try:
        return [_decode(text)]
    except (ValueError, RecursionError, msgspec.DecodeError):
        return list(_read_odd_line(text))


def dumps(document: object) -> str:
    try:
        return json.dumps(document, ensure_ascii=False, default=str)
    except RecursionError:
        return ""


def has_surrogate(text: str) -> bool:
    return not text.isascii() and bool(_SURROGATE.search(text))


def whole_lines(first: str, rest: TextIO) -> Iterator[str]:
    """The lines of a file. One that is over the limit comes cut, with MAX_RECORD characters or more."""
    read = rest.readline
    line = first if first.endswith("\n") else first + read(MAX_RECORD)
    while line:
        yield line
        if len(line) >= MAX_RECORD:
            while line and not line.endswith("\n"):
                line = read(_CHUNK)
        line = read(MAX_RECORD)


def _read_lines(first: str, rest: TextIO, start: int, short_cut: ShortCut | None) -> Documents:
    for number, line in enumerate(whole_lines(first, rest), start):
        if len(line) >= MAX_RECORD:
            yield number, Broken(TOO_LARGE, line)
            continue
        try:
            document = (short_cut and short_cut(line)) or _decode(line)
        except (ValueError, RecursionError, msgspec.DecodeError):
            yield from ((number, document) for document in _read_odd_line(line))
        else:
            yield number, document


def _read_odd_line(line: str) -> Iterator[Any]:
    if is_aside(line):
        return
    start = _skip(line, 0)
    if _BRACKETS.search(line, 0, start):
        yield Broken(TOO_DEEP, line)
        return
    while start < len(line):
        try:
            document, end = _parse(line, start)
        except (ValueError, RecursionError) as error:
            yield Broken(_reason(error, line, start), line[start:].rstrip("\n"))
            return
        if not isinstance(document, dict | Broken):
            yield Broken("not a JSON object", line[start:].rstrip("\n"))
            return
        yield document
        start = _skip(line, end)


def _skip(text: str, start: int) -> int:
    match = _BETWEEN.match(text, start)
    return match.end() if match else start


def _parse(text: str, start: int) -> tuple[Any, int]:
    document, end = _decode_at(text, start)
    source = text[start:end]
    if has_surrogate(source):
        return Broken(UNDECODABLE, source), end
    if _ESCAPED_SURROGATE.search(source):
        # A text that was cut in the middle of an emoji is still a post.
        mended, halves = _SURROGATE.subn("\ufffd", json.dumps(document, ensure_ascii=False))
        if halves:
            document = json.loads(mended)
    return document, end


def _reason(error: ValueError | RecursionError, text: str, start: int) -> str:
    if isinstance(error, RecursionError):
        return TOO_DEEP
    if not isinstance(error, json.JSONDecodeError):
        return "not valid JSON: a number is too long"
    if has_surrogate(text[start : error.pos + 1]):
        return UNDECODABLE
    if error.pos > start and (error.msg.startswith("Unterminated") or not text[error.pos :].strip()):
        return "not valid JSON: the record is cut short"
    return f"not valid JSON: {error.msg.removesuffix(' at').lower()} at character {error.pos - start + 1}"


class _Scanner:
    """Holds one document's worth of the text at a time. Brackets and commas between documents are skipped."""

    def __init__(self, first: str, rest: TextIO, number: int, *, live: bool) -> None:
        self._text = first
        self._start = 0
        self._rest = rest
        self._number = number
        self._live = live

    def documents(self) -> Documents:
        open_arrays, intact = 0, True
        while True:
            end = _skip(self._text, self._start)
            between = self._text[self._start : end]
            if len(between) >= 100 and _BRACKETS.search(between):
                yield self._pass_over(TOO_DEEP)
                continue
            open_arrays += between.count("[") - between.count("]")
            self._advance(end)
            if self._start == len(self._text):
                if self._read_more():
                    continue
                if open_arrays > 0 and intact:
                    yield self._number, Broken("not valid JSON: the array is cut short", "")
                return
            try:
                document, end = _parse(self._text, self._start)
            except (ValueError, RecursionError) as error:
                too_large = len(self._text) - self._start >= MAX_RECORD
                if self._may_be_cut(error) and not too_large and self._read_more():
                    continue
                intact = False
                yield self._pass_over(TOO_LARGE if too_large else _reason(error, self._text, self._start))
            else:
                yield self._number, document
                self._advance(end)

    def _may_be_cut(self, error: Exception) -> bool:
        if not isinstance(error, json.JSONDecodeError):
            return False
        # The longest token that can be cut is a pair of \u escapes.
        return error.msg.startswith("Unterminated") or (
            error.pos >= len(self._text) - 12 and "\n" not in self._text[error.pos :]
        )

    def _pass_over(self, reason: str) -> tuple[int, Broken]:
        """Go to the next document, known by starting as the broken one does, or by standing further left."""
        before = self._text[max(self._start - 80, 0) : self._start].rpartition("\n")[2]
        pattern = rf"\n[ \t]{{0,{len(before) if before.isspace() else 0}}}(?=\{{)"
        if before.strip() and (key := _FIRST_KEY.match(self._text, self._start)):
            pattern += rf"|(?<=\}})\s*,\s*(?={re.escape(key[0])})"
        follower, number, raw = re.compile(pattern), self._number, ""
        while not (match := follower.search(self._text, self._start)):
            if len(self._text) - self._start > 16 * _CHUNK:
                raw = raw or self._text[self._start :]
                self._advance(len(self._text) - 1024)
            if not self._read_more():
                break
        raw = raw or self._text[self._start : match.start() if match else None]
        self._advance(match.end() if match else len(self._text))
        return number, Broken(reason, raw.rstrip(", \n"))

    def _advance(self, end: int) -> None:
        self._number += self._text.count("\n", self._start, end)
        self._start = end

    def _read_more(self) -> bool:
        # Doubling what is held keeps the repeated attempts at a long document linear.
        wanted = min(max(_CHUNK, len(self._text) - self._start), MAX_RECORD // 2)
        more = "".join(self._arriving(wanted)) if self._live else self._rest.read(wanted)
        kept = min(self._start, 80)
        self._text = self._text[self._start - kept :] + more
        self._start = kept
        return bool(more)

    def _arriving(self, wanted: int) -> Iterator[str]:
        while wanted > 0 and (line := self._rest.readline(wanted)):
            yield line
            wanted = 0 if _ENDS_A_DOCUMENT.match(line) else wanted - len(line)
