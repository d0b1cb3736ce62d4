"""Faults with nothing configured: no Kafka, and the private Redis server."""

import json
import signal
import subprocess
from contextlib import closing
from subprocess import PIPE

import pytest

from brandpulse.stream.store.private import private_redis
from brandpulse.stream.store.store import Store
from tests.faults.feed import BRAND_OPTIONS, write_recording
from tests.stack.workers import BRANDPULSE, STOP_SECONDS, eventually
from tests.support import Command, missing, require


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return write_recording(tmp_path_factory.mktemp("recording") / "posts.jsonl", 15_000)


@pytest.fixture(scope="module")
def undisturbed(recording):
    with closing(Command(recording.parent)) as brandpulse:
        brandpulse("replay", recording, *BRAND_OPTIONS)
        return report(brandpulse)


def report(brandpulse):
    return json.loads(brandpulse("report", "--json").stdout)


def test_a_replay_that_is_stopped_or_killed_can_be_run_again(brandpulse, recording, undisturbed):
    lines = recording.read_bytes().splitlines(keepends=True)
    with private_redis(brandpulse.folder / "data") as connection:
        store = Store(connection)
        for share, ending in enumerate([signal.SIGTERM, signal.SIGKILL], 1):
            before = store.totals("acme")
            # Its input stays open, so that it cannot finish first.
            replay = brandpulse.start("replay", "-", *BRAND_OPTIONS, stdin=PIPE, stderr=PIPE)
            replay.stdin.buffer.writelines(lines[: share * len(lines) // 3])
            replay.stdin.flush()
            eventually(lambda before=before: store.totals("acme") != before, "some posts to be stored")
            replay.send_signal(ending)
            assert replay.wait(STOP_SECONDS) != 0
            assert "Traceback" not in replay.stderr.read()
    brandpulse("replay", recording, *BRAND_OPTIONS)
    assert report(brandpulse) == undisturbed


def test_two_replays_at_once_count_each_post_once(brandpulse, recording, undisturbed):
    replays = [brandpulse.start("replay", recording, *BRAND_OPTIONS) for _ in range(2)]
    assert [replay.wait() for replay in replays] == [0, 0]
    assert report(brandpulse) == undisturbed


def test_a_full_disk_is_named_and_the_replay_can_be_run_again(brandpulse, recording, undisturbed):
    with_own_mounts = [require("unshare", "util-linux"), "--map-root-user", "--mount", "sh", "-c"]
    (brandpulse.folder / "small").mkdir()
    mount, place = "mount -t tmpfs -o size=2m tmpfs small", {"cwd": brandpulse.folder, "env": brandpulse.env}
    if subprocess.run([*with_own_mounts, mount], **place).returncode:
        missing("this system does not let a process mount a small disk of its own")
    script = f'{mount}; BRANDPULSE_DATA_DIR=small "$@"; status=$?; cp -a small data; exit $status'
    replay = BRANDPULSE, "replay", recording, *BRAND_OPTIONS
    failed = subprocess.run(
        [*with_own_mounts, script, "sh", *replay], **place, capture_output=True, text=True
    )
    assert failed.returncode == 1
    assert "is full. Free some space" in failed.stderr
    assert "Traceback" not in failed.stderr

    assert json.loads(brandpulse(*replay[1:], "--json").stdout)["ledger"]["duplicate"] > 1000
    assert report(brandpulse) == undisturbed
