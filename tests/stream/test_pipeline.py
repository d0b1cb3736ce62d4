from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brandpulse.stream.direct import direct_destination
from brandpulse.stream.errors import CursorMovedError
from brandpulse.stream.ledger import Ledger
from brandpulse.stream.pipeline import Pipeline
from brandpulse.stream.post import Deletion, Notice, Post, Rejection, now_ms
from brandpulse.stream.store import rows
from brandpulse.stream.store.writer import Receipt
from tests.support import ACME, GLOBEX, MARCH_2026, post, process, stored_mentions

TEXTS = ("I love Acme", "Acme is awful", "Globex is awful, I love Acme", "Globex opens at nine", "no brand")


def version_of(id, revision, engagement):
    text = TEXTS[(id + 2 * revision) % len(TEXTS)]
    return post(id, text, revision=revision, engagement=engagement, created_at=MARCH_2026 + id * 2_000_000)


ids = st.integers(0, 7)
items = st.lists(
    st.one_of(
        *[st.builds(version_of, ids, st.integers(0, 2), st.none() | st.integers(0, 9))] * 3,
        st.builds(Deletion, st.just("x"), ids.map(str)),
        st.just(Notice("like")),
        st.just(Rejection("not JSON", "file:1", b"{")),
    ),
    max_size=30,
)


def in_batches(pipeline, items, size):
    return sum((process(pipeline, *items[i : i + size]) for i in range(0, len(items), size)), Ledger())


@settings(max_examples=60)
@given(items, st.integers(1, 30), st.randoms())
def test_the_latest_undeleted_version_counts_once_in_any_order(empty_store, scorer, items, size, random):
    deleted = {item.id for item in items if isinstance(item, Deletion)}
    posts = sorted((item for item in items if isinstance(item, Post)), key=lambda each: each.revision)
    latest = {each.id: each.text for each in posts if each.id not in deleted}
    expected = {
        (id, brand.id): text for id, text in latest.items() for brand in (ACME, GLOBEX) if brand.name in text
    }

    store = empty_store()
    in_batches(Pipeline([ACME, GLOBEX], scorer, store), random.sample(items * 2, 2 * len(items)), size)

    stored = stored_mentions(store)
    assert {key: post.text for key, (_, post) in stored.items()} == expected
    assert Counter(
        (brand, mention.time // rows.HOUR_MS * rows.HOUR_MS, mention.label)
        for (_, brand), (mention, _) in stored.items()
    ) == {
        (brand.id, hour, label): count
        for brand in (ACME, GLOBEX)
        for hour, counts in store.hourly_counts(brand.id).items()
        for label, count in enumerate(counts)
        if count
    }
    for (id, _), (mention, latest_post) in stored.items():
        seen = [each.engagement for each in posts if (each.id, each.revision) == (id, latest_post.revision)]
        assert mention.engagement == max([rows.UNKNOWN, *(figure for figure in seen if figure is not None)])


@settings(max_examples=40)
@given(items, st.integers(1, 10))
def test_the_ledger_balances_however_the_stream_is_cut(empty_store, scorer, items, size):
    whole = process(Pipeline([ACME, GLOBEX], scorer, empty_store()), *items)
    with direct_destination(Pipeline([ACME, GLOBEX], scorer, empty_store())) as destination:
        for start in range(0, len(items), size):
            destination.send(items[start : start + size])
        destination.flush()
    assert destination.ledger() == whole
    assert whole.read == len(items)


def test_two_brands_are_one_post_and_two_mentions(pipeline, store):
    assert process(pipeline, post(1, "Globex lost my order again, so glad I moved to Acme")).counted == 1
    assert store.totals("globex") == [1, 0, 0, 0]
    assert store.totals("acme") == [0, 0, 1, 0]


def test_the_same_id_on_two_sources_is_two_posts(pipeline):
    assert process(pipeline, post(1, "Acme"), post(1, "Acme", source="reddit")).counted == 2


def test_a_reused_id_with_other_text_is_pointed_out(pipeline):
    process(pipeline, post(1, "I love Acme"))
    assert process(pipeline, post(1, "Globex is awful"), post(1, "I love Acme")) == Ledger(
        duplicate=2, differing=1
    )


def test_a_new_brand_adds_its_mentions_and_doubles_none(store, scorer):
    posts = [post(1, "Acme and Globex", created_at=None), post(2, "Acme"), post(3, "Globex")]
    process(Pipeline([ACME], scorer, store), *posts)
    filed_at = stored_mentions(store)["1", "acme"][0].time

    ledger = process(Pipeline([GLOBEX, ACME], scorer, store), *posts)

    assert (ledger.counted, ledger.duplicate) == (2, 1)
    assert sum(store.totals("acme")) == sum(store.totals("globex")) == 2
    assert {mention.time for (id, _), (mention, _) in stored_mentions(store).items() if id == "1"} == {
        filed_at
    }


def test_an_edit_keeps_the_mention_of_a_brand_that_this_run_does_not_track(pipeline, store, scorer):
    process(pipeline, post(1, "Acme and Globex"))
    process(Pipeline([ACME], scorer, store), post(1, "Only Globex", revision=1))
    assert {key: post.text for key, (_, post) in stored_mentions(store).items()} == {
        ("1", "globex"): "Only Globex"
    }


def test_a_delete_wipes_the_text_and_spares_its_neighbours(pipeline, store):
    process(pipeline, post(1, "Acme secret"), post(2, "Acme stays"))
    gone, _ = stored_mentions(store)["1", "acme"]
    process(pipeline, Deletion("x", "1"))
    assert store.posts([(gone.text_block, gone.text_start, gone.text_length)]) == [None]
    assert [post.text for _, post in stored_mentions(store).values()] == ["Acme stays"]


def test_a_post_is_never_filed_after_it_was_received(pipeline, store):
    year_2099, before = 4_070_908_800_000, now_ms()
    ledger = process(
        pipeline,
        post(1, "Acme", created_at=year_2099, received_at=MARCH_2026),
        post(2, "Acme", created_at=year_2099),
        post(3, "Acme", created_at=None),
    )
    times = {id: mention.time for (id, _), (mention, _) in stored_mentions(store).items()}
    assert times["1"] == MARCH_2026
    assert before <= times["2"] == times["3"] <= now_ms()
    assert ledger == Ledger(counted=3, undated=1)


def test_a_language_with_no_model_is_a_mention_without_a_label(pipeline, store):
    process(pipeline, post(1, "Acme の配送はとても遅くて、本当にがっかりしました"))
    assert store.totals("acme") == [0, 0, 0, 1]


def test_racing_writers_count_each_post_once(pipeline, store):
    posts = [post(id, "I love Acme") for id in range(300)]
    with ThreadPoolExecutor(4) as pool:
        ledgers = pool.map(lambda size: in_batches(pipeline, posts, size), (7, 20, 33, 50))
    assert sum(ledgers, Ledger()) == Ledger(counted=300, duplicate=900)
    assert sum(store.totals("acme")) == 300


def test_a_commit_repeated_after_a_lost_reply_is_applied_once(pipeline, store, monkeypatch):
    commit = store.writer.commit
    monkeypatch.setattr(store.writer, "commit", lambda *arguments: commit(*arguments) and commit(*arguments))
    ledger = pipeline.process([post(1, "Acme")], Receipt("run", {"input": (None, 1)}))
    assert ledger == store.ledger("run") == Ledger(counted=1)
    assert sum(store.totals("acme")) == 1


def test_an_overtaken_batch_keeps_its_scores(pipeline, store):
    posts = [post(1, "Globex is awful, I love Acme"), post(2, "I love Globex"), post(3, "Acme is awful")]
    heard = []

    def overtake(verdicts, _):
        heard.append(verdicts)
        process(pipeline, posts[0])

    assert pipeline.process(posts, Receipt("run"), overtake) == Ledger(counted=2, duplicate=1)
    assert len(heard) == 1
    stored = stored_mentions(store)
    assert [stored[key][0].label for key in (("2", "globex"), ("3", "acme"))] == [
        rows.POSITIVE,
        rows.NEGATIVE,
    ]


def test_an_overtaken_batch_scores_a_post_that_it_had_passed_over(pipeline, store, scorer):
    posts = [post(1, "Acme"), post(1, "Globex is awful, I love Acme"), Rejection("bad", "f:3", b"")]
    heard = []

    def overtake(verdicts, rejections):
        heard.append(([arrival.post for arrival in verdicts.arrivals], len(rejections)))
        process(Pipeline([ACME], scorer, store), posts[1])

    pipeline.process(posts, Receipt("run"), overtake)
    assert heard == [([posts[0]], 1), ([posts[1]], 0)]
    assert store.totals("globex") == [1, 0, 0, 0]


def test_a_batch_that_does_not_follow_its_cursor_stores_nothing(pipeline, store):
    with pytest.raises(CursorMovedError):
        pipeline.process([post(1, "Acme")], Receipt("run", {"input": (5, 6)}))
    assert stored_mentions(store) == {}


def test_scores_are_announced_before_they_are_stored(pipeline, store):
    heard = []

    def announce(verdicts, rejections):
        ids = [arrival.post.id for arrival in verdicts.arrivals]
        heard.append((ids, len(rejections), sum(store.totals("acme"))))

    pipeline.process(
        [post(1, "Acme"), post(2, "none"), Rejection("bad", "f:3", b"")], Receipt("run"), announce
    )
    assert heard == [(["1"], 1, 0)]
