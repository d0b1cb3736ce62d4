"""A crash can cut the append-only file in the middle of a batch."""

import os
from contextlib import closing

import pytest

from brandpulse.stream.patience import Patience
from brandpulse.stream.pipeline import Pipeline
from brandpulse.stream.store.connection import Connection
from brandpulse.stream.store.persistence import server_info
from brandpulse.stream.store.private import private_redis
from brandpulse.stream.store.store import Store
from tests.stack.servers import Redis
from tests.stack.workers import eventually
from tests.support import ACME, post, process


def add(connection, scorer, *numbers):
    """Each in a batch of its own. Gives the mentions that are then stored."""
    store = Patience()(Store, connection)
    for number in numbers:
        process(Pipeline([ACME], scorer, store), post(number, "Acme"))
    return sum(store.totals("acme"))


def tear(folder):
    [log] = folder.rglob("*.incr.aof")
    os.truncate(log, log.stat().st_size - 5)


def test_half_a_batch_does_not_come_back_at_the_second_restart(tmp_path, scorer):
    with Redis(tmp_path) as redis, closing(Connection(redis.url)) as connection:

        def kill():
            eventually(lambda: server_info(connection)["aof_rewrite_in_progress"] == "0", "the rewrite")
            redis.kill()

        add(connection, scorer, 1, 2)
        kill()
        tear(tmp_path)
        redis.start()
        assert add(connection, scorer) == 1
        assert add(connection, scorer, 2) == 2
        kill()
        redis.start()
        assert add(connection, scorer) == 2


@pytest.mark.parametrize("path", [os.environ["PATH"], ""], ids=["the system's server", "the bundled server"])
def test_nor_does_it_in_the_private_server(tmp_path, scorer, monkeypatch, path):
    monkeypatch.setenv("PATH", path)
    with private_redis(tmp_path) as connection:
        add(connection, scorer, 1, 2)
    tear(tmp_path)
    with private_redis(tmp_path) as connection:
        assert add(connection, scorer) == 1
        assert add(connection, scorer, 2) == 2
    with private_redis(tmp_path) as connection:
        assert add(connection, scorer) == 2
