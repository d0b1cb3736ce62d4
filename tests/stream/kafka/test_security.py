"""Kafka with SASL over TLS, and Redis with a password over TLS."""

import json
from contextlib import closing

import pytest

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.kafka.cluster import open_cluster
from brandpulse.stream.kafka.setting import parse_setting
from brandpulse.stream.store.connection import Connection
from tests.stack.fixtures import available
from tests.stack.security import SecureRedis, make_certificate
from tests.stack.workers import Worker, environment


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with available(SecureRedis, tmp_path_factory.mktemp("redis")) as server:
        yield server


def test_posts_flow_with_passwords_and_tls_and_no_secret_is_printed(broker, redis, brandpulse):
    kafka = f"{broker.secure_url()}&prefix=secure&partitions=1"
    settings = {"kafka": kafka, "redis": redis.url, "token": "hunter2-token"}
    brandpulse.env = environment(settings)
    with Worker(brandpulse.folder, settings | {"kafka": f"{kafka}&mechanism=SCRAM-SHA-512"}) as worker:
        replay = brandpulse("replay", "-", "--brand=Acme", "--json", input='{"text": "I love Acme"}')
        doctor = brandpulse("doctor", "--brand=Acme")
        worker.terminate()
    assert json.loads(replay.stdout)["brands"]["acme"]["positive"] == 1
    assert "workers: 1" in doctor.stdout
    assert "hunter2" not in f"{replay.stderr}{doctor.stdout}{doctor.stderr}{worker.log.read_text()}"


def refusal(connect):
    with pytest.raises(BrandpulseError) as raised:
        connect()
    assert "hunter" not in str(raised.value)
    return str(raised.value)


def test_kafka_says_which_part_of_the_login_is_wrong(broker, tmp_path):
    def refused(url):
        def connect():
            with open_cluster(parse_setting(url)) as cluster:
                cluster.missing_topics()

        return refusal(connect)

    stranger, _ = make_certificate(tmp_path)
    assert "refused the user name, the password" in refused(broker.secure_url("hunter3"))
    assert "the password" in refused(f"{broker.secure_url('hunter3')}&mechanism=SCRAM-SHA-512")
    assert "SCRAM-SHA-256" in refused(f"{broker.secure_url()}&mechanism=SCRAM-SHA-256")
    assert "cafile" in refused(f"{broker.secure_url()}&cafile={stranger}")
    assert "mismatch" in refused(broker.secure_url().replace("127.0.0.1", "localhost"))
    assert "kafkas://" in refused(broker.secure_address)
    assert "password" in refused(f"kafkas://{broker.secure_address}?cafile={broker.certificate}")


def test_redis_says_which_part_of_the_login_is_wrong(redis):
    def refused(url):
        with closing(Connection(url)) as connection:
            return refusal(lambda: connection.call("PING"))

    assert "refused the user name or password" in refused(redis.url.replace("hunter2", "hunter3"))
    assert "password" in refused(f"rediss://{redis.address}?ssl_ca_certs={redis.certificate}")
    assert "CERTIFICATE_VERIFY_FAILED" in refused(redis.url.partition("?")[0])
    assert "mismatch" in refused(redis.url.replace("127.0.0.1", "localhost"))
