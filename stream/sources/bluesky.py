"""Every public Bluesky post, from a Jetstream server's /subscribe endpoint."""

from collections.abc import Generator, Iterator

import httpx
import msgspec

from brandpulse.stream.post import now_ms
from brandpulse.stream.sources.retry import retrying
from brandpulse.stream.sources.service import Service, checked_url
from brandpulse.stream.sources.source import UNREADABLE, Event, Progress
from brandpulse.stream.sources.status import Gap, SourceStatus

# Events are not quite in order of time, and hosts' clocks differ, so a resume starts a little early.
OVERLAP_MS = 5_000
# Posts come many times a second. A resume that starts this late was moved forward by the server.
GAP_MS = 30_000


class _Stamp(msgspec.Struct):
    time_us: int


class Bluesky:
    name = "bluesky"

    def __init__(self, address: str, silence: float) -> None:
        url = checked_url(address, ("wss", "ws"))
        self._url = url.copy_with(path="/subscribe") if url.path == "/" else url
        self._silence = silence
        self._service = Service("Bluesky")
        self._reached: int | None = None

    def events(self, saved: SourceStatus) -> Iterator[Event]:
        self._reached = int(saved.cursor["time"]) if saved.cursor else None
        return retrying(self._follow)

    def _follow(self) -> Generator[Event, None, None]:
        resumed_from = self._reached
        with self._service.socket(self._subscription()) as socket:
            while True:
                message = socket.recv(self._silence, decode=False)
                yield message
                try:
                    # A stamp in the future would pin the cursor there, and a resume would skip posts.
                    time = min(msgspec.json.decode(message, type=_Stamp).time_us // 1000, now_ms())
                except UNREADABLE:
                    continue
                if resumed_from and time - resumed_from > GAP_MS:
                    yield Gap(resumed_from, time, "Jetstream no longer had these posts")
                resumed_from = None
                self._reached = max(time, self._reached or 0)
                yield Progress({"time": str(self._reached)}, self._reached, 2 * self._silence)

    def _subscription(self) -> httpx.URL:
        url = self._url.copy_set_param("wantedCollections", "app.bsky.feed.post")
        return url.copy_set_param("cursor", (self._reached - OVERLAP_MS) * 1000) if self._reached else url
