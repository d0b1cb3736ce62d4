import logging
import time

import pytest

from brandpulse.stream.brands import Brand
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.sources.mastodon import Mastodon
from brandpulse.stream.sources.source import Pause, Progress
from brandpulse.stream.sources.status import Gap
from tests.stream.sources.networks import DROP, KEY, frame, iso, toot, until
from tests.stream.sources.reading import Reader


@pytest.fixture
def follow(mastodon, store):
    def reader(hashtags=(), silence=10, **saved):
        return Reader(Mastodon(mastodon.url, hashtags, silence, [Brand.from_name("Acme")], store), **saved)

    return reader


def test_what_a_drop_missed_is_read_back_in_order(mastodon, follow):
    mastodon.send(frame("update", toot(1)), {"stream": ["public"], "event": "filters_changed"}, DROP)
    reader = follow()
    reader.next(Pause)
    mastodon.timelines["public"] = [toot(number) for number in range(1, 101)]
    mastodon.send(frame("update", toot(101)))
    assert [int(status["id"]) for status in reader.messages(100)] == list(range(2, 102))
    assert not reader.all(Gap)


def test_each_hashtag_has_its_own_cursor(mastodon, follow):
    mastodon.expected_subscriptions = 2
    mastodon.timelines["tag/hòaphát"] = [toot(5), toot(6)]
    mastodon.send(frame("update", toot(9), ["hashtag", "Acme"]), frame("status.update", toot(2)), DROP)
    reader = follow(["#Acme", "HòaPhát"], cursor={"#hòaphát": "5"})
    assert [status["id"] for status in reader.messages(3)] == ["6", "9", "2"]
    reader.next(Pause)
    assert reader.cursor() == {"#acme": "9", "#hòaphát": "6"}
    assert mastodon.subscriptions == [
        {"type": "subscribe", "stream": "hashtag", "tag": tag} for tag in ("acme", "hòaphát")
    ]


def test_a_delete_finds_its_mention_after_a_restart(mastodon, follow):
    mastodon.send(frame("update", toot(1)), frame("update", toot(2, "no brand")), DROP)
    follow().next(Pause)
    mastodon.send(frame("delete", "1"), frame("delete", "2"))
    assert [notice.get("uri") for notice in follow().messages(2)] == [toot(1)["uri"], None]


def test_only_an_edit_that_concerns_a_brand_is_passed_on(mastodon, follow):
    edits = toot(1, "no brand now"), toot(2, "still no brand"), toot(3, "Acme now")
    mastodon.send(frame("update", toot(1)), *(frame("status.update", edit) for edit in edits))
    assert [status["id"] for status in follow().messages(3)] == ["1", "1", "3"]


def test_silence_is_checked_against_the_timeline(mastodon, follow):
    reader = follow(silence=0.05)
    while not reader.next(Progress).current_at:
        pass
    mastodon.timelines["public"].append(toot(1))
    assert reader.messages(1)[0]["id"] == "1"
    until(lambda: len(mastodon.connections) == 2)


def test_a_timeline_that_cannot_be_read_back_leaves_a_gap(mastodon, follow):
    mastodon.timeline_status = 403
    mastodon.send(frame("update", toot(1)))
    reader = follow(cursor={"public": "0"}, current_at=1000)
    reader.next(bytes)
    assert [gap.start for gap in reader.all(Gap)] == [1000]
    assert not reader.all(Progress)


def test_a_rate_limit_is_sat_out(mastodon, follow):
    mastodon.failures.append((429, {}, ("X-RateLimit-Reset", iso(time.time() + 280))))
    assert follow().next(Pause).seconds == pytest.approx(280, abs=60)


def test_a_refused_token_is_named_and_never_shown(follow, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.CRITICAL, "websockets.server")
    caplog.handler.setLevel(logging.DEBUG)
    monkeypatch.setenv("BRANDPULSE_MASTODON_TOKEN", f"old-{KEY}")
    with pytest.raises(BrandpulseError, match=r"HTTP 401.*Check BRANDPULSE_MASTODON_TOKEN") as raised:
        follow().next(bytes)
    assert KEY not in str(raised.value) + caplog.text


def test_a_failed_subscription_is_retried_but_a_refused_one_is_not(mastodon, follow):
    mastodon.send({"error": "An unexpected error occurred", "status": 500})
    assert follow().next(Pause).seconds == 5
    mastodon.send(DROP)
    until(mastodon.live.empty)
    mastodon.send({"error": "Access token does not have the required scopes", "status": 401})
    with pytest.raises(BrandpulseError, match="required scopes"):
        follow().next(bytes)


def test_a_hashtag_is_one_word(follow):
    with pytest.raises(BrandpulseError, match="not a hashtag"):
        follow(["acme/../public"])
