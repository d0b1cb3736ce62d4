"""The peer for records of one post: a Faust agent with VADER, and one Redis round trip for each batch.

Arguments: the brokers, a topic, a Redis URL, then the brands.
"""

import sys

import faust

from benchmarks.plain_script import BATCH, VaderCounter

brokers, topic, redis_url, *brands = sys.argv[1:]
counter = VaderCounter(redis_url, brands)
app = faust.App(
    topic,
    broker=f"kafka://{brokers}",
    value_serializer="raw",
    topic_disable_leader=True,
    web_enabled=False,
    # With the default buffer, Faust pauses its partitions again and again.
    stream_buffer_maxsize=16 * BATCH,
    broker_max_poll_records=BATCH,
)


@app.agent(app.topic(topic))
async def count(records: faust.StreamT[bytes]) -> None:
    async for batch in records.take(BATCH, within=1):
        counter.count(batch)


faust.Worker(app, loglevel="WARNING").execute_from_commandline()
