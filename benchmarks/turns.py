"""Long-running programs that take turns, so that a slow spell of the machine falls on all alike."""

import os
import signal
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from subprocess import Popen

LONGEST_TURN = 1.0
SHORTEST_TURN = 0.02
MOST_SECONDS = 300


@dataclass
class Contender:
    """Each process leads a group. `progress` is the share of the work that is done, and 1 ends the race."""

    processes: Sequence[Popen[bytes]]
    progress: Callable[[], float]
    done: float = 0.0
    wall_seconds: float = 0.0

    def freeze(self) -> None:
        self._signal(signal.SIGSTOP)

    def take_turn(self) -> None:
        # Turns shorten towards the end, so that little time is counted after the work is done.
        left = self.wall_seconds * (1 - self.done) / self.done if self.done else float("inf")
        start = time.perf_counter()
        self._signal(signal.SIGCONT)
        time.sleep(min(LONGEST_TURN, max(SHORTEST_TURN, left / 2)))
        self.freeze()
        self.wall_seconds += time.perf_counter() - start
        self.done = self.progress()
        if self.wall_seconds > MOST_SECONDS:
            raise TimeoutError(f"{self.processes[0].args!r} has done only {self.done:.0%}")

    def _signal(self, number: signal.Signals) -> None:
        for process in self.processes:
            if process.poll() is None:
                os.killpg(process.pid, number)


def race(contenders: Sequence[Contender]) -> None:
    """They have to be frozen. Whoever is furthest behind goes next, so that all finish together."""
    while (last := min(contenders, key=lambda each: each.done)).done < 1:
        last.take_turn()
