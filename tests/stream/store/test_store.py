import time

import numpy as np
import pytest

from brandpulse.stream.errors import BrandpulseError, StoppedError
from brandpulse.stream.pipeline import Pipeline
from brandpulse.stream.post import Deletion, Rejection
from brandpulse.stream.store import keys, rows
from brandpulse.stream.store.connection import Connection
from brandpulse.stream.store.store import Store
from tests.support import ACME, post, process, stored_mentions


def test_text_expires_from_when_it_was_stored_and_counts_stay(empty_store, scorer):
    store = empty_store(text_days=0.5 / 86_400)
    pipeline = Pipeline([ACME], scorer, store)
    from_2015 = post(1, "Acme", created_at=1_424_000_000_000)
    process(pipeline, from_2015, Rejection("bad", "file:2", b"{"))
    [(mention, _)] = stored_mentions(store).values()

    while store.posts([(mention.text_block, mention.text_start, mention.text_length)]) != [None]:
        time.sleep(0.05)

    assert list(store.rejections) == []
    assert process(pipeline, from_2015).duplicate == sum(store.totals("acme")) == 1
    process(pipeline, Deletion("x", "1"))
    assert sum(store.totals("acme")) == store.connection.call("EXISTS", keys.text(mention.text_block)) == 0


def test_a_rejection_is_kept_once_with_its_bytes(pipeline, store):
    rejection = Rejection("not UTF-8", "file:3", b"\xff\x00")
    process(pipeline, rejection, rejection)
    assert (len(store.rejections), list(store.rejections)) == (1, [rejection])
    store.rejections.remove([rejection])
    assert list(store.rejections) == []


def test_a_mirror_follows_appends_and_deletes_across_pages(pipeline, store):
    mirror = store.mirror()
    process(pipeline, post("first", "Acme"))
    # Each post has two rows, so one of them lies across the end of a page.
    process(pipeline, *(post(id, "Acme or Globex #Choice") for id in range(5000)))
    assert np.array_equal(mirror.refresh(), np.arange(10_001))
    assert set(mirror.tags["tag"]) == {rows.tag_key("#choice")}

    process(pipeline, Deletion("x", "2047"))
    assert mirror.refresh().tolist() == [4095, 4096]
    assert np.count_nonzero(mirror.mentions["flags"]) == 9999
    assert len(mirror.refresh()) == 0


def test_a_mirror_forgets_what_redis_lost(pipeline, store):
    process(pipeline, post(1, "Acme"), post(2, "Acme"))
    mirror = store.mirror()
    store.connection.call("FLUSHALL")
    process(pipeline, post(3, "Acme"))
    mirror.refresh()
    assert mirror.mentions["post"].tolist() == [rows.post_key("x", "3")]


def test_a_full_redis_takes_none_of_a_batch(pipeline, store, caplog):
    pipeline.patience.stop.set()
    store.connection.call("CONFIG", "SET", "maxmemory", 1)
    try:
        with pytest.raises(StoppedError):
            process(pipeline, post(1, "Acme"))
    finally:
        store.connection.call("CONFIG", "SET", "maxmemory", 0)
    assert "not taking writes" in caplog.text
    assert stored_mentions(store) == {}
    assert process(pipeline, post(1, "Acme")).counted == 1


def test_a_newer_format_is_refused_untouched(store):
    store.connection.call("HSET", keys.META, "format", 2)
    with pytest.raises(BrandpulseError, match="has format 2"):
        Store(store.connection)
    assert store.connection.call("KEYS", "*") == [keys.META.encode()]
    assert store.connection.hash(keys.META) == {b"format": b"2"}


def test_a_lease_has_one_holder(store):
    assert store.lease("alerts", 60)
    assert not Store(store.connection).lease("alerts", 60)
    assert store.lease("alerts", 60)


@pytest.mark.parametrize(
    "url", ["http://:hunter2@127.0.0.1", "redis://:hunter2@127.0.0.1:x", "redis://:hunter2/@h"]
)
def test_a_wrong_url_is_refused_without_its_password(url):
    with pytest.raises(BrandpulseError, match="not a Redis URL") as caught:
        Connection(url)
    assert "hunter2" not in str(caught.value)
