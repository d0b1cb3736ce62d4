"""Files, folders and standard input to items, in order and in constant memory."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import tzinfo
from functools import partial
from itertools import chain
from pathlib import Path

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.formats.batches import full_batches, prompt_batches
from brandpulse.stream.formats.documents import DocumentReader
from brandpulse.stream.formats.json_text import Broken, Documents, dumps
from brandpulse.stream.formats.limits import BadRecordError, rejection
from brandpulse.stream.formats.networks.base import Notes
from brandpulse.stream.formats.opening import DamagedInputError, Input, contents, find_inputs, reading
from brandpulse.stream.formats.options import ReadOptions
from brandpulse.stream.formats.plain import Layout, RowContext
from brandpulse.stream.formats.scratch import Scratch
from brandpulse.stream.formats.tables import Table
from brandpulse.stream.formats.times import AmbiguousDateError, DateOrder, evident_order, parse_time
from brandpulse.stream.formats.usual import usual_post
from brandpulse.stream.post import Item, Post


def read_items(paths: Sequence[Path], options: ReadOptions) -> Iterator[Item]:
    """`-` is standard input. A bad record is a `Rejection`, and the rest go on.

    A missing path raises `BrandpulseError` from this call. A file that is empty, unreadable or ambiguous
    raises it at the end, after the other files have been read.
    """
    return chain.from_iterable(_read_each(find_inputs(paths), options))


def read_batches(paths: Sequence[Path], options: ReadOptions) -> Iterator[list[Item]]:
    """`read_items` in batches. All are full but the last, unless a pipe has nothing more just now."""
    inputs = find_inputs(paths)
    batches = prompt_batches if any(source.live for source in inputs) else full_batches
    return batches(chain.from_iterable(_read_each(inputs, options)))


class _UnknownOrderError(Exception):
    """Unlike a bad record, this is the whole file's fault."""

    def at(self, position: str) -> BrandpulseError:
        return BrandpulseError(f"{position}: {self}. Pass --dates day-first or --dates month-first.")


class _FileContext(RowContext):
    def __init__(self, options: ReadOptions, source: Input) -> None:
        super().__init__(options)
        self._source = source
        self._scratch = Scratch()

    def time(self, written: object, zone: tzinfo) -> int | None:
        try:
            return parse_time(written, zone, self.options.dates)
        except AmbiguousDateError as error:
            self.options = replace(self.options, dates=self._proven_order(error))
            return super().time(written, zone)

    def serial(self, fingerprint: int) -> object:
        return self._scratch.occurrence(fingerprint)

    def _proven_order(self, error: AmbiguousDateError) -> DateOrder:
        if self._source.live:
            raise _UnknownOrderError(error)
        survey = _DateSurvey(self.options)
        # Any damage is reported when the reading proper comes to it.
        with suppress(DamagedInputError), reading(self._source):
            for source, part in contents(self._source._replace(quiet=True), self.options):
                for _ in _items(source, part, survey, {}):
                    pass
        if len(survey.orders) != 1:
            others = (
                "other dates in the file have it both ways" if survey.orders else "no other date settles it"
            )
            raise _UnknownOrderError(f"{error}, and {others}")
        return survey.orders.pop()


class _DateSurvey(RowContext):
    def __init__(self, options: ReadOptions) -> None:
        super().__init__(options)
        self.orders: set[DateOrder] = set()

    def time(self, written: object, zone: tzinfo) -> None:
        if order := evident_order(written):
            self.orders.add(order)


def _read_each(paths: list[Input], options: ReadOptions) -> Iterator[Iterator[Item]]:
    notes = Scratch()
    failures: list[str] = []
    for path in paths:
        yield _read(path, options, notes, failures)
    if failures:
        raise BrandpulseError("\n".join(failures))


def _read(path: Input, options: ReadOptions, notes: Notes, failures: list[str]) -> Iterator[Item]:
    begun = False
    short_cut = None if options.columns or options.source else partial(usual_post, options.zone)
    try:
        with reading(path):
            for source, part in contents(path, options, short_cut):
                begun = True
                yield from _items(source, part, _FileContext(options, source), notes)
    except BrandpulseError as error:
        if begun and isinstance(error, DamagedInputError):
            yield rejection(error, f"{path.name}:end", b"")
        else:
            failures.append(str(error))


def _items(source: Input, part: Table | Documents, context: RowContext, notes: Notes) -> Iterator[Item]:
    if isinstance(part, Table):
        return _table_items(part, context)
    return _document_items(source.name, part, DocumentReader(context, notes))


def _table_items(table: Table, context: RowContext) -> Iterator[Item]:
    try:
        layout = Layout(table.header, context)
    except BadRecordError as error:
        raise BrandpulseError(f"{table.name}: {error}.") from None
    post = layout.post
    for number, row in table.rows:
        if isinstance(row, Broken):
            yield rejection(row.reason, f"{table.name}:{number}", dumps({"row": row.raw}))
            continue
        try:
            yield post(row)
        except BadRecordError as error:
            yield rejection(error, f"{table.name}:{number}", dumps(layout.mendable(row)))
        except _UnknownOrderError as error:
            raise error.at(f"{table.name}:{number}") from None


def _document_items(name: str, documents: Documents, reader: DocumentReader) -> Iterator[Item]:
    plain_post = reader.plain_post
    for number, document in documents:
        try:
            if post := document if type(document) is Post else plain_post(document):
                yield post
            else:
                yield from reader.read(document, f"{name}:{number}")
        except _UnknownOrderError as error:
            raise error.at(f"{name}:{number}") from None
