"""How long each command takes to start, and whether any grows faster than its work."""

import tempfile
from pathlib import Path
from statistics import median

import msgspec

from benchmarks.corpus import BRANDS, distinct_texts, write_recording
from benchmarks.measure import BRANDPULSE, data_folder, run

SIZES = (10_000, 100_000)
BRAND_OPTIONS = " ".join(f"--brand {brand}" for brand in BRANDS)
# In this order, since the later ones use what the earlier ones stored.
SCALED = (
    f"replay posts.jsonl {BRAND_OPTIONS}",
    f"score posts.jsonl {BRAND_OPTIONS}",
    "query acme posts.jsonl",
    "report",
    "report --json",
    "report --html report.html",
    "report --csv report.csv",
    "report --xlsx report.xlsx",
    "store backup backup",
    "store rescore",
    "evaluate labelled.jsonl",
    "train labelled.jsonl --from fast --epochs 1 --out trained",
)
LABELLED_SHARE = 10


def start_up(folder: Path) -> None:
    (folder / "one.jsonl").write_text('{"text": "Acme lost my bag again"}\n')
    for command in ("--help", "score one.jsonl --brand acme", "replay one.jsonl --brand acme"):
        seconds = median(run([BRANDPULSE, *command.split()], folder / "data").wall_seconds for _ in range(7))
        print(f"{command}: {seconds:.2f} s")


def write_labelled(path: Path, texts: list[str]) -> None:
    """The labels are arbitrary, since only time is measured."""
    labels = ("negative", "neutral", "positive")
    rows = [{"text": text, "label": labels[len(text) % 3]} for text in texts]
    path.write_bytes(msgspec.json.Encoder().encode_lines(rows))


def main(data: Path) -> None:
    texts = distinct_texts(data)
    with tempfile.TemporaryDirectory() as scratch:
        start_up(Path(scratch))
        for size in SIZES:
            (folder := Path(scratch, str(size))).mkdir()
            write_recording(folder / "posts.jsonl", texts, size)
            write_labelled(folder / "labelled.jsonl", texts[: size // LABELLED_SHARE])
        print(f"With {SIZES[0]:,} and {SIZES[1]:,} posts, or a tenth as many labelled rows:")
        for command in SCALED:
            usages = [run([BRANDPULSE, *command.split()], Path(scratch, str(size), "data")) for size in SIZES]
            figures = ", ".join(f"{use.wall_seconds:.1f} s ({use.peak_megabytes:.0f} MB)" for use in usages)
            print(f"  {command.removesuffix(BRAND_OPTIONS).strip()}: {figures}")


if __name__ == "__main__":
    main(data_folder())
