"""A Mastodon server's public or hashtag timelines: streamed, and read over REST for what a break missed."""

import re
import unicodedata
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress

import httpx
import msgspec

from brandpulse.stream.brands import Brand
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.formats.networks.mastodon import SOURCE
from brandpulse.stream.formats.records import decode_record
from brandpulse.stream.matcher import Matcher
from brandpulse.stream.patience import Patience
from brandpulse.stream.post import Post, now_ms
from brandpulse.stream.sources.retry import Fault, InterruptionError, retrying
from brandpulse.stream.sources.service import Key, RefusalError, Service, checked_url
from brandpulse.stream.sources.source import UNREADABLE, Event, Progress
from brandpulse.stream.sources.status import Cursor, Gap, SourceStatus
from brandpulse.stream.store.store import Store

PAGE_SIZE = 40
# The server's own name for it. A hashtag's timeline is named by the hashtag, with its #.
PUBLIC = "public"


class _Urls(msgspec.Struct):
    streaming: str | None = None


class _Configuration(msgspec.Struct):
    urls: _Urls


class _Instance(msgspec.Struct):
    configuration: _Configuration


class _Frame(msgspec.Struct):
    stream: list[str] = []
    event: str = ""
    payload: str = ""
    error: str | None = None
    status: int = 0


class _Status(msgspec.Struct):
    id: str
    uri: str


class Mastodon:
    def __init__(
        self, server: str, hashtags: Sequence[str], silence: float, brands: Sequence[Brand], store: Store
    ) -> None:
        self._key = Key("BRANDPULSE_MASTODON_TOKEN", "an access token of your account, with read:statuses")
        self._site = checked_url(server, ("https", "http"), self._key)
        self.name = f"mastodon:{self._site.host}"
        self._service = Service(self._site.host, self._key)
        self._timelines = list(dict.fromkeys(map(_timeline, hashtags))) or [PUBLIC]
        self._silence = silence
        self._matcher = Matcher(brands)
        # A post is known everywhere by its uri, but its delete notice has only this server's id for it.
        self._aliases = store.aliases
        self._patience = Patience()
        self._cursor: Cursor = {}
        self._heard_at: int | None = None

    def events(self, saved: SourceStatus) -> Iterator[Event]:
        self._cursor, self._heard_at = saved.cursor, saved.current_at
        while True:
            yield from retrying(self._follow)

    def _follow(self) -> Generator[Event, None, None]:
        """Read until it falls silent. Catching up on reconnecting tells a quiet timeline from a dead one."""
        with self._service.socket(self._streaming_url()) as socket, suppress(TimeoutError):
            for timeline in self._timelines:
                stream = (
                    {"stream": PUBLIC} if timeline == PUBLIC else {"stream": "hashtag", "tag": timeline[1:]}
                )
                socket.send(msgspec.json.encode({"type": "subscribe", **stream}), text=True)
            # Subscribed first, so that no post falls between the last page and the stream.
            caught_up = True
            for timeline in self._timelines:
                caught_up &= yield from self._catch_up(timeline)
            if caught_up:
                yield self._heard()
            while True:
                yield from self._read_frame(socket.recv(self._silence, decode=False))
                yield self._heard()

    def _heard(self) -> Progress:
        self._heard_at = now_ms()
        return Progress({}, self._heard_at, 2 * self._silence)

    def _streaming_url(self) -> httpx.URL:
        instance = self._service.ask(self._site.join("/api/v2/instance"), _Instance)
        address = re.sub("^http", "ws", instance.configuration.urls.streaming or str(self._site))
        return checked_url(address, ("wss", "ws"), self._key).join("/api/v1/streaming")

    def _catch_up(self, timeline: str) -> Generator[Event, None, bool]:
        """With no cursor yet, this reads the latest page. False if the server does not let it be read."""
        path = "/api/v1/timelines/" + (PUBLIC if timeline == PUBLIC else f"tag/{timeline[1:]}")
        url = self._site.join(path).copy_set_param("limit", PAGE_SIZE)
        while True:
            after = self._cursor.get(timeline)
            try:
                page = self._service.ask(
                    url.copy_set_param("min_id", after) if after else url, list[msgspec.Raw]
                )
            except RefusalError as refusal:
                if refusal.status != 404 or timeline == PUBLIC:
                    if self._heard_at:
                        yield Gap(
                            self._heard_at, now_ms(), f"the server does not let {timeline} be read back"
                        )
                    return False
                # Nobody has used the hashtag yet.
                page = []
            for status in reversed(page):
                yield from self._read_status(bytes(status), timeline)
            if self._cursor.get(timeline) == after:
                if not after:
                    yield self._moved(timeline, "0")
                return True

    def _read_frame(self, message: bytes) -> Iterator[Event]:
        try:
            frame = msgspec.json.decode(message, type=_Frame)
        except UNREADABLE:
            yield message
            return
        if frame.status >= 500:
            raise InterruptionError(f"the stream of {self._site.host} has failed", Fault.SERVER)
        if frame.error:
            said = self._service.quote(frame.error)
            raise BrandpulseError(f"{self._site.host} refused the stream: {said}. Check {self._key.variable}")
        if frame.event == "update":
            timeline = f"#{frame.stream[1].lower()}" if len(frame.stream) > 1 else PUBLIC
            yield from self._read_status(frame.payload.encode(), timeline)
        elif frame.event == "status.update":
            yield from self._read_status(frame.payload.encode(), None)
        elif frame.event == "delete":
            known = self._patience(self._aliases.get, f"{self.name}:{frame.payload}")
            yield msgspec.json.encode(
                {"event": "delete", "payload": frame.payload} | ({"uri": known[1]} if known else {})
            )

    def _read_status(self, message: bytes, timeline: str | None) -> Iterator[Event]:
        try:
            status = msgspec.json.decode(message, type=_Status)
        except UNREADABLE:
            yield message
            return
        posts = [item for item in decode_record(message, self.name) if isinstance(item, Post)]
        alias = f"{self.name}:{status.id}"
        if any(self._matcher.match(posts)):
            self._patience(self._aliases.put, alias, (SOURCE, status.uri))
        elif timeline is None and not self._patience(self._aliases.get, alias):
            # An edit that concerns no brand, before or after, would still leave its revision in the store.
            return
        yield message
        if timeline:
            yield self._moved(timeline, status.id)

    def _moved(self, timeline: str, status_id: str) -> Progress:
        self._cursor[timeline] = status_id
        return Progress({timeline: status_id})


def _timeline(hashtag: str) -> str:
    name = unicodedata.normalize("NFC", hashtag).strip().removeprefix("#").lower()
    if not re.fullmatch(r"\w+", name):
        raise BrandpulseError(f"{hashtag!r} is not a hashtag: it may hold only letters, digits and _")
    return f"#{name}"
