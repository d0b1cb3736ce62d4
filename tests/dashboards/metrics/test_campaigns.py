from datetime import date

import pytest
from pydantic import ValidationError

from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.dashboards.metrics.selection import Selection
from brandpulse.dashboards.metrics.times import DAY, HOUR
from brandpulse.dashboards.settings import Campaign
from brandpulse.stream.brands import Brand
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.sources.status import Gap, SourceStatus, source_statuses
from tests.dashboards.metrics.simulation import coverage, lifts
from tests.dashboards.seeding import Feed, chatter
from tests.support import MARCH_2026

START, END = MARCH_2026 + 7 * DAY, MARCH_2026 + 14 * DAY
DATES = {"brand": "acme", "start": date(2026, 3, 8), "end": date(2026, 3, 14)}
HAPPY = ("positive", "positive", "neutral", "negative")


def market(store, **growth):
    """Each brand has a post an hour for a week, and then this many. Acme's turn happier."""
    feed = Feed(store, list(map(Brand.from_name, growth)))
    for name, per_hour in growth.items():
        mood = {"labels": HAPPY} if name == "Acme" else {}
        feed.send(*chatter(MARCH_2026, START, 1, name), *chatter(START, END, per_hour, name, **mood))


def result(store, **fields):
    [found] = Insights(store, campaigns={"spring": Campaign(**DATES | fields)}).campaigns(Selection())
    return found


def test_a_lift_and_what_it_cost(store):
    market(store, Acme=3, Globex=1)
    found = result(store, cost=420)
    assert (found.volume_lift, found.sentiment_lift) == pytest.approx((200, 25))
    assert (found.volume_verdict, found.sentiment_verdict, found.rivals) == ("up", "up", "globex")
    assert found.conclusion.startswith("Mentions rose 200% (95% interval +")
    assert (found.cost_per_positive, found.cost_per_extra_positive) == pytest.approx((420 / 252, 420 / 210))


def test_it_names_its_control_and_says_when_the_posts_stop_short_of_its_dates(store):
    market(store, Acme=3, Globex=1)
    assert result(store).conclusion.endswith("This is measured against Globex.")
    longer = result(store, end=date(2026, 3, 21), cost=420)
    assert "cover 7 of its 14 days, and the whole cost is set against those." in longer.conclusion


def test_a_rivals_longer_recording_is_no_fall(store):
    market(store, Acme=1, Globex=1)
    Feed(store).send(*chatter(END, END + 7 * DAY, 1, "Globex"))
    assert result(store, end=date(2026, 3, 21), baseline_days=7).volume_lift == pytest.approx(0)


def test_growth_that_the_rivals_share_is_no_lift(store):
    market(store, Acme=2, Globex=2)
    found = result(store)
    assert (found.volume_lift, found.volume_verdict) == (pytest.approx(0), "unclear")
    assert "cannot tell whether mentions moved" in found.conclusion
    alone = result(store, rivals=[])
    assert alone.volume_lift == pytest.approx(100, abs=1)
    assert "No rival could serve as a control" in alone.conclusion


def test_a_rival_with_news_of_its_own_is_no_control_unless_it_was_named(store):
    market(store, Acme=2, Globex=1, Hooli=1, Initech=6)
    found = result(store)
    assert (found.rivals, found.volume_lift) == ("globex,hooli", pytest.approx(100))
    assert "Initech is left out" in found.conclusion
    assert result(store, rivals=["globex", "hooli", "initech"]).volume_verdict == "down"


def test_a_gap_in_the_campaign_is_owned_up_to(store):
    market(store, Acme=2, Globex=1)
    source_statuses(store).put("x", SourceStatus(stopped=True, gaps=[Gap(END - 5 * HOUR, END + DAY, "down")]))
    assert "The source x missed 5 hours of these days." in result(store).conclusion


@pytest.mark.parametrize(
    ("start", "end", "reason"),
    [
        ("2026-03-02", "2026-03-09", "needs 3 days of posts from before the campaign, and has 1"),
        ("2026-02-01", "2026-02-09", "needs 10 mentions within the campaign's dates, and has 0"),
        ("2026-04-01", "2026-04-09", "needs 10 mentions within the campaign's dates, and has 0"),
        ("2199-01-01", "2199-01-09", "It has not started"),
    ],
)
def test_it_says_when_the_data_cannot_tell(store, start, end, reason):
    market(store, Acme=1, Globex=1)
    found = result(store, start=start, end=end, cost=10)
    assert (found.volume_lift, found.sentiment_verdict, found.cost_per_extra_positive) == (
        None,
        "unknown",
        None,
    )
    assert reason in found.conclusion


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"end": "2026-03-01"}, "before it starts"),
        ({"hashtags": ["#a #b"]}, "not one hashtag"),
        ({"creators": ["@"]}, "needs a name"),
        ({"rivals": ["acme"]}, "its own rival"),
        ({"brand": "acne"}, "names the brand 'acne', which is not tracked: use one of the ids acme, globex"),
    ],
)
def test_a_wrong_campaign_is_refused(store, fields, cause):
    Feed(store)
    with pytest.raises((ValidationError, BrandpulseError), match=cause):
        result(store, **fields)


@pytest.mark.parametrize("world", [{}, {"news": 0, "regulars": 0}, {"rival": False, "days": 7}], ids=str)
def test_the_interval_holds_the_true_lift_about_95_times_in_100(world):
    assert coverage(400, **world) == pytest.approx([0.955, 0.955], abs=0.03)


def test_the_interval_is_narrow_enough_to_find_a_real_lift():
    found = [[lift.low > 0 for lift in lifts(seed, news=0.1, per_day=200, regulars=0)] for seed in range(20)]
    assert sum(map(all, found)) >= 18
