"""What a user can say about a file that the file does not say itself."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from typing import TYPE_CHECKING

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.formats.columns import FIELDS
from brandpulse.stream.formats.times import DateOrder

# That module loads numpy, which reading posts has no need of.
if TYPE_CHECKING:
    from brandpulse.inference.sentiment import Label


@dataclass(frozen=True)
class ReadOptions:
    """These apply to plain files. A network's own format says all of it, bar the encoding."""

    columns: Mapping[str, str] = field(default_factory=dict)
    source: str | None = None
    dates: DateOrder | None = None
    encoding: str | None = None
    # The zone of a time that has no offset.
    zone: tzinfo = UTC
    # What a labelled file's own labels mean. None says to skip those rows.
    labels: Mapping[str, "Label | None"] = field(default_factory=dict)

    @classmethod
    def from_flags(
        cls,
        columns: list[str] | None = None,
        *,
        source: str | None = None,
        dates: str | None = None,
        encoding: str | None = None,
        zone: tzinfo = UTC,
        labels: str | None = None,
    ) -> "ReadOptions":
        if source is not None and not (source.strip() and source.isprintable()):
            raise BrandpulseError("--source needs a name, as in --source survey.")
        return cls(
            dict(map(_column, columns or ())),
            source,
            _order(dates),
            _encoding(encoding),
            zone,
            dict(map(_label, labels.split(",") if labels else ())),
        )


def _column(flag: str) -> tuple[str, str]:
    name, _, column = flag.partition("=")
    name = name.strip().lower()
    if name not in FIELDS or not column.strip():
        raise BrandpulseError(
            f"--column {flag}: write FIELD=NAME, as in text=Body. The fields are {', '.join(FIELDS)}."
        )
    return name, column.strip()


def _label(flag: str) -> tuple[str, "Label | None"]:
    from brandpulse.inference.sentiment import LABELS

    written, _, meaning = (part.strip().lower() for part in flag.rpartition("="))
    if not written or meaning not in (*LABELS, "skip"):
        raise BrandpulseError(
            f"--labels {flag}: write VALUE=MEANING, as in 0=negative,1=positive. "
            "The meanings are negative, neutral, positive and skip."
        )
    return written, next((label for label in LABELS if label == meaning), None)


def _order(flag: str | None) -> DateOrder | None:
    try:
        return None if flag is None else DateOrder(flag)
    except ValueError:
        raise BrandpulseError(f"--dates {flag}: write day-first or month-first.") from None


def _encoding(flag: str | None) -> str | None:
    try:
        io.TextIOWrapper(io.BytesIO(), flag or "utf-8")
    except LookupError:
        raise BrandpulseError(f"--encoding {flag}: no such encoding. Try utf-8 or windows-1258.") from None
    return flag
