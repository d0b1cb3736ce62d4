import random

import pytest

from brandpulse.dashboards.metrics.insights import Insights
from brandpulse.dashboards.metrics.selection import PostFilter, Selection
from brandpulse.stream.post import Deletion
from tests.dashboards.seeding import Feed, said

EVERYDAY = ["order", "parcel", "shop", "price", "app", "colour", "size", "box", "basket", "coupon"]


def talk(store, *groups, **fields):
    """Each group is a count, a label and a text, which gets two everyday words. Authors all differ."""
    pick = random.Random(0).choice
    texts = [(label, text) for count, label, text in groups for _ in range(count)]
    posts = [
        said(n, label, text=f"{pick(EVERYDAY)}, {text}, {pick(EVERYDAY)}", author=f"user{n}", **fields)
        for n, (label, text) in enumerate(texts)
    ]
    Feed(store).send(*posts)
    return Insights(store)


def terms(insights, label="negative"):
    return [driver.term for driver in insights.drivers(Selection(brands=("acme",)), label)]


def test_reasons_come_before_bare_blame_and_no_brand_or_everyday_word_is_one(store):
    insights = talk(
        store,
        (40, "negative", "@Acme is terrible, and so is Globex"),
        (30, "negative", "Acme and its Customer Service"),
        (10, "negative", "my delivery from Acme, #AcmeFail's https://example.com/a"),
        (50, "negative", "my delivery from Acme"),
        (80, "neutral", "my delivery from Acme"),
        (200, "neutral", "Acme"),
    )
    assert terms(insights) == ["customer service", "#acmefail", "terrible"]
    assert terms(insights, "positive") == []

    first = insights.drivers(Selection(brands=("acme",)))[0]
    assert (first.type, first.posts, first.sample, first.usual_share) == ("phrase", 30, 130, 0)
    assert first.share == pytest.approx(100 * 30 / 130)
    behind = insights.posts(Selection(), PostFilter(term=first.term))
    assert len(behind) == 30
    assert first.example in [post.text for post in behind]


def test_vietnamese_phrases_keep_their_syllables_together(store):
    insights = talk(
        store,
        (25, "negative", "Acme giao hàng chậm quá"),
        (15, "negative", "bên Acme lại hết hàng rồi"),
        (100, "neutral", "mình đã đặt bên Acme rồi"),
        language="vi",
    )
    assert terms(insights) == ["giao hàng chậm", "hết hàng"]


def test_no_phrase_stops_halfway_through_a_word(store):
    insights = talk(
        store, (25, "negative", "Acme hỗ trợ thì thái độ"), (99, "neutral", "Acme"), language="vi"
    )
    assert terms(insights) in (["hỗ trợ"], ["thái độ"])


def test_labels_that_have_nothing_to_do_with_the_words_seldom_give_a_driver(empty_store):
    vocabulary = [f"word{n}x" for n in range(400)]
    lists = []
    for seed in range(10):
        chance, store = random.Random(seed), empty_store()
        texts = [", ".join(["Acme", *chance.sample(vocabulary, 8)]) for _ in range(600)]
        labels = chance.choices(["negative", "neutral", "positive"], k=len(texts))
        Feed(store).send(*(said(n, labels[n], text=text, author=f"user{n}") for n, text in enumerate(texts)))
        lists += [terms(Insights(store), label) for label in ("negative", "positive")]
    assert sum(map(bool, lists)) <= 4


def test_one_author_cannot_make_a_driver(store):
    insights = talk(store, (20, "negative", "Acme, a refund"), (100, "neutral", "Acme"))
    Feed(store).send(
        *(said(f"r{n}", "negative", text=f"Acme, my trombone, {n}", author="ann") for n in range(30))
    )
    assert terms(insights) == ["refund"]


def test_a_share_from_a_sample_is_within_its_stated_error(store):
    insights = talk(
        store, (600, "negative", "Acme, a refund"), (1400, "negative", "Acme"), (50, "neutral", "Acme")
    )
    [driver] = insights.drivers(Selection())
    assert (driver.term, driver.sample) == ("refund", 600)
    assert driver.share == pytest.approx(30, abs=4)


def test_deleted_posts_drive_nothing(store):
    insights = talk(store, (20, "negative", "Acme, a refund"), (100, "neutral", "Acme"))
    assert terms(insights) == ["refund"]
    Feed(store).send(*(Deletion("x", str(n)) for n in range(20)))
    assert terms(insights) == []
