"""How accurate `train --from` makes a bundled model, on the positive and negative airline tweets."""

import subprocess
import tempfile
from pathlib import Path

import msgspec

from benchmarks.measure import BRANDPULSE, data_folder
from brandpulse.inference.sentiment import Example, Passage
from brandpulse.training.data_folder import read_rows
from brandpulse.training.splitting import distinct, split

PARTS = 5


def write_split(data: Path, learnt: Path, rest: Path) -> None:
    rows = {row.text: row for row in read_rows(data, "en/airline", "all") if row.label != "neutral"}
    examples = distinct(Example(Passage(row.text), row.label) for row in rows.values() if row.label)
    for path, part in zip((learnt, rest), split(examples, PARTS, seed=0), strict=True):
        chosen = (rows[example.passage.text] for example in part)
        lines = [{"text": row.text, "label": row.label, "target": row.target} for row in chosen]
        path.write_bytes(msgspec.json.Encoder().encode_lines(lines))


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        write_split(data, Path(scratch, "learnt.jsonl"), Path(scratch, "rest.jsonl"))
        for tier in ("fast", "accurate"):
            train = ["train", "learnt.jsonl", "--from", tier, "--out", f"tuned-{tier}"]
            subprocess.run([BRANDPULSE, *train], cwd=scratch, stdout=subprocess.DEVNULL, check=True)
            evaluate = ["evaluate", "rest.jsonl", "--model", f"tuned-{tier}", "--json"]
            result = msgspec.json.decode(subprocess.check_output([BRANDPULSE, *evaluate], cwd=scratch))
            print(f"{tier}, fine-tuned: right on {result['accuracy']:.1%} of {result['rows']:,} other tweets")


if __name__ == "__main__":
    main(data_folder())
