import time

import pytest

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.sources.bluesky import Bluesky
from brandpulse.stream.sources.source import MAX_MESSAGE_BYTES, Pause, Progress
from brandpulse.stream.sources.status import Gap
from tests.stream.sources.networks import DROP, skeet
from tests.stream.sources.reading import Reader


def follow(jetstream, silence=10, **saved):
    return Reader(Bluesky(jetstream.socket_url, silence), **saved)


def test_a_drop_resumes_a_little_before_the_newest_event(jetstream):
    now = int(time.time())
    jetstream.history = [skeet(1, at=now - 9), skeet(2, at=now - 10), skeet(3, at=now - 8)]
    jetstream.send(*jetstream.history[:2], DROP)
    reader = follow(jetstream)
    assert reader.next(Pause).seconds == 0
    assert reader.messages(3) == jetstream.history
    assert jetstream.connections == [
        {"wantedCollections": "app.bsky.feed.post"},
        {"wantedCollections": "app.bsky.feed.post", "cursor": str((now - 14) * 10**6)},
    ]
    assert not reader.all(Gap)


def test_a_cursor_that_the_server_moved_forward_is_a_gap(jetstream):
    now = int(time.time())
    jetstream.history = [skeet(1, at=now - 36 * 3600)]
    gap = follow(jetstream, cursor={"time": str((now - 48 * 3600) * 1000)}).next(Gap)
    assert (gap.start, gap.end) == ((now - 48 * 3600) * 1000, (now - 36 * 3600) * 1000)


def test_a_stamp_in_the_future_does_not_move_the_cursor_there(jetstream):
    jetstream.send(skeet(1, at=time.time() + 10**6))
    assert int(follow(jetstream).next(Progress).cursor["time"]) <= time.time() * 1000


def test_silence_and_an_oversized_message_each_end_the_connection(jetstream):
    assert "silent" in follow(jetstream, silence=0.05).next(Pause).trouble
    jetstream.history = [skeet(1, "x" * MAX_MESSAGE_BYTES)]
    assert "too big" in follow(jetstream, cursor={"time": "10000"}).next(Pause).trouble


def test_a_failing_server_is_waited_for_but_a_wrong_address_is_not(jetstream):
    jetstream.failures.extend([(503, "busy"), (503, "busy")])
    reader = follow(jetstream)
    assert [reader.next(Pause).seconds for _ in range(2)] == [5, 10]
    with pytest.raises(BrandpulseError, match=r"HTTP 404.*Check its address"):
        Reader(Bluesky(jetstream.socket_url + "/other", 10)).next(bytes)


def test_a_server_that_is_down_is_tried_ever_more_slowly(jetstream):
    jetstream.close()
    reader = follow(jetstream)
    pauses = [reader.next(Pause).seconds for _ in range(70)]
    assert pauses[:3] == [0, 0.25, 0.5]
    assert pauses[-1] == 16
