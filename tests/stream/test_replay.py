import pytest

from brandpulse.stream import replay as module
from brandpulse.stream.direct import direct_destination
from brandpulse.stream.replay import replay
from tests.support import MARCH_2026, post, stored_mentions


class Clock:
    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


def test_pacing_follows_the_posts_times_even_when_the_newest_comes_first(pipeline, store, monkeypatch):
    monkeypatch.setattr(module, "time", clock := Clock())
    posts = [post(minute, "Acme", created_at=MARCH_2026 + minute * 60_000) for minute in (10, 4, 0)]
    with direct_destination(pipeline) as destination:
        seen = [(clock.now, len(stored_mentions(store))) for _ in replay([posts], destination, speed=60)]
    assert seen == [(0, 1), (pytest.approx(4), 2), (pytest.approx(10), 3)]
    assert [id for id, _ in stored_mentions(store)] == ["0", "4", "10"]
