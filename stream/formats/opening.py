"""Paths to the tables and JSON documents in them, through folders, archives and compression."""

import gzip
import io
import logging
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path, PurePath
from typing import IO, NamedTuple, TextIO, cast

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.formats import json_text, tables
from brandpulse.stream.formats.json_text import Documents, ShortCut
from brandpulse.stream.formats.limits import MAX_WORKBOOK
from brandpulse.stream.formats.options import ReadOptions
from brandpulse.stream.formats.tables import Table

log = logging.getLogger(__name__)

_BLOCK = 2**16
_ENCODING_SAMPLE = 2**20
# Given more to choose from, chardet takes short Western texts for Greek, Cyrillic or Vietnamese.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
# Of an X archive's scripts only the posts are read: the others hold private messages and likes.
_RECORDING = re.compile(
    r".*\.(csv|tsv|tab|json|jsonl|ndjson|xlsx|xlsm|xls|ods|gz|bz2|xz|zst|zip)|(note-)?tweets?(-part\d+)?\.js",
    re.IGNORECASE,
)
# A recording may well begin with the end of a line that was cut.
_JSON_HEAD = re.compile(rb'\s*(?:\[\s*[\[{]|\{|window\.)|(?:.*\n){1,3}\{\s*"')
_JSON_NAME = re.compile(r".*\.(?:jsonl?|ndjson)(?:\.\w{2,3})?", re.IGNORECASE)
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = frozenset(("xl/workbook.xml", "xl/workbook.bin", "content.xml"))


class Input(NamedTuple):
    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    # A pipe: it can be read only once, and its next line may be long in coming.
    live: bool = False
    is_member: bool = False
    # It has been read before, and its warnings given.
    quiet: bool = False


class DamagedInputError(BrandpulseError):
    """What came before the damage has been read."""


def find_inputs(paths: Sequence[Path]) -> list[Input]:
    """Raises at once if any path is missing."""
    inputs = []
    for path in paths:
        try:
            inputs += _inputs_at(path)
        except OSError as error:
            raise BrandpulseError(f"{path} cannot be read: {error.strerror}.") from None
    return inputs


def contents(
    source: Input, options: ReadOptions, short_cut: ShortCut | None = None
) -> Iterator[tuple[Input, Table | Documents]]:
    """Each part has to be used up before the next is asked for, and under `reading(source)`."""
    with source.open() as file, ExitStack() as stack:
        stream = stack.enter_context(_decompressed(file))
        head = stream.peek(_BLOCK)
        if not head.startswith((_ZIP, _OLD_EXCEL)):
            is_json = bool(_JSON_HEAD.match(head))
            # JSON with no byte-order mark is UTF-8 by its standard.
            encoding = options.encoding or ("utf-8" if is_json else _encoding(source, stream))
            text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
            stack.callback(text.detach)
            yield source, _text_contents(source, text, options, short_cut, is_json=is_json)
            return
        whole: IO[bytes] = stream
        if source.live or stream is not file:
            whole = stack.enter_context(_spooled(stream))
        members = _members(source, whole, stack) if head.startswith(_ZIP) else []
        for member in members:
            yield from contents(member, options, short_cut)
        if not members:
            whole.seek(0)
            yield from (
                (source, table) for table in tables.read_workbook(source.name, whole, options.columns)
            )


@contextmanager
def reading(source: Input) -> Iterator[None]:
    """Name the file in whatever the system or a decompressor says of it."""
    try:
        yield
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise BrandpulseError(f"{source.name} cannot be read: {error.strerror}.") from None
        # The rarer decompressors are imported on use, so their errors are known by name.
        rarer = type(error).__name__ in ("LZMAError", "ZstdError", "BadZipFile")
        if rarer or isinstance(error, OSError | EOFError | UnicodeError | zlib.error):
            raise DamagedInputError(f"{source.name} is damaged or cut short: {error}") from None
        raise


def _inputs_at(path: Path) -> list[Input]:
    if str(path) == "-":
        if sys.stdin is None:
            raise BrandpulseError("standard input is closed.")
        # Python aborts at exit if a thread is still waiting inside `sys.stdin` itself.
        return [Input("standard input", lambda: open(sys.stdin.fileno(), "rb", _BLOCK, closefd=False), True)]
    if not path.exists():
        raise BrandpulseError(f"{path} does not exist.")
    if not path.is_dir():
        return [Input(str(path), lambda: path.open("rb", _BLOCK), live=not path.is_file())]
    sizes = {str(file.relative_to(path)): file.stat().st_size for file in path.rglob("*") if file.is_file()}
    return [found for name in _recordings(str(path), sizes) for found in _inputs_at(path / name)]


def _recordings(folder: str, sizes: dict[str, int]) -> list[str]:
    hidden = (".", "~$", "__MACOSX")
    names = sorted(
        name for name in sizes if not any(part.startswith(hidden) for part in PurePath(name).parts)
    )
    wanted = {name: None for name in names if sizes[name] and _RECORDING.fullmatch(PurePath(name).name)}
    if not wanted:
        raise BrandpulseError(f"{folder} holds no JSON, CSV or xlsx file with anything in it.")
    if skipped := [name for name in names if name not in wanted]:
        listed = ", ".join(skipped[:5]) + (f" and {len(skipped) - 5:,} more" if len(skipped) > 5 else "")
        log.warning("Skipped in %s, as empty or not named like a recording: %s.", folder, listed)
    return list(wanted)


@contextmanager
def _spooled(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """A zip file is read from its end."""
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        yield copy


def _members(archive: Input, file: IO[bytes], stack: ExitStack) -> list[Input]:
    """The recordings in a zip file. A workbook is a zip file too, and has none."""
    import zipfile

    zipped = stack.enter_context(zipfile.ZipFile(file))
    if not _WORKBOOK_PARTS.isdisjoint(zipped.namelist()):
        if sum(entry.file_size for entry in zipped.infolist()) > MAX_WORKBOOK:
            limit = f"{MAX_WORKBOOK // 2**20} MiB"
            raise BrandpulseError(
                f"{archive.name} unpacks to more than the limit of {limit}. Save it as CSV."
            )
        return []
    if archive.is_member:
        raise BrandpulseError(f"{archive.name} is a zip file inside another. Unpack it first.")
    entries = [entry for entry in zipped.infolist() if not entry.is_dir()]
    if any(entry.flag_bits & 1 or entry.compress_type not in (0, 8, 12, 14) for entry in entries):
        raise BrandpulseError(f"{archive.name} has a password or an unusual compression. Unpack it first.")
    sizes = {entry.filename: entry.file_size for entry in entries if not entry.filename.endswith(".zip")}
    return [
        Input(f"{archive.name}/{name}", partial(zipped.open, name), is_member=True)
        for name in _recordings(archive.name, sizes)
    ]


def _decompressed(file: IO[bytes]) -> AbstractContextManager[io.BufferedReader]:
    """Each of these has the `peek` and `read1` of a buffered file."""
    stream = cast(io.BufferedReader, file)
    magic = stream.peek(10)
    opened: object = nullcontext(stream)
    if magic.startswith(b"\x1f\x8b"):
        opened = gzip.GzipFile(fileobj=stream)
    elif magic.startswith(b"BZh") and magic[4:10] == b"1AY&SY":
        import bz2

        opened = bz2.BZ2File(stream)
    elif magic.startswith(b"\xfd7zXZ"):
        import lzma

        opened = lzma.LZMAFile(stream)  # noqa: SIM115
    elif magic.startswith((b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")):
        import pyzstd

        # Reddit's dumps are written with the largest window.
        opened = pyzstd.ZstdFile(stream, level_or_option={pyzstd.DParameter.windowLogMax: 31})
    return cast(AbstractContextManager[io.BufferedReader], opened)


def _encoding(source: Input, stream: io.BufferedReader) -> str:
    head = stream.peek(_BLOCK)
    if not source.live:
        with suppress(EOFError):  # A cut download is reported once its posts have been read.
            head = stream.read(_ENCODING_SAMPLE)
        stream.seek(0)
    usual = tables.usual_encoding(head)
    if head.isascii():
        return usual
    import chardet

    guess = chardet.detect(head, max_bytes=len(head), include_encodings=_ENCODINGS, no_match_encoding=None)
    if guess["encoding"] == "Windows-1252" and not source.quiet:
        log.warning(
            "%s is not UTF-8 and is read as Windows-1252. If it is not, pass --encoding.", source.name
        )
    return guess["encoding"] or usual


def _text_contents(
    source: Input, text: TextIO, options: ReadOptions, short_cut: ShortCut | None, *, is_json: bool
) -> Table | Documents:
    number = 1
    while (first := text.readline(_BLOCK).removeprefix("\ufeff")) and json_text.is_aside(first):
        number += 1
    if not first:
        raise BrandpulseError(f"{source.name} is empty.")
    if json_text.opens_events(first):
        return json_text.read_events(first, text, number)
    if is_json or json_text.opens_json(first) or _JSON_NAME.fullmatch(source.name):
        return json_text.read_documents(first, text, number, live=source.live, short_cut=short_cut)
    if first.count("\0") > 1:
        raise BrandpulseError(
            f"{source.name} is not JSON, CSV or a workbook. If it is text, pass --encoding."
        )
    lines = json_text.whole_lines(first, text)
    return tables.read_delimited(source.name, lines, number, options.columns, live=source.live)
