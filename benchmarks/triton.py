"""Text to label through a Triton server on this machine, against the same model in this process.

The CPU time of the server and of its Python backend is counted with the client's.
"""

import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.corpus import distinct_texts
from benchmarks.measure import cpu_seconds, data_folder
from brandpulse.inference.scorer import load_scorer
from brandpulse.inference.sentiment import Passage, Scorer
from brandpulse.inference.triton.repository import write_repository
from tests.stack.servers import Triton

# The model, how many posts it scores in a round, and how many it is given at a time.
CASES = (("fast", 32_768, 8192), ("fast", 32_768, 2048), ("fast", 16_384, 256), ("accurate", 768, 256))


def family_cpu_seconds() -> float:
    children = psutil.Process().children(recursive=True)
    return time.process_time() + sum(child.cpu_times().user + child.cpu_times().system for child in children)


def score_all(scorer: Scorer, passages: list[Passage], batch: int) -> None:
    for start in range(0, len(passages), batch):
        scorer.score(passages[start : start + batch]).label_codes()


def compare(model: str, passages: list[Passage], batch: int, scratch: Path) -> None:
    write_repository(model, scratch / "repository")
    with Triton(scratch, scratch / "repository") as server:
        scorers = {"local": load_scorer(model), "triton": load_scorer(model, server.address)}
        contenders = {name: partial(score_all, scorer, passages, batch) for name, scorer in scorers.items()}
        local, triton = cpu_seconds(contenders, clock=family_cpu_seconds).values()
    print(
        f"{model}, {batch:,} posts a call: {len(passages) / local:,.0f} posts per CPU-second in process, "
        f"{len(passages) / triton:,.0f} through Triton, which takes {triton / local:.2f} times the CPU"
    )


def main() -> None:
    texts = distinct_texts(data_folder())
    for model, count, batch in CASES:
        passages = [Passage(f"@acme {text}", [(0, 5)]) for text in texts[:count]]
        with TemporaryDirectory() as scratch:
            compare(model, passages, batch, Path(scratch))


if __name__ == "__main__":
    main()
