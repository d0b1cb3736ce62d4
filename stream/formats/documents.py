"""JSON documents to items: find the adapter by the document's keys, or else read it as a plain row."""

from collections.abc import Iterator
from typing import Any

from brandpulse.stream.formats.json_text import Broken, dumps, read_embedded
from brandpulse.stream.formats.limits import TOO_DEEP, BadRecordError, rejection
from brandpulse.stream.formats.networks.mastodon import LocalIds
from brandpulse.stream.formats.networks.recognition import Adapter, adapters_for
from brandpulse.stream.formats.plain import Layout, RowContext
from brandpulse.stream.formats.values import Document, flattened
from brandpulse.stream.post import Item, Notice

_MAX_SHAPES = 256
_LISTS = ("data", "items", "posts", "tweets", "statuses", "comments", "results", "records", "rows", "reviews")


class DocumentReader:
    def __init__(self, context: RowContext, local_ids: LocalIds) -> None:
        self._context = context
        self._local_ids = local_ids
        self._nested = [column for column in context.options.columns.values() if "." in column]
        self._shapes: dict[tuple[str, ...], tuple[list[Adapter], Layout | str]] = {}
        # The layouts that no adapter has a claim to: a short cut for a caller with many rows.
        self.plain: dict[tuple[str, ...], Layout] = {}

    def read(self, document: Any, position: str) -> list[Item]:
        """At least one item. A page that holds no post is a notice."""
        try:
            return list(self._read(document, position)) or [Notice("empty page")]
        except RecursionError:
            return [rejection(TOO_DEEP, position, dumps(document))]

    def _read(self, part: Any, position: str) -> Iterator[Item]:
        if isinstance(part, dict):
            part = self._open(flattened(part, self._nested), position)
        if isinstance(part, Item):
            yield part
        elif isinstance(part, Broken):
            yield rejection(part.reason, position, part.raw)
        elif isinstance(part, list):
            for inner in part:
                yield from self._read(inner, position)
        elif isinstance(part, str) and part.startswith("{"):
            # A recorder that was handed JSON text has encoded it once more.
            yield from self._read(read_embedded(part), position)
        else:
            yield rejection("not a JSON object", position, dumps(part))

    def _open(self, document: Document, position: str) -> Item | list[Any]:
        """An item, or the documents and items that this one holds."""
        adapters, layout = self._shape(tuple(document))
        try:
            for adapter in adapters:
                if (found := adapter(document)) is not None:
                    return found if isinstance(found, list) else self._local_ids.resolve(document, found)
        except BadRecordError as error:
            return rejection(error, position, dumps(document))
        row = list(document.values())
        if isinstance(layout, str) or isinstance(row[layout.columns["text"]], list):
            listed: list[Any] | None = next(
                (document[k] for k in _LISTS if type(document.get(k)) is list), None
            )
            if listed is not None:
                return listed
        if isinstance(layout, str):
            return rejection(layout, position, dumps(document))
        try:
            return layout.post(row)
        except BadRecordError as error:
            options = self._context.options
            needs_options = options.columns or options.source
            return rejection(error, position, dumps(layout.mendable(row) if needs_options else document))

    def _shape(self, keys: tuple[str, ...]) -> tuple[list[Adapter], Layout | str]:
        if shape := self._shapes.get(keys):
            return shape
        if len(self._shapes) == _MAX_SHAPES:
            self._shapes.clear()
            self.plain.clear()
        layout: Layout | str
        try:
            layout = Layout(keys, self._context)
        except BadRecordError as error:
            layout = str(error)
        adapters = [] if self._context.options.columns.get("text") in keys else adapters_for(frozenset(keys))
        self._shapes[keys] = adapters, layout
        if isinstance(layout, Layout) and not adapters and not self._nested:
            self.plain[keys] = layout
        return adapters, layout
