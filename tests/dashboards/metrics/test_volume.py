import pytest

from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.dashboards.metrics.selection import Selection
from brandpulse.dashboards.metrics.times import DAY, HOUR
from tests.dashboards.seeding import Feed, chatter
from tests.support import MARCH_2026

WEEK = 7 * DAY
SECOND_WEEK = Selection(MARCH_2026 + WEEK, MARCH_2026 + 2 * WEEK)


@pytest.mark.parametrize(
    ("start", "end", "change"),
    [
        pytest.param(HOUR, 2 * WEEK, pytest.approx(0, abs=1), id="the first post comes after midnight"),
        pytest.param(4 * DAY, 2 * WEEK, None, id="the posts begin midway"),
        pytest.param(0, WEEK + 3 * DAY, None, id="the week is not over"),
        pytest.param(0, WEEK, None, id="the posts end before it"),
    ],
)
def test_periods_are_compared_only_if_the_stored_posts_span_both(store, start, end, change):
    Feed(store).send(*chatter(MARCH_2026 + start, MARCH_2026 + end, 1))
    assert Insights(store).overview(SECOND_WEEK)[0].mentions_change == change


@pytest.mark.parametrize(("start", "end"), [(6 * DAY, 2 * WEEK), (0, 9 * DAY)])
def test_a_rival_with_a_shorter_recording_has_not_moved_or_changed_anyones_share(store, start, end):
    rival = chatter(MARCH_2026 + start, MARCH_2026 + end, 1, "Globex")
    Feed(store).send(*chatter(MARCH_2026, SECOND_WEEK.end, 1), *rival)
    acme, globex = Insights(store).overview(SECOND_WEEK)
    assert (acme.mentions_change, acme.share_of_voice_change, globex.mentions_change) == (0, None, None)
