"""What workers write to the `scored` and `rejected` topics."""

import logging
from collections.abc import Sequence

import msgspec

from brandpulse.inference.sentiment import LABELS
from brandpulse.stream.formats.records import encode_items
from brandpulse.stream.kafka.cluster import Record
from brandpulse.stream.kafka.envelope import LINE_BYTES, record_values
from brandpulse.stream.kafka.setting import KafkaSetting
from brandpulse.stream.post import Post, Rejection
from brandpulse.stream.versions import Arrival

log = logging.getLogger(__name__)

_ENCODER = msgspec.json.Encoder()


class _Scores(msgspec.Struct, gc=False):
    negative: float
    neutral: float
    positive: float


class _Judgement(msgspec.Struct, gc=False):
    language: str
    label: str | None
    scores: _Scores | None


class _Scored(msgspec.Struct, gc=False):
    post: Post | None
    brands: dict[str, _Judgement]


def output_records(
    setting: KafkaSetting, scored: Sequence[Arrival], rejections: Sequence[Rejection]
) -> list[Record]:
    outputs = {
        setting.topic("scored"): _ENCODER.encode_lines(list(map(_scored, scored))),
        setting.topic("rejected"): encode_items(rejections),
    }
    records = []
    for topic, lines in outputs.items():
        for value in record_values(lines):
            if len(value) <= LINE_BYTES:
                records.append(Record(topic, value))
            else:
                log.warning("A line of %d bytes is stored in Redis, but too long for %s", len(value), topic)
    return records


def _scored(arrival: Arrival) -> _Scored:
    brands = {}
    for verdict in arrival.verdicts:
        if verdict.label < len(LABELS):
            scores = _Scores(*verdict.probabilities)
            brands[verdict.brand] = _Judgement(verdict.language, LABELS[verdict.label], scores)
        else:
            brands[verdict.brand] = _Judgement(verdict.language, None, None)
    return _Scored(arrival.post, brands)
