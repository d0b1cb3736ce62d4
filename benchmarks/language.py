"""How often the language detector is right on posts that its table never saw, and what it costs."""

import re
import time
import unicodedata
from pathlib import Path

from benchmarks.measure import data_folder
from brandpulse.inference.language.codes import language_code
from brandpulse.inference.language.detector import LanguageDetector
from brandpulse.inference.sentiment import Passage
from brandpulse.stream.formats.files import read_items
from brandpulse.stream.formats.options import ReadOptions
from brandpulse.stream.post import Post

SETS = ("en/airline/all", "en/semeval_a/dev", "vi/uit-vsmec/dev", "vi/uit-vsfc/dev", "ar/astd/dev")
SERVED = ("en", "vi")
BATCH = 2048


def read_posts(paths: list[Path]) -> list[Post]:
    """Each text once."""
    return list(
        {item.text: item for item in read_items(paths, ReadOptions()) if isinstance(item, Post)}.values()
    )


def without_accents(text: str) -> str:
    return (
        re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)).replace("đ", "d").replace("Đ", "D")
    )


def report(name: str, texts: list[str], expected: list[str | None]) -> None:
    detector, passages = LanguageDetector(SERVED), [Passage(text) for text in texts]
    start = time.process_time()
    found = [
        code for at in range(0, len(passages), BATCH) for code in detector.detect(passages[at : at + BATCH])
    ]
    microseconds = (time.process_time() - start) / len(texts) * 1e6
    right = sum(code == wanted for code, wanted in zip(found, expected, strict=True)) / len(texts)
    unscored = sum(code not in SERVED for code in found) / len(texts)
    print(f"{name}: {len(texts):,} posts, {right:.2%} right, {unscored:.2%} unscored, {microseconds:.1f} µs")


def main() -> None:
    data = data_folder()
    for name in SETS:
        texts = [post.text for post in read_posts([data / f"{name}.jsonl.gz"])]
        report(name, texts, [name[:2]] * len(texts))
        if name.startswith("vi"):
            report(f"{name}, no accents", list(map(without_accents, texts)), ["vi"] * len(texts))
    recorded = read_posts([folder for folder in sorted((data / "recordings").iterdir()) if folder.is_dir()])
    foreign = [post for post in recorded if language_code(post.language) not in (None, *SERVED)]
    tags = [language_code(post.language) for post in foreign]
    report("recordings tagged as another language, tag hidden", [post.text for post in foreign], tags)


if __name__ == "__main__":
    main()
