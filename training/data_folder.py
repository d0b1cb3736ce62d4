"""The public data sets, as a data folder holds them: `<language>/<set>/<split>.jsonl.gz`."""

import gzip
from pathlib import Path

import msgspec

from brandpulse.inference.errors import BrandpulseError
from brandpulse.inference.sentiment import Example, Label, Passage


class Row(msgspec.Struct, gc=False):
    text: str
    label: Label | None = None
    target: str | None = None
    start: int | None = None  # of the target, in the sets that give it
    stars: float | None = None
    sampling: str | None = None  # Sentiment140: only "random" rows may be held out
    in_vlsp2016: str | None = None  # AIVIVN: set when the row is a copy of one in VLSP 2016
    original_label: str | None = None  # ASTD
    is_complaint: bool = False  # the complaints set
    normalized: str | None = None  # the slang list: the standard spelling of `text`


def read_rows(folder: Path, name: str, *splits: str) -> list[Row]:
    """The rows of one set, as in `read_rows(folder, "en/semeval_a", "train", "dev")`."""
    decoder = msgspec.json.Decoder(Row)
    rows: list[Row] = []
    for split in splits:
        path = folder / name / f"{split}.jsonl.gz"
        try:
            rows += decoder.decode_lines(gzip.decompress(path.read_bytes()))
        except (OSError, EOFError, msgspec.DecodeError) as error:
            raise BrandpulseError(f"Cannot read {path} of the data folder: {error}") from error
    return rows


def whole_text_examples(rows: list[Row]) -> list[Example]:
    """The labelled rows, without targets. White space is folded: in Sentiment140 it hints at the label."""
    return [Example(Passage(" ".join(row.text.split())), row.label) for row in rows if row.label]
