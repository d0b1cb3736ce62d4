import json

from brandpulse.stream.doctor import check_kafka, check_redis
from brandpulse.stream.kafka.cluster import open_cluster
from brandpulse.stream.kafka.setting import parse_setting
from tests.stack.rig import Rig
from tests.stack.servers import free_ports
from tests.stack.workers import environment, eventually


def test_with_nothing_configured_all_is_well(brandpulse):
    lines = brandpulse("doctor", "--brand", "Acme").stdout.splitlines()
    assert {tuple(line.split()[:2]) for line in lines} == {
        ("ok", "settings"),
        ("ok", "model"),
        ("ok", "redis"),
    }


def test_a_wrong_setting_is_a_problem(brandpulse):
    assert "timezone" in brandpulse("doctor", env={"BRANDPULSE_TIMEZONE": "Mars"}, status=1).stdout


def test_every_service_that_is_down_is_named_and_no_password(brandpulse):
    closed = f"127.0.0.1:{free_ports(1)[0]}"
    urls = {"redis": f"redis://:hunter2@{closed}", "kafka": f"kafka://me:hunter2@{closed}", "triton": closed}
    result = brandpulse("doctor", "--json", env=environment(urls | {"host": "0.0.0.0"}), status=1)
    problems = {
        row["subject"]: row["detail"] for row in json.loads(result.stdout) if row["level"] == "problem"
    }
    assert "BRANDPULSE_TOKEN" in problems.pop("settings")
    assert problems.keys() == urls.keys()
    assert all(closed in detail for detail in problems.values())
    assert "hunter2" not in result.stdout + result.stderr


def test_it_follows_a_deployment_from_no_topics_to_a_redis_that_would_lose_data(tmp_path, kafka, store):
    def verdict(store):
        return list(check_kafka(kafka, store))[-1]

    assert "it has no topic" in verdict(store)[1]
    with open_cluster(parse_setting(kafka)) as cluster:
        assert len(cluster.missing_topics()) == 4
    with Rig(tmp_path, kafka) as rig:
        rig.publish([b'{"text": "Acme"}'])
        assert verdict(rig.store) == ("problem", "workers: 0, records waiting: 1. Start `brandpulse worker`")
        rig.start_worker("--brand=Acme")
        eventually(lambda: verdict(rig.store) == ("ok", "workers: 1, records waiting: 0"), "all to be well")
        assert "this Redis does not hold" in verdict(store)[1]

        assert [level for level, _ in check_redis(rig.store)] == ["ok"]
        for setting in {"appendonly": "no", "maxmemory-policy": "volatile-lru", "maxmemory": 1}.items():
            rig.store.connection.call("CONFIG", "SET", *setting)
        advice = [detail.rpartition(". ")[2] for level, detail in check_redis(rig.store) if level != "ok"]
        assert advice == [
            "Set appendonly yes",
            "Set maxmemory-policy noeviction",
            "Raise maxmemory, or lower text_days",
        ]
