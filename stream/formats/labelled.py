"""Labelled files to the examples that `train` and `evaluate` take."""

import logging
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from brandpulse.inference.sentiment import Example, Label, Passage, Span
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.formats import values
from brandpulse.stream.formats.columns import plain_name
from brandpulse.stream.formats.json_text import Broken, Documents
from brandpulse.stream.formats.limits import BadRecordError, quoted
from brandpulse.stream.formats.opening import Input, contents, find_inputs, reading
from brandpulse.stream.formats.options import ReadOptions
from brandpulse.stream.formats.plain import Layout, RowContext
from brandpulse.stream.formats.tables import SENTIMENT140_HEADER, Table
from brandpulse.stream.query.terms import word_spellings

log = logging.getLogger(__name__)

_SPELLINGS: dict[Label, str] = {
    "negative": "negative neg verynegative extremelynegative bad tieucuc",
    "neutral": "neutral neu neut trungtinh trunglap",
    "positive": "positive pos verypositive extremelypositive good tichcuc",
}
_LABELS = {spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_NO_LABEL = frozenset(("", "na", "nan", "none", "null"))
_NUMBER = re.compile(r"[-−+]?\d+(?:\.\d+)?")
_Scale = dict[float, Label]
_SENTIMENT140: _Scale = {0: "negative", 2: "neutral", 4: "positive"}
_STARS: _Scale = {1: "negative", 2: "negative", 3: "neutral", 4: "positive", 5: "positive"}
# Each scale, after the numbers that a file must use before it can be no other. 0, 1, 2 is ordered in
# several ways in the wild, and 0, 1 may be two classes or part of three, so neither is here.
_SCALES: list[tuple[set[float], _Scale]] = [
    ({-1}, {-1: "negative", 0: "neutral", 1: "positive"}),
    ({0, 4}, _SENTIMENT140),
    ({5}, _STARS),
]


class _Row(NamedTuple):
    position: str
    passage: Passage | None
    label: Label | float | None


def read_examples(paths: Sequence[Path], options: ReadOptions) -> list[Example]:
    """Rows with no label or no text are skipped, with a warning. Any other fault raises `BrandpulseError`."""
    examples = []
    for path in find_inputs(paths):
        with reading(path):
            for source, part in contents(path, options):
                examples += _examples(source, part, RowContext(options))
    if not examples:
        raise BrandpulseError(f"No row of {', '.join(map(str, paths))} has both a text and a label.")
    return examples


def locate(text: str, target: str, start: int | None = None) -> list[Span]:
    """The one place at `start` if the target is there, or else every place."""
    if start is not None and text[start : start + len(target)].lower() == target.lower():
        return [(start, start + len(target))]
    for spelling in _spellings(target) if plain_name(target) else ():
        if spans := [match.span() for match in _pattern(spelling).finditer(text)]:
            return spans
    return []


def _spellings(target: str) -> Iterator[str]:
    yield target
    yield from word_spellings(unicodedata.normalize("NFKD", target).lower().strip(" .,;:!?"))


@lru_cache(maxsize=4096)
def _pattern(target: str) -> re.Pattern[str]:
    forms = dict.fromkeys(unicodedata.normalize(form, target.lstrip("@#")) for form in ("NFC", "NFD"))
    spaced = "|".join(r"[\s-]+".join(map(re.escape, re.split(r"[\s-]+", form.strip(" -")))) for form in forms)
    joined = "|".join("_?".join(map(re.escape, re.split(r"[\s'’.&-]+", form))) for form in forms)
    letter = r"[\w\u0300-\u036f]"
    return re.compile(
        rf"@(?:{joined})\w*|(?:#(?:{joined})|(?<!{letter})(?:{spaced}))(?!{letter})", re.IGNORECASE
    )


def _examples(source: Input, part: Table | Documents, context: RowContext) -> list[Example]:
    is_table = isinstance(part, Table)
    name = part.name if isinstance(part, Table) else source.name
    layouts: dict[tuple[Any, ...], Layout] = {}
    rows = []
    for number, header, cells in _records(part, context.options):
        try:
            if isinstance(cells, Broken):
                raise BadRecordError(cells.reason)
            if header not in layouts:
                layouts[header] = _layout(header, context)
            rows.append(_row(f"{name}:{number}", layouts[header], cells, context.options))
        except BadRecordError as error:
            raise BrandpulseError(f"{name}:{number}: {error}.") from None
    if layouts and not any("label" in layout.columns for layout in layouts.values()):
        listed = ", ".join(map(quoted, next(iter(layouts))[:20]))
        raise BrandpulseError(f"{name} has no label column, only {listed}. Name it with --column label=NAME.")
    scale = _SENTIMENT140 if is_table and tuple(SENTIMENT140_HEADER) in layouts else None
    scale = _scale([row for row in rows if isinstance(row.label, float)], scale)
    examples = [
        Example(row.passage, scale[row.label] if isinstance(row.label, float) else row.label)
        for row in rows
        if row.passage is not None and row.label is not None
    ]
    if skipped := len(rows) - len(examples):
        log.warning("Skipped %s of the %s rows of %s: no label or no text.", skipped, len(rows), name)
    return examples


def _records(
    part: Table | Documents, options: ReadOptions
) -> Iterator[tuple[int, tuple[Any, ...], list[Any] | Broken]]:
    if isinstance(part, Table):
        header = tuple(part.header)
        yield from ((number, header, row) for number, row in part.rows)
        return
    nested = [column for column in options.columns.values() if "." in column]
    for number, document in part:
        if isinstance(document, dict):
            document = values.flattened(document, nested)
            yield number, tuple(document), list(document.values())
        else:
            yield number, (), document if isinstance(document, Broken) else Broken("not a JSON object", "")


def _layout(header: tuple[Any, ...], context: RowContext) -> Layout:
    layout = Layout(header, context)
    if "label" not in layout.columns and "label" not in context.options.columns:
        # As in "airline_sentiment".
        found = [i for i, name in enumerate(header) if plain_name(name).endswith(("sentiment", "label"))]
        if len(found) > 1:
            listed = " or ".join(quoted(header[index]) for index in found)
            raise BadRecordError(f"the label could be {listed}; say which with --column label=NAME")
        if found:
            layout.columns["label"] = found[0]
    return layout


def _row(position: str, layout: Layout, cells: list[Any], options: ReadOptions) -> _Row:
    fields = layout.mendable(cells)
    text = layout.text(cells)
    if not text.strip():
        return _Row(position, None, None)
    spans: list[Span] = []
    if target := values.name(fields.get("target")):
        start = values.count(fields.get("start"))
        if start is not None:
            # `start` counts the text as it was written, before &amp; became &.
            start = len(values.unescape(values.string(fields["text"])[:start]))
        spans = locate(text, values.unescape(target), start)
    passage = Passage(text, spans or (), language=values.language(fields.get("language")))
    return _Row(position, passage, _label(fields.get("label"), options))


def _label(written: object, options: ReadOptions) -> Label | float | None:
    if (value := str(written).strip().lower().removesuffix(".0")) in options.labels:
        return options.labels[value]
    word = plain_name(str(written))
    if word in _LABELS:
        return _LABELS[word]
    if word in _NO_LABEL and str(written).strip() not in ("+", "-"):
        return None
    # Once the user has named some numbers, the rest cannot be taken for a scale of their own.
    if not any(map(_NUMBER.fullmatch, options.labels)) and _NUMBER.fullmatch(value):
        return float(value.replace("−", "-"))
    raise BadRecordError(
        f"the label {quoted(written)} is not negative, neutral or positive; "
        f"say what it means, as in --labels {value[:30]}=neutral or =skip"
    )


def _scale(numbered: list[_Row], known: _Scale | None) -> _Scale:
    used = {row.label for row in numbered if isinstance(row.label, float)}
    for required, scale in [(set(), known)] if known else _SCALES:
        if required <= used <= scale.keys():
            return scale
    if not used:
        return {}
    example = "0=negative,1=positive" if used <= {0, 1} else "0=negative,1=neutral,2=positive"
    listed = ", ".join(f"{number:g}" for number in sorted(used)[:8])
    raise BrandpulseError(
        f"{numbered[0].position}: the labels are numbers ({listed}) on a scale that could be read in several "
        f"ways. Say what they mean, as in --labels {example}."
    )
