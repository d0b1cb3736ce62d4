"""`brandpulse worker`, on Apache Kafka."""

import asyncio
import json
import random
import signal
from pathlib import Path

import psutil
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient

from brandpulse.inference.triton.repository import write_repository
from brandpulse.stream.kafka.cluster import Record
from brandpulse.stream.patience import Patience
from tests.faults.feed import BRAND_OPTIONS, write_recording
from tests.stack.fixtures import available
from tests.stack.servers import Triton
from tests.stack.workers import environment, eventually


def row(id, text="I love Acme", **fields):
    return json.dumps({"id": str(id), "text": text, "created_at": "2026-03-02T10:00:00Z", **fields}).encode()


def lines_in(rig, kind, count):
    async def read():
        setting, lines = rig.cluster.setting, []
        options = {"auto_offset_reset": "earliest", **setting.client_options}
        async with AIOKafkaConsumer(setting.topic(kind), **options) as consumer:
            while len(lines) < count:
                lines += map(json.loads, (await consumer.getone()).value.splitlines())
        return lines

    return asyncio.run(read())


def test_kafka_two_workers_triton_and_redis_give_the_report_of_a_direct_replay(rig, brandpulse):
    recording = write_recording(rig.folder / "posts.jsonl", 4000)
    replay = "replay", recording, *BRAND_OPTIONS, "--json", "--wait"
    direct, report = (json.loads(brandpulse(*command).stdout) for command in (replay, ("report", "--json")))
    assert all(direct["ledger"].values())

    write_repository("fast", rig.folder / "models")
    triton = rig.enter_context(available(Triton, rig.folder / "triton", rig.folder / "models"))
    workers = [rig.start_worker(triton=triton.address) for _ in range(2)]
    eventually(lambda: [worker.partitions() for worker in workers] == [2, 2], "an even share each")
    brandpulse.env = environment(rig.settings)
    assert json.loads(brandpulse(*replay).stdout) == direct
    assert json.loads(brandpulse("report", "--json").stdout) == report
    assert all(sum(worker.samples("brandpulse_items_total")) > 1000 for worker in workers)

    again = json.loads(brandpulse(*replay).stdout)
    assert (again["ledger"]["counted"], again["brands"]) == (0, direct["brands"])

    # A call to a frozen Triton takes 30 seconds to fail.
    triton.signal(signal.SIGSTOP)
    brandpulse("replay", "-", "--brand=Acme", "--no-wait", input=row("late").decode())
    for worker in workers:
        worker.terminate()
    assert rig.cluster.group_state().lag == 1


def test_outside_records_of_every_kind_are_counted_or_rejected_and_announced(rig):
    async def produce():
        options = rig.cluster.setting.client_options
        for codec in ("gzip", "snappy", "lz4", "zstd"):
            async with AIOKafkaProducer(compression_type=codec, **options) as producer:
                await producer.send_and_wait(rig.topic, row(codec, "I love Acme " * 20), partition=0)
        async with AIOKafkaProducer(transactional_id=rig.topic, **options) as producer:
            for id, end in (("undone", producer.abort_transaction), ("done", producer.commit_transaction)):
                await producer.begin_transaction()
                await producer.send_and_wait(rig.topic, row(id), partition=0)
                await end()

    rig.publish([None, b"\n".join([row(1, "Acme is awful"), b"{oops", row(2, "lunch")])])
    rig.cluster.publish([Record(rig.topic, row(3), 1, [("brandpulse-brands", b"?")])], Patience())
    asyncio.run(produce())
    worker = rig.start_worker("--brand=Acme")

    assert str(rig.wait_for(10)) == "10 read = 6 counted + 0 duplicate + 1 unmatched + 0 notices + 3 rejected"
    labels = {line["post"]["id"]: line["brands"]["acme"]["label"] for line in lines_in(rig, "scored", 6)}
    assert labels == {"1": "negative"} | dict.fromkeys(["gzip", "snappy", "lz4", "zstd", "done"], "positive")
    positions = {f"{rig.topic}:0:0", f"{rig.topic}:1:0", f"{rig.topic}:1:1"}
    assert {line["rejection"]["position"] for line in lines_in(rig, "rejected", 3)} == positions
    assert {rejection.position for rejection in rig.store.rejections} == positions
    eventually(lambda: rig.cluster.group_state().lag == 0, "Kafka's own tools to show no lag")
    assert sum(worker.samples("brandpulse_items_total")) == 10
    assert len(worker.samples("brandpulse_source_age_seconds")) == 1
    worker.terminate()
    logged = list(map(json.loads, worker.log.read_text().splitlines()))
    assert any(entry.get("position") in positions and entry["level"] == "warning" for entry in logged)


def test_a_worker_refills_an_emptied_redis_and_reads_a_topic_that_is_made_anew(rig):
    async def delete_topic():
        admin = AIOKafkaAdminClient(**rig.cluster.setting.client_options)
        await admin.start()
        await admin.delete_topics([rig.topic])
        await admin.close()

    rig.publish(list(map(row, range(20))))
    worker = rig.start_worker("--brand=Acme")
    rig.wait_for(20)
    eventually(lambda: rig.cluster.group_state().lag == 0, "the group's offsets to be at the end")
    rig.store.connection.call("FLUSHALL")
    assert rig.wait_for(20).counted == 20
    assert worker.samples("brandpulse_rewinds_total") == [2]
    assert [brand.id for brand in rig.store.brands()] == ["acme"]
    worker.terminate()

    # One partition of the new topic is shorter than its old self, and one is longer.
    asyncio.run(delete_topic())
    eventually(rig.cluster.missing_topics, "the topic to go")
    rig.cluster.create_topics()
    rig.cluster.publish([Record(rig.topic, row(n), int(n > 22)) for n in range(20, 50)], Patience())
    rig.start_worker("--brand=Acme")
    assert rig.wait_for(50).counted == sum(rig.store.totals("acme")) == 50


def test_a_backlog_waits_in_kafka_and_not_in_the_workers_memory(rig):
    def records(numbers):
        return [row(number, attachment=chance.randbytes(100_000).hex()) for number in numbers]

    chance = random.Random(0)
    worker = rig.start_worker("--brand=Acme")
    rig.publish(records(range(50)))
    rig.wait_for(50)
    settled = psutil.Process(worker.popen.pid).memory_info().rss

    rig.store.connection.call("CONFIG", "SET", "maxmemory", 1)
    for start in range(50, 550, 100):
        rig.publish(records(range(start, start + 100)))
    eventually(lambda: sum(worker.samples("brandpulse_lag_records")) == 500, "the lag to show")
    rig.store.connection.call("CONFIG", "SET", "maxmemory", 0)

    assert rig.wait_for(550).counted == 550
    peak_kilobytes = Path(f"/proc/{worker.popen.pid}/status").read_text().split("VmHWM:")[1].split()[0]
    assert 1024 * int(peak_kilobytes) - settled < 40e6, "the backlog was 100 MB"


def test_a_record_stays_in_kafka_until_a_worker_has_brands_for_it(rig, brandpulse):
    rig.publish([row(1)])
    brandpulse.env = environment(rig.settings)
    assert "give the worker --brand" in brandpulse("worker", "--port", 0, status=1).stderr
    rig.start_worker("--brand=Acme")
    assert rig.wait_for(1).counted == 1


def test_a_worker_needs_kafka(brandpulse):
    assert "set BRANDPULSE_KAFKA" in brandpulse("worker", status=1).stderr
