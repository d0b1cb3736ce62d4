import json
import logging
import time
from datetime import datetime

import pytest

from brandpulse.stream.brands import Brand
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.sources import budget
from brandpulse.stream.sources.source import Pause
from brandpulse.stream.sources.status import Spending
from brandpulse.stream.sources.youtube import QUOTA_ZONE, YouTube, feeds
from tests.stream.sources.networks import KEY, comment, iso, refusal
from tests.stream.sources.reading import Reader

VIDEO, OTHER = "a1B2c3D4e5F", "z9Y8x7W6v-_"
CHANNEL = "UC" + "a" * 22


@pytest.fixture(autouse=True)
def pacific_noon(monkeypatch):
    monkeypatch.setattr(
        budget, "now_ms", lambda: datetime(2026, 3, 2, 12, tzinfo=QUOTA_ZONE).timestamp() * 1000
    )


def follow(youtube, videos=(VIDEO,), channels=(), quota=10_000, **saved):
    return Reader(YouTube(youtube.url, feeds(videos, channels, []), quota, 60), **saved)


def threads(count):
    return [(comment(f"c{age}", at=time.time() - 100 - age), []) for age in range(count)]


def poll(reader):
    """The ids that the next round hands over."""
    before = len(reader.all(bytes))
    reader.next(Pause)
    return [json.loads(message)["items"][0]["id"] for message in reader.all(bytes)[before:]]


def test_every_page_and_every_reply_is_read_once(youtube, caplog):
    caplog.set_level(logging.DEBUG)
    youtube.videos[VIDEO] = threads(250)
    youtube.videos[VIDEO][0][1].extend(comment(f"c0.{n}", parentId="c0") for n in range(120))
    reader = follow(youtube)
    first = poll(reader)
    assert len(first) == len(set(first)) == 370
    assert {json.loads(message)["videoId"] for message in reader.all(bytes)} == {VIDEO}
    assert reader.all(Spending)[-1].used == len(youtube.requests) == 5

    assert poll(reader) == []
    assert len(youtube.requests) == 6
    assert KEY not in caplog.text + "".join(youtube.requests)


def test_a_poll_finds_new_comments_behind_a_pinned_one_and_edits(youtube):
    listed = youtube.videos[VIDEO] = threads(3)[::-1]
    reader = follow(youtube)
    poll(reader)
    listed[1:1] = [(comment(f"new{n}"), []) for n in range(150)]
    listed[-1][0]["snippet"]["updatedAt"] = iso(time.time())
    assert poll(reader) == [*(f"new{n}" for n in range(150)), "c0"]


def test_a_sweep_finds_a_reply_to_an_old_thread(youtube):
    youtube.videos[VIDEO] = threads(150)
    first = follow(youtube)
    poll(first)
    youtube.videos[VIDEO][-1][1].append(comment("late", parentId="c149"))
    assert "late" not in poll(follow(youtube, cursor=first.cursor()))
    assert "late" in poll(follow(youtube, cursor=first.cursor() | {f"{VIDEO} swept": "0"}))


def test_the_cursor_stays_until_the_last_page(youtube):
    youtube.videos[VIDEO] = threads(250)
    reader = follow(youtube, quota=10, spending=Spending("2026-03-02", 8, 10))
    assert reader.next(Pause).seconds == 12 * 3600
    assert (len(youtube.requests), reader.cursor()) == (2, {})


def test_polls_slow_down_to_make_the_quota_last(youtube):
    youtube.videos = {f"{n:011}": [] for n in range(30)}
    assert follow(youtube, list(youtube.videos)[:1]).next(Pause).seconds == 60
    pause = follow(youtube, list(youtube.videos)).next(Pause).seconds
    assert 5_000 < 30 * 12 * 3600 / pause < 10_000


def test_each_refusal_has_its_own_outcome(youtube, caplog):
    youtube.videos[VIDEO] = threads(1)
    youtube.failures.extend(
        [refusal(403, "quotaExceeded"), refusal(400, "processingFailure"), refusal(403, "commentsDisabled")]
    )
    reader = follow(youtube, [OTHER, VIDEO])
    assert [reader.next(Pause).seconds for _ in range(2)] == [1800, 5]
    assert poll(reader) == ["c0"]
    assert f"Skipping {OTHER} for now: YouTube says commentsDisabled" in caplog.text
    with pytest.raises(BrandpulseError, match="none of these"):
        poll(follow(youtube, [OTHER]))
    youtube.failures.append(refusal(400, "badRequest"))
    with pytest.raises(BrandpulseError, match="Check BRANDPULSE_YOUTUBE_KEY"):
        poll(reader)


def test_a_thread_of_an_unknown_shape_is_handed_over_with_the_rest(youtube):
    youtube.failures.append((200, {"items": [{"id": "odd"}, {"id": "odder", "snippet": 5}]}))
    assert poll(follow(youtube)) == ["odd", "odder"]


def test_a_channel_gives_the_comments_of_all_its_videos(youtube):
    youtube.videos = {VIDEO: [(comment("a"), [])], OTHER: [(comment("b"), [])]}
    assert poll(follow(youtube, [], [CHANNEL])) == ["a", "b"]


def test_videos_come_from_ids_links_and_claims():
    brand = Brand("acme", "Acme", "acme", (OTHER, "1700000000000000001"))
    links = [f"https://www.youtube.com/watch?v={VIDEO}&t=5s", f"youtu.be/{VIDEO}?si=x", VIDEO]
    assert list(feeds(links, [f"https://www.youtube.com/channel/{CHANNEL}"], [brand])) == [
        VIDEO,
        OTHER,
        CHANNEL,
    ]
    with pytest.raises(BrandpulseError, match="not the id of a YouTube channel"):
        feeds([], ["@acme"], [])
    with pytest.raises(BrandpulseError, match="nothing to poll"):
        feeds([], [], [])
