import numpy as np
import pytest

from brandpulse.dashboards.alerts.episodes import Episodes
from brandpulse.dashboards.metrics.times import DAY, HOUR, MINUTE
from brandpulse.dashboards.settings import AlertSettings
from tests.dashboards.alerts.simulation import FIRST_SEED, episodes, false_alerts, minutes_to_alert
from tests.dashboards.seeding import columns, draw, rhythm
from tests.support import MARCH_2026


def stream(days, *surges, seed=1, per_minute=1):
    """A surge is its first hour, its hours, and what it multiplies the negative and other posts by."""
    rates = np.outer([0.3, 0.7], rhythm(days, per_minute))
    for hour, hours, *factors in surges:
        rates[:, hour * 60 : (hour + hours) * 60] *= np.array(factors)[:, None]
    return draw(np.random.default_rng(seed), *rates)


def summary(found):
    return [(episode.kind, (episode.first.time - MARCH_2026) // HOUR) for episode in found]


@pytest.mark.parametrize("per_minute", [0.2, 2, 8])
def test_at_most_one_false_alert_in_thirty_quiet_days(per_minute):
    assert np.mean([false_alerts(FIRST_SEED + run, per_minute) for run in range(20)]) <= 1


def test_five_fold_negative_surges_are_caught_within_ten_minutes():
    assert np.mean([minutes_to_alert(FIRST_SEED + run) <= 10 for run in range(200)]) >= 0.95


def test_a_surge_is_judged_against_its_own_hour():
    """Four times the dawn's rate is less than every evening brings."""
    assert summary(episodes(*stream(9, (8 * 24 + 5, 2, 4, 4)))) == [("volume", 8 * 24 + 5)]


def test_one_alert_for_a_surge_and_its_aftershock_and_another_after_the_cooldown():
    found = episodes(*stream(9, (180, 1, 9, 1), (182, 1, 9, 1), (190, 1, 9, 1)))
    assert summary(found) == [("negativity", 180), ("negativity", 190)]


def test_an_alert_ends_with_its_surge():
    [episode] = episodes(*stream(9, (180, 1, 20, 1)))
    assert (episode.end - MARCH_2026) / HOUR == pytest.approx(181, abs=0.1)


def test_buzz_that_turns_sour_alerts_again():
    found = episodes(*stream(9, (180, 1, 6, 6), (181, 1, 25, 1)))
    assert summary(found) == [("volume", 180), ("negativity", 181)]


def test_an_earlier_crisis_does_not_become_the_norm():
    found = episodes(*stream(9, (6 * 24 + 12, 2, 60, 1), (8 * 24 + 12, 1, 7, 1)))
    assert summary(found) == [("negativity", 6 * 24 + 12), ("negativity", 8 * 24 + 12)]


def test_posts_that_resume_after_days_of_silence_are_no_surge():
    assert not episodes(*stream(12, (5 * 24 + 9, 4 * 24, 0, 0)))


def test_one_authors_thread_is_no_surge():
    times, labels = stream(9, per_minute=0.2)
    thread = MARCH_2026 + 8 * DAY + np.arange(15) * MINUTE // 2
    posts = np.append(times, thread), np.append(labels, np.zeros(15))
    assert len(episodes(*posts, np.arange(len(times) + 15) + 1)) == 1
    assert not episodes(*posts, np.minimum(np.arange(len(times) + 15), len(times)) + 1)


@pytest.mark.parametrize("seed", range(3))
def test_live_running_and_any_order_of_arrival_raise_what_a_replay_does(seed):
    times, labels = stream(36, (23, 2, 20, 1), (500, 3, 5, 5), (502, 2, 6, 1), (815, 2, 9, 1), seed=seed)
    replayed = episodes(times, labels)
    assert len(replayed) >= 3
    random = np.random.default_rng(seed)

    live, before = Episodes(AlertSettings()), MARCH_2026
    raised = [episode.first.time for episode in replayed]
    for now in sorted([*raised, *(time - MINUTE for time in raised), MARCH_2026 + 36 * DAY]):
        live.update(
            columns(times[times < now], labels[times < now]), set(range(before // DAY, now // DAY + 1))
        )
        assert [each.first for each in live.found] == [
            each.first for each in replayed if each.first.time <= now
        ]
        before = now
    assert live.found == replayed

    shuffled, arrived = Episodes(AlertSettings()), np.zeros(len(times), bool)
    part = random.permutation(1000)[(times - MARCH_2026) // (61 * HOUR)]
    for number in np.unique(part):
        arrived |= part == number
        shuffled.update(
            columns(times[arrived], labels[arrived]), set((times[part == number] // DAY).tolist())
        )
    assert shuffled.found == replayed
