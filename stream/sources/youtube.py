"""Comments under YouTube videos and channels, polled within the day's quota."""

import logging
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from zoneinfo import ZoneInfo

import httpx
import msgspec

from brandpulse.stream.brands import Brand
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.formats.times import time_or_none
from brandpulse.stream.formats.values import Document, dig, objects, string
from brandpulse.stream.post import now_ms
from brandpulse.stream.sources.budget import Budget
from brandpulse.stream.sources.retry import Fault, InterruptionError, retrying
from brandpulse.stream.sources.service import Key, RefusalError, Service, checked_url
from brandpulse.stream.sources.source import Event, Pause, Progress
from brandpulse.stream.sources.status import Cursor, SourceStatus

QUOTA_ZONE = ZoneInfo("America/Los_Angeles")
QUOTA_RECHECK_SECONDS = 1800
# A new reply or an edit does not lift an old thread, so every thread is read again this often.
SWEEP_MS = 6 * 3600 * 1000
# Each round's first pages may take this much of the quota. The rest is for replies and sweeps.
POLLING_SHARE = 0.75

_VIDEO = re.compile(r"(?:.*(?:[?&]v=|youtu\.be/|/shorts/|/live/))?([\w-]{11})(?:[?&#/].*)?", re.ASCII)
_CHANNEL = re.compile(r"(?:.*/channel/)?(UC[\w-]{22})(?:[?#/].*)?", re.ASCII)
_CLOSED = re.compile("commentsDisabled|forbidden|(?:video|channel|comment|commentThread)NotFound")
_PASSING = re.compile("processingFailure|[rR]ateLimitExceeded")
_QUOTA_SPENT = re.compile("quotaExceeded|dailyLimitExceeded")

log = logging.getLogger(__name__)


class _Page(msgspec.Struct, rename="camel"):
    items: list[Document] = []
    next_page_token: str | None = None


class _ClosedError(Exception):
    """The video, channel or thread is gone or private, or takes no comments."""


def feeds(videos: Sequence[str], channels: Sequence[str], brands: Sequence[Brand]) -> dict[str, str]:
    """The id of each video and channel to poll, with the parameter that asks for its comments."""
    claimed = [claim for brand in brands for claim in brand.claims if _VIDEO.fullmatch(claim)]
    found = {_id_in(video, _VIDEO, "video"): "videoId" for video in (*videos, *claimed)}
    found |= {_id_in(channel, _CHANNEL, "channel"): "allThreadsRelatedToChannelId" for channel in channels}
    if not found:
        raise BrandpulseError(
            "nothing to poll: give --video or --channel, or put video ids in a brand's claims"
        )
    return found


def _id_in(text: str, pattern: re.Pattern[str], kind: str) -> str:
    if found := pattern.fullmatch(text.strip()):
        return found[1]
    raise BrandpulseError(f"{text!r} is not the id of a YouTube {kind}, nor a link that holds one")


class YouTube:
    name = "youtube"

    def __init__(self, address: str, feeds: dict[str, str], daily_quota: int, interval: float) -> None:
        key = Key("BRANDPULSE_YOUTUBE_KEY", "a key for the YouTube Data API", header="X-Goog-Api-Key")
        self._root = checked_url(address, ("https", "http"), key)
        self._service = Service("YouTube", key)
        self._feeds = feeds
        self._daily_quota = daily_quota
        self._interval = interval
        self._closed: set[str] = set()
        # What was already handed over, so that a poll repeats none of it.
        self._versions: set[int] = set()
        self._reply_counts: dict[str, int] = {}

    def events(self, saved: SourceStatus) -> Iterator[Event]:
        budget = Budget(self._daily_quota, "quota units", QUOTA_ZONE, saved.spending)
        cursor = dict(saved.cursor)
        while True:
            for feed in self._feeds:
                try:
                    yield from self._poll(feed, cursor, budget)
                    self._closed.discard(feed)
                except _ClosedError as reason:
                    if feed not in self._closed:
                        log.warning("Skipping %s for now: YouTube says %s", feed, reason)
                    self._closed.add(feed)
            if len(self._closed) == len(self._feeds):
                raise BrandpulseError("none of these videos and channels has comments that the key may read")
            rounds_left = max(1, POLLING_SHARE * budget.left() / len(self._feeds))
            pause = max(self._interval, budget.seconds_to_midnight() / rounds_left)
            # With the quota spent, no news is not to be mistaken for calm.
            yield Progress({}, now_ms(), 2 * (pause if rounds_left > 1 else self._interval) + 60)
            yield from budget.wait_until_open() if not budget.left() else [Pause(pause)]

    def _poll(self, feed: str, cursor: Cursor, budget: Budget) -> Iterator[Event]:
        """Pages come newest first, so the cursor moves only once the last of them is read."""
        started = now_ms()
        sweeping = started - int(cursor.get(f"{feed} swept", 0)) > SWEEP_MS
        newest = reached = int(cursor.get(feed, 0))
        url = self._url(
            "commentThreads", {"part": "snippet,replies", "order": "time", self._feeds[feed]: feed}
        )
        while True:
            page = yield from self._fetch(url, budget)
            for thread in page.items:
                yield from self._read_thread(thread, budget)
            times = _published(page.items)
            newest = max([newest, *times])
            # Only the last thread tells how far back the page goes: a pinned one comes first, however old.
            if not page.next_page_token or (not sweeping and times and times[-1] < reached):
                break
            url = url.copy_set_param("pageToken", page.next_page_token)
        moved = {feed: str(min(newest, started))} | ({f"{feed} swept": str(started)} if sweeping else {})
        cursor.update(moved)
        yield Progress(moved)

    def _read_thread(self, thread: Document, budget: Budget) -> Iterator[Event]:
        top, video = dig(thread, "snippet", "topLevelComment"), dig(thread, "snippet", "videoId")
        replies = objects(dig(thread, "replies", "comments"))
        yield from self._unseen([top if isinstance(top, dict) else thread, *replies], video)
        name, count = string(thread.get("id")), dig(thread, "snippet", "totalReplyCount")
        if not isinstance(count, int) or count <= len(replies) or count == self._reply_counts.get(name):
            return
        self._reply_counts[name] = count
        url = self._url("comments", {"part": "snippet", "parentId": name})
        with suppress(_ClosedError):
            while True:
                page = yield from self._fetch(url, budget)
                yield from self._unseen(page.items, video)
                if not page.next_page_token:
                    return
                url = url.copy_set_param("pageToken", page.next_page_token)

    def _unseen(self, comments: Sequence[Document], video: object) -> Iterator[bytes]:
        for comment in comments:
            version = hash((string(comment.get("id")), string(dig(comment, "snippet", "updatedAt"))))
            if version not in self._versions:
                self._versions.add(version)
                # A reply does not name its video, which a brand's claim needs.
                page = {"kind": "youtube#commentListResponse", "videoId": video, "items": [comment]}
                yield msgspec.json.encode(page)

    def _url(self, resource: str, parameters: dict[str, str]) -> httpx.URL:
        common = {"maxResults": "100", "textFormat": "plainText"}
        return self._root.join(f"/youtube/v3/{resource}").copy_with(params=common | parameters)

    def _fetch(self, url: httpx.URL, budget: Budget) -> Generator[Event, None, _Page]:
        return retrying(lambda: self._fetch_once(url, budget))

    def _fetch_once(self, url: httpx.URL, budget: Budget) -> Generator[Event, None, _Page]:
        while True:
            yield from budget.wait_until_open()
            yield budget.spend(1)
            try:
                return self._service.ask(url, _Page)
            except RefusalError as refusal:
                if closed := _CLOSED.search(refusal.body):
                    raise _ClosedError(closed[0]) from None
                if passing := _PASSING.search(refusal.body):
                    raise InterruptionError(f"YouTube says {passing[0]}", Fault.SERVER) from None
                if not _QUOTA_SPENT.search(refusal.body):
                    raise
            # Not until midnight: with clocks a little apart, that could miss the reset by a whole day.
            yield Pause(QUOTA_RECHECK_SECONDS, "YouTube says that the key's quota is used up for today")


def _published(threads: Sequence[Document]) -> list[int]:
    written = (dig(thread, "snippet", "topLevelComment", "snippet", "publishedAt") for thread in threads)
    return list(filter(None, map(time_or_none, written)))
