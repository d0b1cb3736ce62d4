import asyncio

import pytest
from aiokafka import TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, RecordsToDelete

from brandpulse.stream.kafka.cluster import Record
from brandpulse.stream.kafka.marks import Mark, cursor_moves
from brandpulse.stream.kafka.metrics import Metrics
from brandpulse.stream.kafka.reader import Reader
from brandpulse.stream.patience import Patience


async def read_to_the_end(setting, cursors):
    """As a worker that has just started, and that stores whatever it is given."""
    reader, records = Reader(setting, Metrics()), []
    reader.consumer.subscribe(setting.inputs)
    async with reader.consumer:
        while not records or records[-1].value != b"last":
            for stretch in await reader.read(cursors):
                records += stretch.records
                moves = cursor_moves(stretch.partition, stretch.follows, Mark.after(records[-1]))
                assert all(cursors.get(name) == before for name, (before, _) in moves.items())
                cursors |= {name: after for name, (_, after) in moves.items()}
    return [record.value for record in records]


async def remove_records(setting, before):
    admin = AIOKafkaAdminClient(**setting.client_options)
    await admin.start()
    await admin.delete_records({TopicPartition(setting.inputs[0], 0): RecordsToDelete(before)})
    await admin.close()


@pytest.mark.parametrize(
    ("removed", "expected", "errors"),
    [
        (1, [b"2", b"3", b"last"], []),
        (2, [b"2", b"3", b"last"], []),
        (4, [b"last"], ["Kafka removed 2 offsets before they were read"]),
    ],
)
def test_retention_is_reported_only_when_it_takes_unread_records(rig, caplog, removed, expected, errors):
    def publish(*values):
        rig.cluster.publish([Record(rig.topic, value, 0) for value in values], Patience())

    setting, cursors = rig.cluster.setting, {}
    publish(b"0", b"last")
    asyncio.run(read_to_the_end(setting, cursors))
    publish(b"2", b"3", b"last")
    asyncio.run(remove_records(setting, removed))
    assert asyncio.run(read_to_the_end(setting, cursors)) == expected
    assert [entry.message for entry in caplog.records if entry.levelname == "ERROR"] == errors
