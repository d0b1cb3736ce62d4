"""The long fault run. It ends with status 1 if any number differs from an undisturbed run."""

import argparse
import logging
import shutil
import signal
import sys
import time
from pathlib import Path
from tempfile import mkdtemp

from tests.faults.harness import Outcome, run_trial

parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
parser.add_argument("--posts", type=int, default=1_000_000)
parser.add_argument("--faults", type=int, default=108)
parser.add_argument("--seed", type=int, default=0)
arguments = parser.parse_args()

signal.signal(signal.SIGTERM, signal.default_int_handler)
logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
logging.getLogger("tests").setLevel(logging.INFO)
folder = Path(mkdtemp(prefix="brandpulse-faults-"))
print(f"Logs and data are in {folder}, and stay there if the run fails.", file=sys.stderr)

start = time.monotonic()
trial = run_trial(folder, arguments.seed, arguments.posts, arguments.faults)
seconds = time.monotonic() - start
print(
    f"Seed {arguments.seed}: {arguments.posts:,} posts and {trial.faults.total()} faults in {seconds:.0f} s"
)
print(", ".join(f"{name} {count}" for name, count in sorted(trial.faults.items())))
print(f"Disturbed:   {trial.disturbed.ledger}\nUndisturbed: {trial.undisturbed.ledger}")
print(f"Partitions read again after Redis lost writes: {trial.rewinds}")
print(f"Slowest catch-up after a fault: {trial.slowest_recovery:.1f} s")
print(f"Slowest SIGTERM: {trial.slowest_stop:.1f} s")
if differing := [
    part for part in Outcome._fields if getattr(trial.disturbed, part) != getattr(trial.undisturbed, part)
]:
    sys.exit(f"These differ: {', '.join(differing)}")
print("The ledger, every hourly count, the rejected records and the report are identical.")
shutil.rmtree(folder)
