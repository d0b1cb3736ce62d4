import json

import pytest

from brandpulse.stream.formats.files import read_items
from brandpulse.stream.formats.options import ReadOptions
from brandpulse.stream.formats.records import decode_record, encode_items


@pytest.fixture
def save(tmp_path):
    def save(content, name="posts.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(save):
    """The items of a file with this content. They must also survive the trip through Kafka."""

    def read(content, name="posts.csv", columns=None, **flags):
        items = list(read_items([save(content, name)], ReadOptions.from_flags(columns, **flags)))
        assert not items or decode_record(encode_items(items), "topic:0:0") == items
        return items

    return read


@pytest.fixture
def adapt(read):
    """The items of a document, which must be the same from a line, an indented file and a record."""

    def adapt(document):
        items = decode_record(json.dumps(document).encode(), "topic:0:0")
        assert read(json.dumps(document), "line.jsonl") == items
        assert read(json.dumps(document, indent=2, ensure_ascii=False), "indented.json") == items
        return items

    return adapt
