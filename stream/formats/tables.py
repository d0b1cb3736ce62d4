"""Delimited text and workbooks to a header and rows."""

import csv
import io
import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.formats.columns import find_columns, plain_name
from brandpulse.stream.formats.json_text import Broken, has_surrogate
from brandpulse.stream.formats.limits import MAX_RECORD, TOO_LARGE, UNDECODABLE, printable, quoted

log = logging.getLogger(__name__)

Rows = Iterator[tuple[int, list[Any] | Broken]]

MAX_TITLE_ROWS = 50
SENTIMENT140_HEADER = ["polarity", "tweet_id", "date", "query", "user", "text"]

# Also how far a stray quote is followed before it is given up.
_MAX_CELL = 4 * 2**20
_DELIMITERS = ",;\t|"
_SENTIMENT140 = re.compile(r'"?[024]"?([,;\t]) ?"?[\d.,E+]+"?\1 ?"?\w{3} \w{3} \d\d [\d:]{8} \S+ \d{4}"?\1')
_OPEN_CELL = re.compile(r'(?:^|[,;\t|]) ?"[^"]*\Z')


class Table(NamedTuple):
    """Every row is as wide as the header, and comes with its line number. Blank rows are left out."""

    name: str
    header: list[Any]
    rows: Rows


class _NoHeaderError(BrandpulseError):
    pass


def usual_encoding(head: bytes) -> str:
    """Sentiment140 is published in Latin-1."""
    return "latin-1" if _SENTIMENT140.match(head[:200].decode("latin-1")) else "utf-8"


def read_delimited(
    name: str, lines: Iterator[str], number: int, chosen: Mapping[str, str], *, live: bool
) -> Table:
    """`lines` begin at line `number`."""
    csv.field_size_limit(_MAX_CELL)
    head = [next(lines)]
    if layout := _SENTIMENT140.match(head[0]):
        rows = _Splitter(chain(head, lines), number, layout[1], SENTIMENT140_HEADER).rows()
        return Table(name, SENTIMENT140_HEADER, rows)
    # For each row that was tried as the header: its delimiter, and how many lines had been read by its end.
    tried: list[tuple[str, int]] = []
    rest, head = chain(head, lines), []

    def candidates() -> Iterator[list[Any]]:
        for line in rest:
            head.append(line)
            # A column's name may have line breaks in it.
            for _ in range(20):
                if not (line.count('"') % 2 and _OPEN_CELL.search(line) and (more := next(rest, ""))):
                    break
                head.append(more)
                line += more
            splits = {delimiter: _split_header(line, delimiter) for delimiter in _DELIMITERS}
            best = max(splits, key=lambda each: (len(find_columns(splits[each], chosen)), len(splits[each])))
            tried.append((best, len(head)))
            yield splits[best]

    index, header = _find_header(name, candidates(), chosen, live=live)
    delimiter, used = tried[index]
    return Table(name, header, _Splitter(chain(head[used:], rest), number + used, delimiter, header).rows())


def read_workbook(name: str, file: IO[bytes], chosen: Mapping[str, str]) -> Iterator[Table]:
    """Every visible sheet that has a text column."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    skipped: list[BrandpulseError] = []
    try:
        book = CalamineWorkbook.from_filelike(file)
        sheets = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        for title in sheets:
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
            label = f"{name}[{title}]" if len(sheets) > 1 else name
            try:
                index, header = _find_header(label, sheet.iter_rows() if sheet.height else (), chosen)
            except _NoHeaderError as error:
                skipped.append(error)
                continue
            rows = islice(enumerate(sheet.iter_rows(), 1), index + 1, None)
            yield Table(label, header, ((number, row) for number, row in rows if not _is_filler(row, header)))
    except CalamineError as error:
        raise BrandpulseError(f"{name} cannot be read as a workbook: {error}.") from None
    if len(skipped) == len(sheets):
        raise skipped[0] if skipped else BrandpulseError(f"{name} has no visible sheet.")
    for reason in skipped:
        log.warning("Skipped a sheet: %s", reason)


def _find_header(
    name: str, rows: Iterable[list[Any]], chosen: Mapping[str, str], *, live: bool = False
) -> tuple[int, list[Any]]:
    """A title or a row of group names may name fields too, so a wider row that names as many outranks it."""
    widest: list[Any] = []
    found, best = None, (0, 0)
    for index, row in enumerate(islice(rows, MAX_TITLE_ROWS + 1)):
        columns = find_columns(row, chosen)
        is_plain = "text" in columns and plain_name(row[columns["text"]]) == "text"
        merit = len(columns), _filled(row) + is_plain
        if "text" in columns and merit[0] >= best[0] and merit[1] > best[1]:
            found, best = (index, row), merit
            # The next line of a pipe may be long in coming.
            if live and (is_plain or len(columns) > 1):
                break
        elif best[0] > 1:
            break
        widest = max(widest, row, key=_filled)
    header = found[1] if found else widest
    missing = [field for field in ("text", *chosen) if field not in find_columns(header, chosen)]
    if found and not missing:
        return found
    listed = printable(", ".join(quoted(cell) for cell in header[:20] if cell != "")) or "none"
    field = next((field for field in missing if field in chosen), "text")
    raise _NoHeaderError(
        f"{name} has no {quoted(chosen.get(field, field))} column. Its columns seem to be {listed}. "
        f"Name the right one with --column {field}=NAME, or add a header row if it has none."
    )


def _split_header(line: str, delimiter: str) -> list[str]:
    return next(csv.reader(io.StringIO(line[: 2**16]), delimiter=delimiter, skipinitialspace=True), [])


def _filled(row: list[Any]) -> int:
    return sum(bool(str(cell).strip()) for cell in row)


def _is_filler(row: list[Any], header: list[Any]) -> bool:
    """A blank row, the end of a code block, or the header again where two files were joined."""
    if not _filled(row) or (row[0] == "```" and _filled(row) == 1):
        return True
    return row[1:] == header[1:] and str(row[0]).strip('\ufeff"') == header[0]


class _Splitter:
    """Reads strictly, so that a stray quote spoils its own line and does not swallow the next ones."""

    def __init__(self, lines: Iterator[str], number: int, delimiter: str, header: list[str]) -> None:
        self._lines = lines
        self._number = number
        self._delimiter = delimiter
        self._header = header
        self._taken: list[str] = []
        self._again: deque[str] = deque()

    def rows(self) -> Rows:
        taken, width, first = self._taken, len(self._header), self._header[0]
        odd_starts = {"", first, f"\ufeff{first}", f'\ufeff"{first}"'}
        while True:
            try:
                for row in csv.reader(
                    self._feed(), delimiter=self._delimiter, skipinitialspace=True, strict=True
                ):
                    if len(row) == width and row[0] not in odd_starts and len(taken) == 1:
                        line = taken.pop()
                        if line.isascii() or not has_surrogate(line):
                            yield self._number, row
                            self._number += 1
                            continue
                        taken.append(line)
                    yield from self._odd_row(row)
            except csv.Error:
                self._again.extendleft(reversed(taken[1:]))
                del taken[1:]
                yield from self._odd_row(None)
            else:
                return

    def _feed(self) -> Iterator[str]:
        keep = self._taken.append
        while self._again:
            keep(line := self._again.popleft())
            yield line
        for line in self._lines:
            keep(line)
            if len(line) >= MAX_RECORD:
                raise csv.Error
            yield line

    def _odd_row(self, row: list[str] | None) -> Rows:
        text, number = "".join(self._taken).removesuffix("\n"), self._number
        self._number += len(self._taken)
        self._taken.clear()
        if row is None or not _is_filler(row, self._header):
            yield number, self._fitted(row, text)

    def _fitted(self, row: list[str] | None, text: str) -> list[str] | Broken:
        width = len(self._header)
        if len(text) >= MAX_RECORD:
            return Broken(TOO_LARGE, text)
        if has_surrogate(text):
            return Broken(UNDECODABLE, text)
        if row is None:
            # Written with no quoting at all, as tab-separated files often are, a text may start with a quote.
            row = [text] if width == 1 else text.split(self._delimiter)
            if len(row) != width or (self._delimiter != "\t" and text.count('"') % 2):
                return Broken("a quote is not closed, or a quote inside a text is not doubled", text)
        elif _filled(row[width:]):
            if width == 1:
                return [text]
            return Broken(
                f"the row has {len(row)} cells and the header {width}; a text may need quotes", text
            )
        return row[:width] + [""] * (width - len(row))
