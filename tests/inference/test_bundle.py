import json

import pytest

from brandpulse.inference.bundle import Bundle
from brandpulse.inference.errors import BrandpulseError
from brandpulse.inference.local import LocalClassifier
from tests.inference.tiny import graph, write_bundle


def edit_manifest(folder, **fields):
    file = folder / "bundle.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | fields))


def test_a_written_bundle_describes_itself(tmp_path):
    write_bundle(tmp_path, "pt-BR", ("negative", "positive"))
    assert json.loads((tmp_path / "bundle.json").read_text()) == {
        "format_version": 1,
        "architecture": "tiny",
        "language": "pt",
        "labels": ["negative", "positive"],
        "preparation": "letters",
    }


def test_a_newer_format_is_refused_whatever_its_shape(tmp_path):
    (tmp_path / "bundle.json").write_text('{"format_version": 2, "heads": []}')
    with pytest.raises(BrandpulseError, match=r"format 2.*Upgrade"):
        Bundle(tmp_path)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"labels": ["negative"]}, "two or three"),
        ({"labels": ["negative", "negative", "positive"]}, "two or three"),
        ({"labels": ["negative", "angry"]}, "angry"),
        ({"labels": ["negative", "positive"]}, "graph has 3 labels and its manifest has 2"),
        ({"preparation": "os:system"}, "not one of"),
        ({"language": "../en"}, "not a code"),
    ],
)
def test_a_wrong_manifest_is_named(tmp_path, fields, cause):
    write_bundle(tmp_path)
    edit_manifest(tmp_path, **fields)
    with pytest.raises(BrandpulseError, match=cause):
        LocalClassifier(Bundle(tmp_path))


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("bundle.json", b"{", "bundle.json cannot be read"),
        ("model.onnx", None, "model.onnx is missing"),
        ("model.onnx", graph()[:200], "model.onnx cannot be loaded"),
        ("model.onnx", graph(channels=2), "2 channels and its text preparation has 1"),
        ("letters.txt", None, "text preparation cannot be read"),
    ],
    ids=["cut manifest", "no graph", "cut graph", "another graph", "no preparation"],
)
def test_a_damaged_file_is_named(tmp_path, file, content, cause):
    write_bundle(tmp_path)
    (tmp_path / file).unlink()
    if content:
        (tmp_path / file).write_bytes(content)
    with pytest.raises(BrandpulseError, match=cause):
        LocalClassifier(Bundle(tmp_path))


def test_the_fingerprint_follows_what_decides_a_score(tmp_path):
    first = write_bundle(tmp_path).fingerprint
    (tmp_path / "card.md").write_text("# Reworded")
    (tmp_path / ".DS_Store").write_text("a file manager's notes")
    assert Bundle(tmp_path).fingerprint == first
    (tmp_path / "letters.txt").write_text("other settings")
    assert Bundle(tmp_path).fingerprint != first
    assert write_bundle(tmp_path, seed=1).fingerprint != first
