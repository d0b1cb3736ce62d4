"""Timing a function or a whole command."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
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
    """Run a command with nothing configured but its data folder."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("BRANDPULSE_")}
    env["BRANDPULSE_DATA_DIR"] = str(data_dir)
    start = time.perf_counter()
    # A child's peak memory starts from its parent's, so a small process starts the command and reports on it.
    launcher = [sys.executable, "-I", "-S", "-c", _LAUNCHER]
    report = subprocess.check_output([*launcher, *command], env=env, cwd=data_dir.parent)
    cpu, peak_kilobytes = map(float, report.split())
    return Usage(time.perf_counter() - start, cpu, peak_kilobytes / 1024)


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
