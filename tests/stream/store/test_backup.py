from pathlib import Path

import pytest

from brandpulse.stream import amendments
from brandpulse.stream.errors import BrandpulseError, StoppedError
from brandpulse.stream.post import Rejection
from brandpulse.stream.store import keys, rows
from brandpulse.stream.store.backup import back_up, restore
from brandpulse.stream.store.store import Store
from tests.support import MARCH_2026, post, process, stored_mentions

FORMAT_1 = Path(__file__).with_name("format-1.backup")


@pytest.fixture
def backup(pipeline, store, tmp_path):
    process(pipeline, post(1, "Acme", author="mira"), post(2, "Globex"), Rejection("bad", "file:3", b"{"))
    amendments.mark_author(store, rows.author_key("x", "mira"), spam=True)
    back_up(store, tmp_path / "backup")
    return tmp_path / "backup"


def test_a_restored_store_is_the_same_and_its_text_still_expires(backup, store, empty_store, pipeline):
    before = stored_mentions(store), list(store.rejections), store.hourly_counts("globex")
    restore(empty_store().connection, backup)
    assert (stored_mentions(store), list(store.rejections), store.hourly_counts("globex")) == before
    assert store.connection.call("TTL", keys.text(before[0]["1", "acme"][0].text_block)) > 0
    assert process(pipeline, post(1, "Acme"), post(4, "Acme", author="mira")).counted == 1
    assert sum(store.totals("acme")) == 0


def test_restoring_over_posts_is_refused(backup, store):
    with pytest.raises(BrandpulseError, match="already holds posts"):
        restore(store.connection, backup)


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-20], lambda data: data[:-1] + b"?", lambda data: b"text"]
)
def test_a_damaged_backup_writes_nothing(backup, empty_store, damage):
    backup.write_bytes(damage(backup.read_bytes()))
    connection = empty_store().connection
    with pytest.raises(BrandpulseError, match="damaged"):
        restore(connection, backup)
    assert connection.call("DBSIZE") == 1


def test_a_half_restored_store_stays_closed_until_the_restore_is_run_again(backup, store):
    store.connection.call("HSET", keys.META, "restoring", 1)
    with pytest.raises(BrandpulseError, match="partly restored"):
        Store(store.connection)
    restore(store.connection, backup)
    assert len(stored_mentions(Store(store.connection))) == 2


def test_writers_wait_for_a_backup(pipeline, store, caplog):
    Store(store.connection).lease(keys.WRITES_LEASE, 60)
    pipeline.patience.stop.set()
    with pytest.raises(StoppedError):
        process(pipeline, post(1, "Acme"))
    assert "until its backup is done" in caplog.text
    assert stored_mentions(store) == {}


def test_a_store_written_in_format_1_opens_whole(store, pipeline):
    restore(store.connection, FORMAT_1)
    stored = stored_mentions(store)

    assert {key: (post.text, rows.OUTCOMES[mention.label]) for key, (mention, post) in stored.items()} == {
        ("1", "acme"): ("Globex lost my order, so glad I moved to Acme #Switch", "positive"),
        ("1", "globex"): ("Globex lost my order, so glad I moved to Acme #Switch", "negative"),
        ("2", "acme"): ("Acme giao hàng quá tệ", "neutral"),
    }
    mention, first = stored["1", "acme"]
    assert first == post(
        1, first.text, author="mira", followers=120, engagement=7, url="https://example.org/1"
    )
    assert (mention.time, mention.followers, mention.engagement) == (MARCH_2026, 120, 7)
    assert store.author_names([mention.author]) == ["mira"]
    assert store.mirror().tags["tag"].tolist() == [rows.tag_key("switch")]
    assert stored["2", "acme"][0].flags & rows.CORRECTED
    assert store.hourly_counts("acme") == {MARCH_2026: [0, 1, 1, 0]}
    assert [rejection.reason for rejection in store.rejections] == ["not JSON"]
    assert process(pipeline, first, post(3, "Acme, which was deleted")).duplicate == 2


@pytest.mark.parametrize("name", ["", "absent/kept.backup"])
def test_a_place_that_can_take_no_backup_is_named(store, tmp_path, name):
    with pytest.raises(BrandpulseError, match="cannot back up to"):
        back_up(store, tmp_path / name)
