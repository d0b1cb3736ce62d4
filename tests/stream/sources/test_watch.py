"""The runner, between a loopback network and the real pipeline and store."""

import threading
import time

import pytest

from brandpulse.stream.brands import Brand
from brandpulse.stream.direct import direct_destination
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.formats.files import read_items
from brandpulse.stream.formats.options import ReadOptions
from brandpulse.stream.pipeline import Pipeline
from brandpulse.stream.post import Post, now_ms
from brandpulse.stream.sources import lease
from brandpulse.stream.sources import watch as watching
from brandpulse.stream.sources.bluesky import Bluesky
from brandpulse.stream.sources.recorder import Recorder
from brandpulse.stream.sources.status import SourceStatus, source_statuses
from brandpulse.stream.sources.watch import Watch
from brandpulse.stream.sources.x import FilteredStream
from brandpulse.stream.sources.x_rules import StreamRule
from brandpulse.stream.store import keys
from brandpulse.stream.store.store import Store
from tests.stream.sources.networks import DROP, skeet, tweet, until


class Held:
    """A destination whose flush waits to be let through."""

    def __init__(self, destination):
        self.send = destination.send
        self._flush = destination.flush
        self.flushing = threading.Event()
        self.released = threading.Event()

    def flush(self):
        self.flushing.set()
        self.released.wait()
        self._flush()


@pytest.fixture
def destination(store, scorer):
    with direct_destination(Pipeline([Brand.from_name("Acme")], scorer, store)) as direct:
        yield direct


def saved(store, name="bluesky"):
    return source_statuses(store).get(name) or SourceStatus()


def test_a_reconnect_that_replays_an_hour_doubles_nothing(jetstream, destination, store):
    events = [skeet(number, at=time.time() - 3600 + 30 * number) for number in range(105)]
    jetstream.send(*events[:100], DROP, *events)
    watch = Watch(Bluesky(jetstream.socket_url, 10), destination, store)
    with watch.running():
        until(lambda: watch.sent == 205)
    assert (destination.ledger().counted, destination.ledger().duplicate) == (105, 100)
    assert sum(store.totals("acme")) == 105
    assert (saved(store).gaps, saved(store).state(now_ms())) == ([], "stopped")


def test_a_post_dated_2099_is_filed_when_it_was_sent(jetstream, destination, store):
    sent_at = time.time() - 7200
    jetstream.send(skeet(0, at=sent_at, created="2099-01-01T00:00:00Z"), *map(skeet, range(1, 11)))
    watch = Watch(Bluesky(jetstream.socket_url, 10), destination, store)
    with watch.running():
        until(lambda: watch.sent == 11)
    hours = store.hourly_counts("acme")
    assert sum(map(sum, hours.values())) == 11
    assert min(hours) == sent_at // 3600 * 3_600_000
    assert max(hours) <= now_ms()


def test_a_quiet_socket_is_reopened_and_turns_stale(jetstream, destination, store):
    jetstream.send(skeet(1))
    with Watch(Bluesky(jetstream.socket_url, 0.2), destination, store).running():
        until(lambda: len(jetstream.connections) > 2 and saved(store).trouble == "Bluesky has gone silent")
        assert saved(store).state(now_ms()) == "stale"
        jetstream.history = [skeet(2)]
        status = until(lambda: (status := saved(store)).trouble is None and status)
        assert status.state(status.current_at) == "live"


def test_the_cursor_waits_for_the_flush(jetstream, destination, store):
    held, event = Held(destination), skeet(1)
    jetstream.send(event)
    with Watch(Bluesky(jetstream.socket_url, 10), held, store).running():
        until(held.flushing.is_set)
        assert saved(store).cursor == {}
        held.released.set()
        assert until(lambda: saved(store).cursor) == {"time": str(event["time_us"] // 1000)}


def test_a_stop_gives_up_on_a_destination_that_stays_down(x_api, destination, store, monkeypatch):
    monkeypatch.setattr(watching, "STOP_SECONDS", 0.05)
    held = Held(destination)
    x_api.send(tweet(1))
    watch = Watch(FilteredStream(x_api.url, [StreamRule("acme", "acme")], 10, 10), held, store)
    with pytest.raises(BrandpulseError, match="before the last posts were safe"), watch.running():
        until(held.flushing.is_set)
    assert (saved(store, "x").current_at, saved(store, "x").spending.used) == (None, 1)


def test_a_failure_is_raised_and_shown_as_stale(jetstream, destination, store):
    jetstream.send(skeet(1), "not JSON", DROP)
    watch = Watch(Bluesky(jetstream.socket_url, 10), destination, store)
    original = jetstream.greet
    jetstream.greet = lambda socket: jetstream.failures.append((403, "go away")) or original(socket)
    with pytest.raises(BrandpulseError, match="HTTP 403"), watch.running():
        list(watch.counts(30))
    assert (destination.ledger().counted, destination.ledger().rejected) == (1, 1)
    assert saved(store).state(now_ms() + 1) == "stale"
    assert "HTTP 403" in saved(store).trouble


def test_skipping_the_backlog_is_a_gap(jetstream, destination, store):
    source_statuses(store).put("bluesky", SourceStatus({"time": "9000"}, current_at=9000))
    watch = Watch(Bluesky(jetstream.socket_url, 10), destination, store)
    watch.skip_backlog()
    with watch.running():
        assert "cursor" not in until(lambda: jetstream.connections)[0]
    assert [gap.start for gap in saved(store).gaps] == [9000]


def test_a_recording_goes_on_after_a_cut_line(tmp_path):
    path = tmp_path / "live.jsonl"
    path.write_bytes(b'{"text": "one"}\n{"text": "tw')
    Recorder(path).write([b'{"text": "three"}'])
    assert [item.text for item in read_items([path], ReadOptions()) if type(item) is Post] == ["one", "three"]


def test_only_the_delete_of_a_stored_post_leaves_a_mark(jetstream, destination, store):
    watch = Watch(Bluesky(jetstream.socket_url, 10), destination, store)
    with watch.running():
        jetstream.send(skeet(0), skeet(1, "lunch"))
        until(lambda: watch.sent == 2)
        jetstream.send(*(skeet(number, operation="delete") for number in range(50)), DROP, skeet(0))
        until(lambda: watch.sent == 53)
    assert sum(store.totals("acme")) == 0
    assert (destination.ledger().notices, destination.ledger().duplicate) == (50, 1)
    assert store.connection.call("HLEN", keys.POSTS) == 1


def test_a_source_has_one_watcher_at_a_time(store, monkeypatch):
    monkeypatch.setattr(lease, "LEASE_SECONDS", 2)
    other = Store(store.connection)
    with (
        lease.sole_watcher(store, "bluesky"),
        lease.sole_watcher(other, "x"),
        pytest.raises(BrandpulseError, match="another `watch` is following bluesky"),
        lease.sole_watcher(other, "bluesky"),
    ):
        pass
    with lease.sole_watcher(other, "bluesky"):
        assert not store.lease("watch:bluesky", 1)
