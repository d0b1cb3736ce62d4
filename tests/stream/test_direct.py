import multiprocessing
import os
import random
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from brandpulse.stream import direct
from brandpulse.stream.direct import direct_destination
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.pipeline import Pipeline
from brandpulse.stream.post import Deletion, Rejection
from tests.support import ACME, GLOBEX, open_pipeline, post, process, stored_mentions

TEXTS = ("I love Acme", "Acme is awful", "Globex is awful, I love Acme", "no brand")


@pytest.fixture(autouse=True)
def share_at_once(monkeypatch):
    monkeypatch.setattr(direct, "BUSY_SECONDS_BEFORE_SHARING", -1)


def spare_core(store, model="fast"):
    return partial(open_pipeline, f"unix://{store.connection.address}", model)


def send_until_every_lane_has_written(destination, store, lanes):
    while len(store.cursors()) < lanes:
        destination.send([])
        time.sleep(0.05)


def test_several_processes_give_the_result_of_one(empty_store, scorer):
    chance = random.Random(0)
    items = [Rejection("not JSON", "file:1", b"{"), *(Deletion("x", str(id)) for id in range(0, 300, 9))]
    for _ in range(900):
        id, revision = chance.randrange(300), chance.randrange(3)
        items.append(post(id, TEXTS[(id + revision) % len(TEXTS)], revision=revision))
    chance.shuffle(items)

    def stored(store):
        return {key: (mention.label, post) for key, (mention, post) in stored_mentions(store).items()}

    store = empty_store()
    expected = process(Pipeline([ACME, GLOBEX], scorer, store), *items), stored(store)
    store = empty_store()
    with direct_destination(Pipeline([ACME, GLOBEX], scorer, store), [spare_core(store)] * 2) as destination:
        send_until_every_lane_has_written(destination, store, 3)
        for start in range(0, len(items), 50):
            destination.send(items[start : start + 50])
        destination.flush()
    assert (destination.ledger(), stored(store)) == expected
    assert store.cursors() == {}
    assert multiprocessing.active_children() == []


def test_an_error_in_another_process_is_raised_here(pipeline, store):
    with (
        direct_destination(pipeline, [spare_core(store, "no-such-model")]) as destination,
        pytest.raises(BrandpulseError, match="no-such-model"),
    ):
        send_until_every_lane_has_written(destination, store, 2)


def test_a_killed_process_is_noticed(pipeline, store):
    with direct_destination(pipeline, [spare_core(store)]) as destination:
        send_until_every_lane_has_written(destination, store, 2)
        [child] = multiprocessing.active_children()
        child.kill()
        with pytest.raises(BrandpulseError, match="has died"):
            send_until_every_lane_has_written(destination, store, 3)


def test_ctrl_c_is_left_to_this_process_from_the_very_start(pipeline, store):
    with direct_destination(pipeline, [spare_core(store)]) as destination:
        destination.send([])
        destination.send([])
        [child] = multiprocessing.active_children()
        os.kill(child.pid, signal.SIGINT)
        send_until_every_lane_has_written(destination, store, 2)
        assert child.is_alive()


def test_a_process_that_is_held_up_ends_when_its_parent_is_killed():
    script = """
import functools, os, time
from brandpulse.stream.lanes import ProcessLane
lane = ProcessLane(functools.partial(time.sleep, 90), "run")
os.kill(os.getpid(), 9)
"""
    # The output ends only when every process that inherited it has.
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (-9, b"")
