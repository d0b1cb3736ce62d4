from contextlib import ExitStack
from itertools import count

import pytest

from tests.stack.install import MissingError
from tests.stack.security import SecureKafka
from tests.stack.servers import Triton
from tests.support import missing

_numbers = count()


def available(server, *arguments, **options):
    try:
        return server(*arguments, **options)
    except MissingError as error:
        return missing(str(error))


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    with available(SecureKafka, tmp_path_factory.mktemp("kafka")) as server:
        yield server


@pytest.fixture
def kafka(broker):
    """The `kafka` setting, with topics and a consumer group that no other test has."""
    return f"{broker.address}?prefix=test-{next(_numbers)}&partitions=2"


@pytest.fixture(scope="session")
def start_triton(tmp_path_factory):
    """Starts a server on a model repository, and gives the `triton` setting."""
    with ExitStack() as running:

        def start(repository, *options):
            server = available(Triton, tmp_path_factory.mktemp("triton"), repository, *options)
            return running.enter_context(server).address

        yield start
