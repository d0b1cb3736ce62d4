"""What workers write to the `scored` and `rejected` topics."""

import logging
from collections.abc import Sequence

import msgspec
import numpy as np

from brandpulse.inference.sentiment import LABELS, UNSCORED
from brandpulse.stream.formats.records import encode_items
from brandpulse.stream.kafka.cluster import Record
from brandpulse.stream.kafka.envelope import LINE_BYTES, record_values
from brandpulse.stream.kafka.setting import KafkaSetting
from brandpulse.stream.post import Post, Rejection
from brandpulse.stream.verdicts import Verdicts

log = logging.getLogger(__name__)

# Larger than an input record, because the producer spends a quarter of a millisecond on each.
_RECORD_BYTES = 512 * 2**10
_ENCODER = msgspec.json.Encoder()
_LABELS = np.array([*LABELS, None])


class _Scores(msgspec.Struct, gc=False):
    negative: float
    neutral: float
    positive: float


class _Judgement(msgspec.Struct, gc=False):
    language: str
    label: str | None
    scores: _Scores | None


class _Scored(msgspec.Struct, gc=False):
    post: Post
    brands: dict[str, _Judgement]


def output_records(
    setting: KafkaSetting, verdicts: Verdicts, rejections: Sequence[Rejection]
) -> list[Record]:
    outputs = {
        setting.topic("scored"): _ENCODER.encode_lines(_scored(verdicts)),
        setting.topic("rejected"): encode_items(rejections),
    }
    records = []
    for topic, lines in outputs.items():
        for value in record_values(lines, _RECORD_BYTES):
            if len(value) <= LINE_BYTES:
                records.append(Record(topic, value))
            else:
                log.warning("A line of %d bytes is stored in Redis, but too long for %s", len(value), topic)
    return records


def _scored(verdicts: Verdicts) -> list[_Scored]:
    scores = verdicts.scores
    codes = scores.label_codes()
    shares: list[_Scores | None] = list(map(_Scores, *scores.rounded().T.tolist()))
    for row in np.flatnonzero(codes == UNSCORED):
        shares[row] = None
    judgements = map(_Judgement, scores.languages, _LABELS.take(codes).tolist(), shares)
    return [
        _Scored(arrival.post, dict(zip(arrival.found, judgements, strict=False)))
        for arrival in verdicts.arrivals
        if arrival.found
    ]
