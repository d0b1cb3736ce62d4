"""The peer for records of many posts: Quix Streams with VADER, and one Redis round trip for each record.

Arguments: the brokers, a topic, a Redis URL, then the brands.
"""

import sys

from quixstreams import Application  # type: ignore[import-not-found]

from benchmarks.plain_script import VaderCounter

brokers, topic, redis_url, *brands = sys.argv[1:]
counter = VaderCounter(redis_url, brands)
app = Application(brokers, consumer_group=topic, auto_offset_reset="earliest", loglevel="WARNING")
records = app.dataframe(app.topic(topic, value_deserializer="bytes"))
records.update(lambda lines: counter.count(lines.splitlines()))
app.run()
