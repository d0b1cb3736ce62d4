"""Rows with named columns, from a table or from flat JSON, to posts."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, tzinfo
from functools import lru_cache
from operator import itemgetter
from typing import Any

import xxhash

from brandpulse.stream.formats import values
from brandpulse.stream.formats.columns import find_columns, plain_name, require_one_text
from brandpulse.stream.formats.limits import MAX_NAME, MAX_TEXT, BadRecordError, quoted
from brandpulse.stream.formats.options import ReadOptions
from brandpulse.stream.formats.times import parse_time, usual_time
from brandpulse.stream.formats.values import Document, count, identifier
from brandpulse.stream.post import Post

DEFAULT_SOURCE = "other"
NETWORKS = frozenset(("x", "bluesky", "mastodon", "reddit", "youtube", "facebook", "instagram", "tiktok"))

_MAIN = ("text", "id", "created_at", "author", "followers")
_LINKS = ("repost_of", "reply_to", "thread")
_EXTRACTS = ("text", "contentsnippet", "openingtext")
_WRAPPER_TEXTS = ("message", "messages", "title", "description")
_ONLY_X_HAS = frozenset(
    ("tweetid", "idstr", "tweet", "tweettext", "screenname", "retweetcount", "publicmetricsretweetcount")
)
# Brandwatch, whose times are UTC; Meltwater; Sprinklr; Talkwalker.
_ONLY_MONITORS_HAVE = frozenset(("queryname", "hitsentence", "universalmessageid", "contentsnippet"))
_X_EPOCH_MS = 1_288_834_974_657
_DAY_MS = 86_400_000
_SITE = re.compile(r"https?://(?:www\.)?([^/]+)")
_X_APP = re.compile("twitter(-(for|web)-.+)?")
_CLOCK = re.compile(r"\d\d?:\d\d")


class RowContext:
    """What a row needs to know of its input. This one looks no further than the row and its record."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options

    def time(self, written: object, zone: tzinfo) -> int | None:
        return parse_time(written, zone, self.options.dates)

    def serial(self, fingerprint: int) -> object:
        """What tells a row that has no id from an equal one."""
        return 0


class Layout:
    """One set of columns, worked out once for all the rows that have it."""

    def __init__(self, header: Sequence[object], context: RowContext) -> None:
        options = context.options
        self.columns = find_columns(header, options.columns)
        if "text" not in self.columns:
            wanted = quoted(options.columns.get("text", "text"))
            fields = ", ".join(map(quoted, header[:12])) or "none"
            raise BadRecordError(
                f"there is no {wanted} field, only {fields}; name it with --column text=NAME"
            )
        require_one_text(header, options.columns)
        names = list(map(plain_name, header))
        self._context = context
        # A monitoring tool's export has X's columns beside the rows of other sites, and ids of its own.
        self._is_mixed = "url" in self.columns and not _ONLY_MONITORS_HAVE.isdisjoint(names)
        says_utc = "created_at" in self.columns and "utc" in names[self.columns["created_at"]]
        self._zone = UTC if says_utc or (self._is_mixed and "queryname" in names) else options.zone
        is_x = not _ONLY_X_HAS.isdisjoint(names) and not self._is_mixed
        self._source = source_name(options.source) or ("x" if is_x else DEFAULT_SOURCE)
        found_text = "" if "text" in options.columns else names[self.columns["text"]]
        # An API's {"message": "ok", "data": [...]} and an export's title look like posts, but by nobody.
        self.may_be_wrapper = found_text in _WRAPPER_TEXTS and not self.columns.keys() & {"id", "author"}
        # A review or a submission may name the brand only in its title, or have nothing else.
        is_titled = "title" in names and ("selftext" in names or found_text == "body")
        self._title = names.index("title") if is_titled else None
        # Some exports fill "full_text" only where "text" was cut, or have only an extract of some posts.
        self._extracts = [
            names.index(name) for name in _EXTRACTS if name in names and "text" not in options.columns
        ]
        # twarc's CSV spells a line break as \n, which would join an n to the next word.
        self._spells_breaks = "twarcurl" in names
        self._reworks_text = self._title is not None or self._spells_breaks
        # A field that has no column reads the None that `post` puts at the end of the row.
        self._main = itemgetter(*(self.columns.get(field, -1) for field in _MAIN))
        self._language = self.columns.get("language")
        self._url = self.columns.get("url")
        self._network = None if options.source else self.columns.get("source")
        self._clock = self.columns.get("time")
        parts = ("engagement",) if "engagement" in self.columns else ("likes", "reposts", "replies")
        self._engagement = [self.columns[part] for part in parts if part in self.columns]
        self._links = [(field, self.columns[field]) for field in _LINKS if field in self.columns]
        self._has_details = bool(self._language is not None or self._engagement or self._links)

    def post(self, row: list[Any]) -> Post:
        """This runs for every row, so the usual types are taken as they are, without a call."""
        row.append(None)
        text, post_id, written, author, followers = self._main(row)
        if type(text) is not str or not 0 < len(text) <= MAX_TEXT or "&" in text or self._reworks_text:
            text = self.text(row)
        if not (text := text.strip()):
            raise BadRecordError("the text is empty")
        if self._clock is not None:
            written = _with_clock(written, row[self._clock])
        if type(author) is dict:
            author, followers = _account(author, followers)
        post = Post(
            self._source,
            post_id
            if type(post_id) is str and post_id.isdigit() and len(post_id) < 20
            else identifier(post_id) or "",
            text,
            usual_time(written, self._zone) or self._context.time(written, self._zone),
            None,
            (author.strip()[:MAX_NAME] or None) if type(author) is str else values.name(author),
            count(followers),
        )
        if self._source == DEFAULT_SOURCE and is_x_id(post.id, post.created_at):
            post.source = "x"
        if self._has_details:
            self._add_details(post, row)
        if self._network is not None or self._url is not None:
            self._place(post, row, post_id)
        if not post.id:
            post.id = self._derived_id(post, written)
        return post

    def text(self, row: Sequence[Any]) -> str:
        text = row[self.columns["text"]]
        for extract in self._extracts:
            text = text or row[extract]
        if isinstance(text, dict | list):
            raise BadRecordError(
                "the text is not a string; name a nested field as in --column text=post.body"
            )
        text = text if isinstance(text, str) else values.name(text) or ""
        if self._spells_breaks:
            text = text.replace("\\n", "\n")
        if self._title is not None and self._title != self.columns["text"]:
            text = f"{values.string(row[self._title])}\n\n{text}"
        return values.checked_text(values.unescape(text))

    def mendable(self, row: Sequence[Any]) -> Document:
        """The row under the fields' own names, which needs neither the header nor the options to be read."""
        named = {field: row[index] for field, index in self.columns.items()}
        return named if self._network is not None else named | {"source": self._source}

    def _add_details(self, post: Post, row: list[Any]) -> None:
        if self._language is not None:
            post.language = values.language(row[self._language])
        if len(self._engagement) == 1:
            post.engagement = count(row[self._engagement[0]])
        elif self._engagement:
            post.engagement = values.total(*[row[index] for index in self._engagement])
        for field, index in self._links:
            if row[index] and (other := values.reference(row[index])) != post.id:
                setattr(post, field, other)
        if post.repost_of:
            # The numbers on a repost are those of the original, which has its own post.
            post.engagement = None

    def _place(self, post: Post, row: list[Any], written_id: object) -> None:
        """Name the post's network, so that another export of the same post is known as a duplicate."""
        source = "" if self._network is None else source_name(values.string(row[self._network]))
        # In X's own exports "source" is the app that the post was sent from.
        if source in NETWORKS or (source and post.source != "x"):
            post.source = source
        if self._url is None:
            return
        post.url = values.name(row[self._url])
        link = values.X_LINK.match(post.url or "")
        if link and (self._is_mixed or post.id == link[1] or _is_rounded(written_id, link[1])):
            post.id = link[1]
            post.source = self._source if self._context.options.source else "x"

    def _derived_id(self, post: Post, written: object) -> str:
        """From what a re-saving or a new setting leaves alone: Excel drops seconds and changes line ends."""
        time = post.created_at if self._zone is UTC else self._context.time(written, UTC)
        content = f"{time and time // 60_000}\0{post.author}\0{post.url}\0{post.thread}\0{post.text}"
        content = unicodedata.normalize("NFC", " ".join(content.split()))
        fingerprint = xxhash.xxh3_128_intdigest(content.encode(errors="surrogatepass"))
        return f"row-{fingerprint >> 48:020x}-{self._context.serial(fingerprint >> 65)}"


@lru_cache(maxsize=256)
def source_name(written: str | None) -> str:
    """A link stands for its site, and an app such as "Twitter for iPhone" for its network."""
    site = _SITE.match(written or "")
    source = "-".join((site[1] if site else written or "")[:64].lower().split())
    network = source.removesuffix(".com")
    return "x" if _X_APP.fullmatch(network) else network if network in NETWORKS else source


def is_x_id(post_id: str, created_at: int | None) -> bool:
    """X's ids begin with the time of writing, which no other id matches by chance."""
    if not (18 <= len(post_id) <= 19 and created_at and post_id.isdecimal()):
        return False
    return -_DAY_MS < (int(post_id) >> 22) + _X_EPOCH_MS - created_at < _DAY_MS


def _with_clock(day: object, clock: object) -> object:
    """Join a date column and a time column."""
    date = str(day).removesuffix(" 00:00:00")
    return f"{date} {clock}" if day and ":" not in date and _CLOCK.match(str(clock).strip()) else day


def _account(account: Document, followers: object) -> tuple[object, object]:
    columns = _account_columns(tuple(account))
    row = [*account.values(), followers]
    return row[columns["author"]] if "author" in columns else None, row[columns.get("followers", -1)]


@lru_cache(maxsize=64)
def _account_columns(keys: tuple[str, ...]) -> dict[str, int]:
    return find_columns(keys, {})


def _is_rounded(written: object, digits: str) -> bool:
    if not written or identifier(written):
        return False
    try:
        return abs(float(str(written).replace(",", ".")) / float(digits) - 1) < 1e-4
    except (ValueError, ZeroDivisionError):
        return False
