"""JSON documents to items: find the adapter by the document's keys, or else read it as a plain row."""

from typing import Any

from brandpulse.stream.formats.json_text import Broken, dumps, read_embedded
from brandpulse.stream.formats.limits import TOO_DEEP, BadRecordError, rejection
from brandpulse.stream.formats.networks.base import Adapter, Notes
from brandpulse.stream.formats.networks.recognition import adapters_for, in_light_of
from brandpulse.stream.formats.plain import Layout, RowContext
from brandpulse.stream.formats.values import Document, flattened, objects
from brandpulse.stream.post import Item, Notice, Post

_MAX_SHAPES = 256
_LISTS = (
    *("data", "items", "results", "records", "rows"),
    *("posts", "tweets", "statuses", "messages", "mentions", "reviews", "comments"),
)


class DocumentReader:
    def __init__(self, context: RowContext, notes: Notes) -> None:
        self._context = context
        self._notes = notes
        self._nested = [column for column in context.options.columns.values() if "." in column]
        self._shapes: dict[tuple[str, ...], tuple[list[Adapter], Layout | str]] = {}
        # The layouts that no adapter has a claim to.
        self._plain: dict[tuple[str, ...], Layout] = {}

    def plain_post(self, document: Any) -> Post | None:
        """A short cut for a sound row with keys that were seen before. `read` takes everything."""
        try:
            layout = self._plain.get(tuple(document)) if self._plain and type(document) is dict else None
            return layout.post([*document.values()]) if layout else None
        except BadRecordError:
            return None

    def read(self, document: Any, position: str) -> list[Item]:
        """At least one item. A page that holds no post is a notice."""
        items: list[Item] = []
        try:
            self._read(document, position, items)
        except RecursionError:
            return [rejection(TOO_DEEP, position, dumps(document))]
        return items or [Notice("empty page")]

    def _read(self, part: Any, position: str, items: list[Item]) -> None:
        if isinstance(part, dict):
            part = self._open(flattened(part, self._nested), position)
        if isinstance(part, Item):
            items.append(part)
        elif isinstance(part, Broken):
            items.append(rejection(part.reason, position, part.raw))
        elif isinstance(part, list):
            for inner in part:
                self._read(inner, position, items)
        elif isinstance(part, str) and part.startswith("{"):
            # A recorder that was handed JSON text has encoded it once more.
            self._read(read_embedded(part), position, items)
        else:
            items.append(rejection("not a JSON object", position, dumps(part)))

    def _open(self, document: Document, position: str) -> Item | list[Any]:
        """An item, or the documents and items that this one holds."""
        adapters, layout = self._shape(tuple(document))
        try:
            for adapter in adapters:
                if (found := adapter(document)) is not None:
                    return found if isinstance(found, list) else in_light_of(self._notes, document, found)
        except BadRecordError as error:
            return rejection(error, position, dumps(document))
        row = list(document.values())
        lists: list[list[Any]] = [document[key] for key in _LISTS if type(document.get(key)) is list]
        if lists and (isinstance(layout, str) or isinstance(row[layout.columns["text"]], list)):
            return max(lists, key=bool)
        if isinstance(layout, Layout) and layout.may_be_wrapper and (held := [*filter(objects, lists)]):
            return held[0]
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
            self._plain.clear()
        layout: Layout | str
        try:
            layout = Layout(keys, self._context)
        except BadRecordError as error:
            layout = str(error)
        adapters = [] if self._context.options.columns.get("text") in keys else adapters_for(frozenset(keys))
        self._shapes[keys] = adapters, layout
        if isinstance(layout, Layout) and not (adapters or self._nested or layout.may_be_wrapper):
            self._plain[keys] = layout
        return adapters, layout
