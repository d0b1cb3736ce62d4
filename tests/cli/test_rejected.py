import json

import pytest

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.resending import read_entries
from tests.stack.rig import Rig
from tests.stack.workers import environment

CUT = b'{"id": "1", "text": "I love Acme'
LINES = [b'{"id": "0", "text": "Acme"}', CUT, b'{"id": "2", "text": "Acme caf\xe9 \x1b[2J"}']


def mend(brandpulse):
    """As an editor on Windows would save it."""
    listed = [json.loads(line) for line in brandpulse("rejected", "list", "--json").stdout.splitlines()]
    mended = [
        entry | {"raw": entry["raw"] + '"}'} if entry["raw"] == CUT.decode() else entry for entry in listed
    ]
    file = brandpulse.folder / "mended.jsonl"
    file.write_text("\n".join(map(json.dumps, mended)), "utf-8-sig", newline="\r\n")
    return file


def test_a_mended_record_counts_once_and_the_others_stay_listed(brandpulse):
    (brandpulse.folder / "posts.jsonl").write_bytes(b"\n".join(LINES))
    brandpulse("replay", "posts.jsonl", "--brand", "Acme")
    shown = brandpulse("rejected", "list").stdout
    assert "posts.jsonl:2: not valid JSON: the record is cut short" in shown
    assert "\\x1b[2J" in shown

    mended = mend(brandpulse)
    first, second = (brandpulse("rejected", "resend", mended) for _ in range(2))
    assert first.stdout.startswith("2 read = 1 counted")
    assert "posts.jsonl:3 still cannot be read" in first.stderr
    assert second.stdout.startswith("1 read = 0 counted")
    assert "no longer listed: 1" in second.stderr
    assert json.loads(brandpulse("report", "--json").stdout)["brands"]["acme"]["mentions"] == 2
    assert brandpulse("rejected", "clear").stderr == "1 removed\n"


def test_with_kafka_it_goes_to_the_workers(brandpulse, kafka):
    with Rig(brandpulse.folder, kafka) as rig:
        rig.publish([CUT])
        rig.start_worker("--brand=Acme")
        rig.wait_for(1)
        brandpulse.env = environment(rig.settings)
        assert brandpulse("rejected", "resend", mend(brandpulse)).stdout.startswith("1 read = 1 counted")
        assert (sum(rig.store.totals("acme")), len(rig.store.rejections)) == (1, 0)


def test_a_file_that_is_no_listing_is_refused(tmp_path):
    (tmp_path / "posts.jsonl").write_bytes(b"\n" + LINES[0])
    with pytest.raises(BrandpulseError, match=r"line 2 of .* is not a line of `brandpulse rejected list"):
        read_entries(tmp_path / "posts.jsonl")
