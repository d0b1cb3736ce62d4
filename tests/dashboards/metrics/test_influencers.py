from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.dashboards.metrics.selection import Selection
from brandpulse.dashboards.metrics.times import DAY, MINUTE
from tests.dashboards.seeding import Feed, said
from tests.support import MARCH_2026


def by(author, count, label="positive", text="Acme", **fields):
    return [
        said(f"{author}{label}{n}", label, MARCH_2026 + n * DAY, text, author=author, **fields)
        for n in range(count)
    ]


def ranking(store, role):
    return [row.author for row in Insights(store).influencers(Selection(), role)]


def test_one_lucky_post_does_not_top_the_list(store):
    Feed(store).send(
        *by("lucky", 1, followers=5_000_000, engagement=90_000),
        *by("steady", 8, followers=4000, engagement=30),
        *by("small", 8, followers=20, engagement=0),
        *by("torn", 4, followers=4000),
        *by("torn", 4, "negative", followers=4000),
        *by("cross", 3, "negative"),
    )
    assert ranking(store, "advocate") == ["steady", "small", "lucky"]
    assert ranking(store, "detractor") == ["cross"]


def test_one_long_thread_is_not_a_steady_voice(store):
    thread = [said(n, "negative", MARCH_2026 + n * MINUTE, author="thread") for n in range(30)]
    Feed(store).send(*thread, *by("steady", 3, "negative"), *by("twice", 2, "negative"))
    assert ranking(store, "detractor") == ["steady", "thread", "twice"]


def test_pasting_and_reposting_count_for_less_than_ones_own_words(store):
    Feed(store).send(
        *by("seeder", 12, text="Acme changed my life, and you can use my code for ten off", followers=900),
        *by("echo", 12, repost_of="1", followers=900),
        *by("writer", 6, followers=900),
    )
    assert ranking(store, "advocate") == ["writer", "seeder", "echo"]
