"""Rejected records, as lines that a person can mend, and sent through the pipeline again."""

from collections.abc import Iterable, Iterator
from datetime import tzinfo
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from brandpulse.stream.destination import Destination
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.formats.records import decode_record
from brandpulse.stream.post import Rejection
from brandpulse.stream.store.rejections import Rejections, rejection_id

_PER_BATCH = 500


class Entry(msgspec.Struct):
    """A rejection as it is listed."""

    id: str
    raw: str
    reason: str = ""
    position: str = ""

    @classmethod
    def of(cls, rejection: Rejection) -> "Entry":
        raw = rejection.raw.decode(errors="replace")
        return cls(rejection_id(rejection), raw, rejection.reason, rejection.position)


class Attempt(NamedTuple):
    rejection: Rejection
    raw: bytes


class Outcome(NamedTuple):
    records_sent: int
    items_sent: int
    # Why each of the others still cannot be read. They stay as they were.
    unreadable: list[tuple[str, str]]


def read_entries(file: Path) -> dict[str, Entry]:
    try:
        lines = file.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise BrandpulseError(f"{file} is not UTF-8: save it with that encoding") from None
    entries = {}
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                entry = msgspec.json.decode(line, type=Entry)
                entries[entry.id] = entry
        except (msgspec.DecodeError, RecursionError) as error:
            raise BrandpulseError(
                f"line {number} of {file} is not a line of `brandpulse rejected list --json`: {error}"
            ) from None
    return entries


def attempts(rejections: Rejections, mended: dict[str, Entry] | None) -> Iterator[Attempt]:
    """Every stored rejection as it is, or only the mended ones that are still stored."""
    for rejection in rejections:
        if mended is None:
            yield Attempt(rejection, rejection.raw)
        elif entry := mended.get(rejection_id(rejection)):
            # A listing cannot show bytes that are not UTF-8, so a line left alone means the stored bytes.
            is_changed = entry.raw != Entry.of(rejection).raw
            yield Attempt(rejection, entry.raw.encode() if is_changed else rejection.raw)


def resend(
    to_try: Iterable[Attempt], rejections: Rejections, destination: Destination, zone: tzinfo
) -> Outcome:
    """A rejection is removed only once what it holds is safe in Redis or Kafka."""
    records_sent, items_sent, unreadable = 0, 0, []
    remaining = iter(to_try)
    while batch := list(islice(remaining, _PER_BATCH)):
        items, readable = [], []
        for rejection, raw in batch:
            decoded = decode_record(raw, rejection.position, zone=zone)
            faults = [item for item in decoded if isinstance(item, Rejection)]
            if len(faults) == len(decoded):
                unreadable.append((rejection.position, faults[0].reason))
            else:
                items += decoded
                readable.append(rejection)
        if items:
            destination.send(items)
            destination.flush()
            rejections.remove(readable)
            records_sent += len(readable)
            items_sent += len(items)
    return Outcome(records_sent, items_sent, unreadable)
