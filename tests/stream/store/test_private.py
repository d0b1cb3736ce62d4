import os
import shutil
import signal
import stat
import subprocess
import sys
import time

import pytest

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.patience import Patience
from brandpulse.stream.pipeline import Pipeline
from brandpulse.stream.post import Deletion
from brandpulse.stream.store.keeper import SERVER, SOCKET, is_held
from brandpulse.stream.store.persistence import server_info
from brandpulse.stream.store.private import private_redis
from brandpulse.stream.store.store import Store
from tests.support import ACME, post, process

USE_AND_WAIT = """
import pathlib, sys
from brandpulse.stream.store.private import private_redis
with private_redis(pathlib.Path(sys.argv[1])):
    print(flush=True)
    input()
"""


def is_running(data_dir):
    return is_held(data_dir / "redis" / SERVER)


def test_it_is_shared_stops_with_its_last_user_and_keeps_its_data(tmp_path):
    deep = tmp_path / ("a long folder name " * 8)
    with private_redis(deep) as first:
        with private_redis(deep) as second:
            second.call("SET", "kept", 1)
        assert first.call("GET", "kept") == b"1"
    assert not is_running(deep)
    with private_redis(deep) as later:
        assert later.call("GET", "kept") == b"1"


def test_it_stops_after_its_last_user_is_killed(tmp_path):
    with subprocess.Popen([sys.executable, "-c", USE_AND_WAIT, tmp_path], stdin=-1, stdout=-1) as user:
        user.stdout.readline()
        assert is_running(tmp_path)
        user.kill()
    while is_running(tmp_path):
        time.sleep(0.05)


def test_a_killed_server_comes_back_with_every_confirmed_write(tmp_path):
    with private_redis(tmp_path) as connection:
        connection.call("SET", "kept", 1)
        os.kill(int(server_info(connection)["process_id"]), signal.SIGKILL)
        assert Patience()(connection.call, "GET", "kept") == b"1"


def test_only_its_owner_can_reach_it(tmp_path):
    with private_redis(tmp_path) as connection:
        socket = (tmp_path / "redis" / SOCKET).resolve()
        assert server_info(connection)["tcp_port"] == "0"
        for path in (socket, socket.parent, tmp_path / "redis"):
            assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_deleted_text_leaves_the_disk(tmp_path, scorer):
    with private_redis(tmp_path) as connection:
        pipeline = Pipeline([ACME], scorer, Store(connection))
        process(pipeline, post(1, "Acme, regretted words"), post(2, "Acme, lasting words"))
        process(pipeline, Deletion("x", "1"))
    on_disk = b"".join(file.read_bytes() for file in tmp_path.rglob("*.aof"))
    assert b"lasting words" in on_disk
    assert b"regretted words" not in on_disk


def test_the_bundled_server_and_the_systems_read_each_others_data(tmp_path, monkeypatch):
    for count, path in enumerate([os.environ["PATH"], "", os.environ["PATH"]], 1):
        monkeypatch.setenv("PATH", path)
        with private_redis(tmp_path) as connection:
            assert connection.call("INCR", "runs") == count


def test_a_damaged_log_is_named(tmp_path):
    with private_redis(tmp_path) as connection:
        connection.call("SET", "kept", 1)
    for file in tmp_path.rglob("*.incr.aof"):
        file.write_bytes(b"damaged" * 10)
    with pytest.raises(BrandpulseError, match="append only file"), private_redis(tmp_path):
        pass


def test_a_file_in_place_of_the_data_folder_is_named(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(BrandpulseError, match="data folder"), private_redis(tmp_path / "taken"):
        pass


def test_a_server_whose_socket_is_out_of_reach_is_not_waited_for(tmp_path):
    with private_redis(tmp_path):
        shutil.rmtree((tmp_path / "redis" / SOCKET).readlink().parent)
        with pytest.raises(BrandpulseError, match="its socket"), private_redis(tmp_path):
            pass
