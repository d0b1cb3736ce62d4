"""Timing a function or a whole command."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from brandpulse.stream.store.connection import Connection
from brandpulse.stream.store.persistence import server_info

BRANDPULSE = Path(sys.executable).with_name("brandpulse")


class Usage(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


def data_folder() -> Path:
    if len(sys.argv) != 2:
        raise SystemExit("Give the data folder as the one argument.")
    return Path(sys.argv[1])


def cpu_seconds(
    contenders: Mapping[str, Callable[[], object]],
    rounds: int = 5,
    clock: Callable[[], float] = time.process_time,
) -> dict[str, float]:
    """The median of each. They take turns, so that a slow spell of the machine falls on all alike."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, work in contenders.items():
            start = clock()
            work()
            times[name].append(clock() - start)
    return {name: median(seconds) for name, seconds in times.items()}


def run(command: Sequence[str | Path], data_dir: Path) -> Usage:
    start = time.perf_counter()
    with launched(command, data_dir) as launcher:
        used = cpu_and_memory(launcher)
    return Usage(time.perf_counter() - start, *used)


@contextmanager
def launched(command: Sequence[str | Path], data_dir: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Starts a command in a new process group, with nothing configured but its data folder."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("BRANDPULSE_")}
    env["BRANDPULSE_DATA_DIR"] = str(data_dir)
    # A child's peak memory starts from its parent's, so a small process starts the command and reports on it.
    with subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _LAUNCHER, *command],
        env=env,
        cwd=data_dir.parent,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        process_group=0,
    ) as launcher:
        try:
            yield launcher
        finally:
            if launcher.poll() is None:
                os.killpg(launcher.pid, signal.SIGKILL)


def cpu_and_memory(launcher: subprocess.Popen[bytes]) -> tuple[float, float]:
    """Waits for the command, and gives its CPU seconds and its peak megabytes."""
    report, _ = launcher.communicate()
    if launcher.returncode:
        raise subprocess.CalledProcessError(launcher.returncode, launcher.args)
    cpu, peak_kilobytes = map(float, report.split())
    return cpu, peak_kilobytes / 1024


def redis_cpu_seconds(connection: Connection) -> float:
    info = server_info(connection)
    return sum(float(info[f"used_cpu_{kind}"]) for kind in ("sys", "user", "sys_children", "user_children"))


_LAUNCHER = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status != 0)
"""
