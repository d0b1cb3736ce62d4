from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from brandpulse.inference.scorer import load_scorer
from brandpulse.stream.pipeline import Pipeline
from brandpulse.stream.store.private import private_redis
from brandpulse.stream.store.store import Store
from tests.stack.fixtures import broker, kafka, start_triton  # noqa: F401
from tests.support import ACME, GLOBEX, Command

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def redis_connection(tmp_path_factory):
    with private_redis(tmp_path_factory.mktemp("store")) as connection:
        connection.call("CONFIG", "SET", "appendfsync", "no")
        yield connection


@pytest.fixture
def empty_store(redis_connection):
    """A function, for property tests, which need a fresh store for each example."""

    def emptied(**options):
        redis_connection.call("FLUSHALL")
        return Store(redis_connection, **options)

    return emptied


@pytest.fixture
def store(empty_store):
    return empty_store()


@pytest.fixture(scope="session")
def scorer():
    return load_scorer("fast")


@pytest.fixture
def brandpulse(tmp_path):
    with closing(Command(tmp_path)) as command:
        yield command


@pytest.fixture
def pipeline(store, scorer):
    """Tracks Acme and Globex."""
    return Pipeline([ACME, GLOBEX], scorer, store)
