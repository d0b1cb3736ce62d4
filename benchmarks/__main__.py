"""Runs every benchmark in turn, each in a process of its own: `python -m benchmarks DATA_FOLDER`."""

import subprocess
import sys

from benchmarks.measure import data_folder

for name in ("scoring", "replay", "kafka", "dashboards", "matching", "reading", "commands"):
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", data_folder()], check=True)
