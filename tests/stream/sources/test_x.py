import json
import logging
import time
from datetime import UTC, datetime

import pytest

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.sources import budget
from brandpulse.stream.sources.source import Pause, Progress
from brandpulse.stream.sources.status import Gap, Spending
from brandpulse.stream.sources.x import FilteredStream
from brandpulse.stream.sources.x_rules import StreamRule
from tests.stream.sources.networks import DROP, KEY, tweet
from tests.stream.sources.reading import Reader

ELEVEN_PM = int(datetime(2026, 3, 2, 23, tzinfo=UTC).timestamp() * 1000)


def follow(x_api, rules=("acme",), cap=100, silence=10, **saved):
    return Reader(
        FilteredStream(x_api.url, [StreamRule(rule, "acme") for rule in rules], cap, silence), **saved
    )


def test_only_our_own_rules_are_changed(x_api, caplog):
    x_api.rules = [
        {"id": "1", "value": "cats"},
        {"id": "2", "value": "globex", "tag": "another tool"},
        {"id": "3", "value": "old name", "tag": "brandpulse:acme"},
        {"id": "4", "value": "acme", "tag": "brandpulse:acme"},
    ]
    kept = [x_api.rules[index] for index in (0, 1, 3)]
    x_api.send(tweet(1))
    follow(x_api, ["acme", "globex", "anvil"]).next(bytes)
    assert x_api.rules[:3] == kept
    assert [(rule["value"], rule["tag"]) for rule in x_api.rules[3:]] == [("anvil", "brandpulse:acme")]
    assert "2 other rules" in caplog.text


def test_a_refused_rule_is_named(x_api):
    with pytest.raises(BrandpulseError, match="standalone operator has:links"):
        follow(x_api, ["has:links"]).next(bytes)


def test_posts_are_whole_whatever_the_chunks(x_api):
    posts = [tweet(1, "Acme\u2028tệ quá"), tweet(2)]
    line = json.dumps(posts[0], ensure_ascii=False).encode()
    x_api.send(b"\r\n", line[:55], line[55:] + b"\r\n", posts[1], b'{"data": {"id": "3", "te', DROP)
    reader = follow(x_api)
    reader.next(Pause)
    assert list(map(json.loads, reader.all(bytes))) == posts
    assert "note_tweet" in x_api.connections[0]["tweet.fields"]


def test_the_daily_cap_outlasts_a_restart_and_ends_at_midnight(x_api, monkeypatch):
    monkeypatch.setattr(budget, "now_ms", lambda: ELEVEN_PM)
    quoting = tweet(2) | {"includes": {"tweets": [tweet(1)["data"], tweet(2)["data"]]}}
    x_api.send(b"\r\n", tweet(1), quoting, tweet(3))
    reader = follow(x_api, cap=10, spending=Spending("2026-03-02", 7, 10))
    pause = reader.next(Pause)
    assert (pause.seconds, len(reader.all(bytes))) == (3600, 2)
    assert "10 paid posts" in pause.trouble

    follow(x_api, cap=10, spending=reader.all(Spending)[-1]).next(Pause)
    assert len(x_api.connections) == 1

    monkeypatch.setattr(budget, "now_ms", lambda: ELEVEN_PM + 3_600_000)
    x_api.greeting = [tweet(4)]
    assert reader.next(Spending) == Spending("2026-03-03", 1, 10)


def test_reconnects_follow_the_rules_of_x_and_leave_a_gap(x_api):
    x_api.send(tweet(1), {"errors": [{"title": "operational-disconnect"}]})
    reader = follow(x_api)
    assert reader.next(Pause).seconds == 0
    reset = ("x-rate-limit-reset", str(int(time.time()) + 700))
    x_api.failures.extend([(503, {})] * 8 + [(429, {})] * 2 + [(429, {}, reset)])
    pauses = [reader.next(Pause).seconds for _ in range(11)]
    assert pauses == [5, 10, 20, 40, 80, 160, 320, 320, 60, 120, pytest.approx(700, abs=60)]
    last_heard = reader.all(Progress)[-1].current_at
    x_api.greeting = [b"\r\n"]
    assert reader.next(Gap).start == last_heard


def test_a_second_connection_waits_as_for_a_rate_limit(x_api):
    x_api.send({"title": "ConnectionException", "connection_issue": "TooManyConnections"})
    assert follow(x_api).next(Pause).seconds == 60


def test_a_stream_with_no_keep_alive_is_dropped(x_api):
    assert "silent" in follow(x_api, silence=0.05).next(Pause).trouble


def test_a_key_reaches_no_log_and_no_error(x_api, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("BRANDPULSE_X_TOKEN", f"old-{KEY}")
    with pytest.raises(BrandpulseError, match=r"HTTP 401.*Check BRANDPULSE_X_TOKEN") as raised:
        follow(x_api).next(bytes)
    assert KEY not in str(raised.value) + caplog.text


@pytest.mark.parametrize(
    ("value", "cause"), [(" ", "set BRANDPULSE_X_TOKEN"), (f"{KEY}\nmore", "copy it again")]
)
def test_a_missing_or_mangled_key_is_named(x_api, monkeypatch, value, cause):
    monkeypatch.setenv("BRANDPULSE_X_TOKEN", value)
    with pytest.raises(BrandpulseError, match=cause) as raised:
        follow(x_api)
    assert KEY not in str(raised.value)
