"""Text to label on one core: each model against VADER or underthesea, and Triton against this process."""

import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import psutil
from underthesea import word_tokenize
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from benchmarks.corpus import VIETNAMESE, distinct_texts
from benchmarks.measure import cpu_seconds, data_folder
from benchmarks.plain_script import THRESHOLD
from brandpulse.inference.evaluation import evaluate
from brandpulse.inference.scorer import load_scorer
from brandpulse.inference.sentiment import Passage, Scorer
from brandpulse.inference.triton.repository import write_repository
from brandpulse.stream.formats.batches import LARGEST_BATCH
from brandpulse.training.data_folder import read_rows
from tests.stack.servers import Triton

ROUNDS = 5
LABELLED = ("en/semeval_a/test", "en/airline/all")
POSTS = {"fast": 20_000, "dnn-mhat": 4_000, "accurate": 600}

Labeller = Callable[[Sequence[str]], object]


def in_batches(scorer: Scorer) -> Labeller:
    def label(texts: Sequence[str]) -> None:
        for start in range(0, len(texts), LARGEST_BATCH):
            scorer.score(list(map(Passage, texts[start : start + LARGEST_BATCH]))).label_codes()

    return label


def one_by_one(function: Callable[[str], object]) -> Labeller:
    return lambda texts: list(map(function, texts))


def compare(
    labellers: dict[str, Labeller],
    texts: list[str],
    count: int,
    clock: Callable[[], float] = time.process_time,
) -> None:
    """Each round has texts that no earlier round had. The first labeller is the one compared with."""
    count = min(count, len(texts) // (ROUNDS + 1))

    def on_new_texts(label: Labeller) -> Callable[[], object]:
        rounds = (texts[start : start + count] for start in range(0, len(texts), count))
        label(next(rounds))
        return lambda: label(next(rounds))

    seconds = cpu_seconds({name: on_new_texts(label) for name, label in labellers.items()}, ROUNDS, clock)
    peer = next(iter(seconds))
    for name, spent in seconds.items():
        print(f"  {name}: {count / spent:,.0f} posts per CPU-second, {seconds[peer] / spent:.2f} x {peer}")


def through_triton(model: str, texts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_repository(model, Path(folder) / "repository")
        with Triton(Path(folder), Path(folder) / "repository") as server:
            parent = psutil.Process(server.popen.pid)
            processes = [parent, *parent.children(recursive=True)]
            compare(
                {
                    "in this process": in_batches(load_scorer(model)),
                    "through Triton": in_batches(load_scorer(model, server.address)),
                },
                texts,
                3 * POSTS[model],
                clock=lambda: time.process_time() + sum(sum(each.cpu_times()[:2]) for each in processes),
            )


def vader_accuracy(data: Path) -> None:
    score = SentimentIntensityAnalyzer().polarity_scores
    for name in LABELLED:
        rows = read_rows(data, *name.rsplit("/", 1))
        compound = np.array([score(row.text)["compound"] for row in rows])
        answers = np.column_stack([compound <= -THRESHOLD, abs(compound) < THRESHOLD, compound >= THRESHOLD])
        figures = evaluate([row.label for row in rows if row.label], answers.astype(float))
        net = figures.net_sentiment
        print(
            f"VADER on {name}: macro recall {100 * figures.macro_recall:.1f}, "
            f"net sentiment {net.predicted:+.1f} where the labels give {net.labelled:+.1f}"
        )


def main(data: Path) -> None:
    vader_accuracy(data)
    vader = one_by_one(SentimentIntensityAnalyzer().polarity_scores)
    english, vietnamese = distinct_texts(data), distinct_texts(data, VIETNAMESE)
    for model, count in POSTS.items():
        print(f"English, {model}")
        compare({"VADER": vader, model: in_batches(load_scorer(model))}, english, count)
    print("English, fast, on the longer SemEval and airline tweets alone")
    longer = distinct_texts(data, ("en/semeval_a", "en/airline"))
    compare({"VADER": vader, "fast": in_batches(load_scorer("fast"))}, longer, POSTS["fast"])
    for model, count in (("fast", 2_000), ("accurate", 400)):
        print(f"Vietnamese, {model}")
        labellers = {"word_tokenize": one_by_one(word_tokenize), model: in_batches(load_scorer(model))}
        compare(labellers, vietnamese, count)
    for model in ("fast", "accurate"):
        print(f"English, {model}, with the server's CPU time")
        through_triton(model, english)


if __name__ == "__main__":
    main(data_folder())
